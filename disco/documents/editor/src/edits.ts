// Works out what to send: the blocks that differ from those that the server is known to have.
import { type Block, isSame, type Shape } from "./blocks";
import { rising } from "./compare";
import { types } from "./schema";

// See disco/documents/edits.py.
export interface Edit extends Partial<Shape> {
  id: string;
  base?: string;
  after?: string;
  removed?: boolean;
  like?: string;
  track?: string;
  classification?: string;
}

export interface Known {
  // The server's own Markdown, which an edit is merged against.
  base: string;
  // The block as the editor writes it. While it stays so, the server's Markdown is never written back.
  seen: Block;
  isWithheld?: boolean;
}

// In the document's order.
export type Shadow = Map<string, Known>;

// An empty last line is only somewhere to put the caret.
export function worthSaving(blocks: readonly Block[], shadow: Shadow): readonly Block[] {
  const last = blocks.at(-1);
  return last && !last.text && last.style === "paragraph" && !shadow.has(last.id) ? blocks.slice(0, -1) : blocks;
}

export function editsFor(blocks: readonly Block[], shadow: Shadow): Edit[] {
  const positions = new Map([...shadow.keys()].map((id, at) => [id, at]));
  const unmoved = rising(blocks.map(({ id }) => positions.get(id) ?? -1).filter((at) => at >= 0));
  const present = new Set(blocks.map(({ id }) => id));
  const edits: Edit[] = [...shadow].flatMap(([id, { base, isWithheld }]) =>
    present.has(id) || isWithheld ? [] : { id, base, removed: true },
  );
  blocks.forEach((block, at) => {
    const { id, style, depth, start, text } = block;
    const known = shadow.get(id);
    const place = unmoved.has(positions.get(id) ?? -1) ? {} : { after: blocks[at - 1]?.id ?? "" };
    const isReworded = known?.seen.text !== text;
    if (block.node.type === types.withheld) {
      // It cannot be changed.
    } else if (!known) edits.push({ id, style, depth, start, text, ...place });
    else if (!isSame(known.seen, block) || "after" in place) {
      const shape = isSame({ ...known.seen, text }, block) ? {} : { style, depth, start };
      edits.push({ id, ...shape, ...place, ...(isReworded && { base: known.base, text }) });
    }
  });
  return edits;
}
