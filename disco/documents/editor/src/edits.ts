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
  joins?: boolean;
  like?: string;
  track?: string;
  classification?: string;
}

export interface Known {
  // The server's own Markdown, which an edit is merged against.
  base: string;
  // The block as the editor writes it. While it stays so, the server's Markdown is never written back.
  seen: Shape;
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
  const removed = removedAfter(blocks, shadow);
  const edits: Edit[] = [...(removed.get("") ?? [])];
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
    for (const edit of removed.get(id) ?? [])
      edits.push({ ...edit, joins: isReworded && hasTakenIn(block, known, shadow.get(edit.id)) });
  });
  return edits;
}

// The blocks that are gone, by the one that was before them.
function removedAfter(blocks: readonly Block[], shadow: Shadow): Map<string, Edit[]> {
  const present = new Set(blocks.map(({ id }) => id));
  const removed = new Map<string, Edit[]>();
  let before = "";
  for (const [id, { base, isWithheld }] of shadow) {
    if (present.has(id)) before = id;
    else if (!isWithheld) {
      if (!removed.has(before)) removed.set(before, []);
      removed.get(before)?.push({ id, base, removed: true });
    }
  }
  return removed;
}

function hasTakenIn(block: Block, known: Known | undefined, gone: Known | undefined): boolean {
  const count = (text: string, word: string) => text.split(word).length;
  const words = gone?.seen.text.match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.slice(-20).some((word) => count(block.text, word) > count(known?.seen.text ?? "", word));
}
