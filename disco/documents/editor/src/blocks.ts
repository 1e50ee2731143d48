// The server's blocks as the editor's nodes, and back. A table is many blocks, and so is a line with runs.
import { DOMParser, Fragment, type Node } from "prosemirror-model";
import { flattened, inert } from "./html";
import { blocksText, codeText, lineText, rowText } from "./markdown";
import { marks, schema, types } from "./schema";

export interface Shape {
  id: string;
  style: string;
  depth: number;
  start: number;
  text: string;
}

export interface ServerBlock extends Shape {
  html: string[];
  group: boolean;
  withheld?: boolean;
  actions?: { label: string; url: string; hasForm: boolean }[];
  facts?: Record<string, string>;
}

// A block as the editor holds it. Its node is a row, or else one that could stand alone in the document.
export interface Block extends Shape {
  node: Node;
}

const NO_SPACE_BETWEEN = /^(?:.[.,;:!?)\]”’]|[([“‘].|[\u3000-\u9fff\uff00-\uffef]{2})$/;
const parser = DOMParser.fromSchema(schema);
const cache = new WeakMap<Node, Block[]>();

export const isSame = (one: Shape, other: Shape): boolean =>
  one.text === other.text && one.style === other.style && one.depth === other.depth && one.start === other.start;
const isRow = ({ style }: Shape): boolean => style === "row" || style === "table";

function inlineOf(html: string): Fragment {
  if (!/[<&]/.test(html)) return html ? Fragment.from(schema.text(html)) : Fragment.empty;
  return parser.parse(inert(html), { topNode: types.line.create(), preserveWhitespace: true }).content;
}

export function fromServer(sent: ServerBlock): Block {
  const { id, style, depth, start, html } = sent;
  let node: Node;
  if (sent.withheld) node = types.withheld.create({ id });
  else if (isRow(sent)) {
    const cell = style === "table" ? types.table_header : types.table_cell;
    node = types.table_row.create(
      { id },
      html.map((each) => cell.create(null, inlineOf(each))),
    );
  } else if (sent.group) {
    node = parser.parse(flattened(html.join("")), { topNode: types.group.create({ id, style, depth, start }) });
  } else if (style === "code") {
    const pre = inert(html.join("")).querySelector("pre");
    node = types.code_block.create(
      { id, depth, language: pre?.dataset.language ?? "" },
      pre?.textContent ? schema.text(pre.textContent) : null,
    );
  } else if (style === "divider") node = types.divider.create({ id });
  else {
    const plain = style === "run" || style === "picture" ? "paragraph" : style;
    node = types.line.create({ id, style: plain, depth, start }, inlineOf(html.join("")));
  }
  const block = describe(node);
  return style === "run" && node.type === types.line ? { ...block, style, depth: 0, start: 0 } : block;
}

function describe(node: Node): Block {
  const { id, style = "paragraph", depth = 0, start = 0 } = node.attrs;
  const block = { id, style, depth, start, text: "", node };
  switch (node.type) {
    case types.table_row:
      return { ...block, style: node.firstChild?.type === types.table_header ? "table" : "row", text: rowText(node) };
    case types.code_block:
      return { ...block, style: "code", text: codeText(node) };
    case types.divider:
      return { ...block, style: "divider" };
    case types.group:
      return { ...block, text: blocksText(node.content) };
    default: {
      const isPicture = style === "paragraph" && node.childCount === 1 && node.firstChild?.type === types.image;
      return { ...block, style: isPicture ? "picture" : style, text: lineText(node.content) };
    }
  }
}

export const runOf = (node: Node): string | undefined => marks.run.isInSet(node.marks)?.attrs.id;

export function trimmed(content: Fragment): { content: Fragment; from: number } {
  const from = content.firstChild?.text?.match(/^\s*/)?.[0].length ?? 0;
  const to = content.size - (content.lastChild?.text?.match(/\s*$/)?.[0].length ?? 0);
  return { content: content.cut(from, Math.max(from, to)), from };
}

function splitLine(line: Node): Block[] {
  const parts = new Map<string | undefined, Node[]>([[undefined, []]]);
  let current: string | undefined;
  line.forEach((child) => {
    current = runOf(child) ?? current;
    if (!parts.has(current)) parts.set(current, []);
    parts.get(current)?.push(child.mark(marks.run.removeFromSet(child.marks)));
  });
  return [...parts].map(([id, nodes]) => {
    const { content } = trimmed(Fragment.fromArray(nodes));
    return id ? { ...describe(types.line.create({ id }, content)), style: "run" } : describe(line.copy(content));
  });
}

// The blocks of one of the document's nodes. A node never changes, so most keystrokes work out only one.
export function blocksIn(node: Node): Block[] {
  let blocks = cache.get(node);
  if (!blocks) {
    const hasRuns = node.type === types.line && node.children.some(runOf);
    blocks = node.type === types.table ? node.children.flatMap(blocksIn) : hasRuns ? splitLine(node) : [describe(node)];
    cache.set(node, blocks);
  }
  return blocks;
}

export const blocksOf = (doc: Node): Block[] => doc.children.flatMap(blocksIn);

// Puts blocks together as nodes. One of `present` is used again if it holds just the same blocks.
export function nodesOf(blocks: readonly Block[], present: readonly Node[] = []): Node[] {
  const groups: Block[][] = [];
  for (const block of blocks) {
    const last = groups.at(-1);
    const first = last?.[0] as Block;
    const goesOn =
      block.style === "row" ? last && isRow(first) : block.style === "run" && last && first.node.type === types.line;
    if (goesOn) last?.push(block);
    else groups.push([block]);
  }
  const byFirst = new Map(present.map((node) => [blocksIn(node)[0], node]));
  return groups.map((group) => {
    const node = byFirst.get(group[0]);
    const held = node ? blocksIn(node) : [];
    return node && held.length === group.length && held.every((block, at) => block === group[at])
      ? node
      : joined(group);
  });
}

function joined(group: Block[]): Node {
  const [first, ...rest] = group as [Block, ...Block[]];
  if (isRow(first)) {
    const width = Math.max(...group.map(({ node }) => node.childCount));
    const filling = (row: Node) => Array.from({ length: width - row.childCount }, () => row.child(0).type.create());
    return types.table.create(
      null,
      group.map(({ node }) =>
        node.childCount < width ? node.copy(node.content.append(Fragment.from(filling(node)))) : node,
      ),
    );
  }
  let content = first.node.content;
  for (const { id, node } of rest) {
    const edge = (content.lastChild?.text?.at(-1) ?? "x") + (node.textContent[0] ?? "x");
    const gap = content.size && node.content.size && !NO_SPACE_BETWEEN.test(edge) ? [schema.text(" ")] : [];
    content = content.append(
      Fragment.fromArray([
        ...gap,
        ...node.children.map((child) => child.mark(marks.run.create({ id }).addToSet(child.marks))),
      ]),
    );
  }
  return rest.length ? first.node.copy(content) : first.node;
}

export interface Located {
  // The line, row or other node that holds the block, and the position before it.
  node: Node;
  pos: number;
}

export function locate(doc: Node, id: string): Located | null {
  let pos = 0;
  for (const node of doc.children) {
    const at = blocksIn(node).findIndex((block) => block.id === id);
    if (at >= 0 && node.type !== types.table) return { node, pos };
    if (at >= 0)
      return {
        node: node.child(at),
        pos: node.children.slice(0, at).reduce((sum, row) => sum + row.nodeSize, pos + 1),
      };
    pos += node.nodeSize;
  }
  return null;
}

// The ids of the blocks that a range touches.
export function idsBetween(doc: Node, from: number, to: number): string[] {
  const ids = new Set<string>();
  doc.nodesBetween(from, to, (node, pos) => {
    if (node.type === types.table) return true;
    const isBarelyIn = from < to && node.isTextblock && pos + 1 === to;
    if (node.type !== types.line || !node.children.some(runOf)) {
      if (!isBarelyIn) ids.add(node.attrs.id);
      return false;
    }
    let current: string = node.attrs.id;
    node.forEach((child, offset) => {
      const [start, end] = [pos + 1 + offset, pos + 1 + offset + child.nodeSize];
      current = runOf(child) ?? current;
      if (from < to ? start < to && from < end && child.text?.trim() !== "" : start <= from && from <= end && !ids.size)
        ids.add(current);
    });
    return false;
  });
  return [...ids];
}
