// Compares nodes by their words, to take in a colleague's edit without moving the caret, and to show a suggestion.
import type { Node } from "prosemirror-model";
import type { Transaction } from "prosemirror-state";
import { blocksIn, trimmed } from "./blocks";
import { types } from "./schema";

const WORD = /\s+|[\u3040-\u9fff]|[\p{L}\p{N}]+|./gsu;
// Beyond this many pairs of words, the differing middle is replaced whole.
const MOST_PAIRS = 1_000_000;

interface Token {
  key: string;
  from: number;
  to: number;
}

// Positions count from the start of each node's content.
export interface Difference {
  from: number;
  to: number;
  newFrom: number;
  newTo: number;
}

function tokensOf(node: Node, from: number, to: number, withMarks: boolean): Token[] {
  const tokens: Token[] = [];
  node.nodesBetween(from, to, (child, pos) => {
    const look = withMarks ? JSON.stringify(child.marks) : "";
    if (!child.text) tokens.push({ key: `\0${child.isLeaf ? JSON.stringify(child) : ""}`, from: pos, to: pos + 1 });
    for (const { 0: word, index } of child.text?.matchAll(WORD) ?? []) {
      if (pos + index >= from && pos + index < to)
        tokens.push({ key: word + look, from: pos + index, to: pos + index + word.length });
    }
  });
  return tokens;
}

// The pairs of positions that a longest common subsequence matches.
function common(one: readonly string[], other: readonly string[]): [number, number][] {
  let [head, tail] = [0, 0];
  while (head < one.length && one[head] === other[head]) head++;
  while (tail < Math.min(one.length, other.length) - head && one.at(-1 - tail) === other.at(-1 - tail)) tail++;
  const [rows, columns] = [one.length - head - tail, other.length - head - tail];
  const pairs = Array.from({ length: head }, (_, at): [number, number] => [at, at]);
  if (rows * columns <= MOST_PAIRS) {
    const table = new Uint16Array((rows + 1) * (columns + 1));
    const cell = (row: number, column: number) => table[row * (columns + 1) + column] as number;
    for (let row = rows - 1; row >= 0; row--) {
      for (let column = columns - 1; column >= 0; column--) {
        const isMatch = one[head + row] === other[head + column];
        table[row * (columns + 1) + column] = isMatch
          ? cell(row + 1, column + 1) + 1
          : Math.max(cell(row + 1, column), cell(row, column + 1));
      }
    }
    for (let [row, column] = [0, 0]; row < rows && column < columns; ) {
      if (one[head + row] === other[head + column]) pairs.push([head + row++, head + column++]);
      else if (cell(row + 1, column) >= cell(row, column + 1)) row++;
      else column++;
    }
  }
  for (let back = tail; back > 0; back--) pairs.push([one.length - back, other.length - back]);
  return pairs;
}

// The space around a line's words is left out: it is not stored, and someone may be about to type after it.
export function differences(old: Node, fresh: Node, withMarks = true): Difference[] {
  const { content, from } = trimmed(old.content);
  const [before, after] = [
    tokensOf(old, from, from + content.size, withMarks),
    tokensOf(fresh, 0, fresh.content.size, withMarks),
  ];
  const pairs = common(
    before.map(({ key }) => key),
    after.map(({ key }) => key),
  );
  const found: Difference[] = [];
  let [at, newAt] = [0, 0];
  for (const [next, newNext] of [...pairs, [before.length, after.length] as const]) {
    if (next > at || newNext > newAt) {
      const [start, newStart] = [before[at - 1]?.to ?? from, after[newAt - 1]?.to ?? 0];
      found.push({
        from: start,
        to: next > at ? (before[next - 1] as Token).to : start,
        newFrom: newStart,
        newTo: newNext > newAt ? (after[newNext - 1] as Token).to : newStart,
      });
    }
    [at, newAt] = [next + 1, newNext + 1];
  }
  return found;
}

// The values that can stay where they are while the others move: a longest rising subsequence.
export function rising(values: readonly number[]): Set<number> {
  const ends: number[] = [];
  const previous = new Map<number, number | undefined>();
  for (const value of values) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] as number) < value) low = middle + 1;
      else high = middle;
    }
    previous.set(value, ends[low - 1]);
    ends[low] = value;
  }
  const kept = new Set<number>();
  for (let value = ends.at(-1); value !== undefined; value = previous.get(value)) kept.add(value);
  return kept;
}

const nameOf = (node: Node): string | undefined => blocksIn(node)[0]?.id;

// Makes the children of the node whose content starts at `start` into `fresh`, in the smallest steps.
export function patchChildren(tr: Transaction, start: number, parent: Node, fresh: readonly Node[]): void {
  const isNamed = parent.type === types.doc || parent.type === types.table;
  const old = parent.children;
  const positions = new Map(old.map((node, at) => [isNamed ? nameOf(node) : at, at]));
  const origins = fresh.map((node, at) => positions.get(isNamed ? nameOf(node) : at) ?? -1);
  const kept = rising(origins.filter((at) => at >= 0));
  const starts = [start];
  for (const node of old) starts.push((starts.at(-1) as number) + node.nodeSize);
  // From the end, so that earlier positions stay true.
  let [end, freshEnd] = [old.length, fresh.length];
  for (let at = fresh.length - 1; at >= -1; at--) {
    const origin = origins[at] ?? -1;
    if (at >= 0 && !kept.has(origin)) continue;
    if (origin + 1 < end || at + 1 < freshEnd)
      tr.replaceWith(starts[origin + 1] as number, starts[end] as number, fresh.slice(at + 1, freshEnd));
    if (at >= 0) patch(tr, starts[origin] as number, old[origin] as Node, fresh[at] as Node);
    [end, freshEnd] = [origin, at];
  }
}

function patch(tr: Transaction, pos: number, old: Node, fresh: Node): void {
  if (old === fresh || old.eq(fresh)) return;
  if (old.type !== fresh.type || old.isLeaf) {
    tr.replaceWith(pos, pos + old.nodeSize, fresh);
    return;
  }
  if (old.type === types.code_block) {
    const from = old.content.findDiffStart(fresh.content);
    const end = old.content.findDiffEnd(fresh.content);
    if (from !== null && end) {
      const overlap = Math.max(0, from - Math.min(end.a, end.b));
      tr.replaceWith(pos + 1 + from, pos + 1 + end.a + overlap, fresh.content.cut(from, end.b + overlap));
    }
  } else if (old.isTextblock) {
    for (const { from, to, newFrom, newTo } of differences(old, fresh).reverse()) {
      tr.replaceWith(pos + 1 + from, pos + 1 + to, fresh.content.cut(newFrom, newTo));
    }
  } else patchChildren(tr, pos + 1, old, fresh.children);
  for (const [name, value] of Object.entries(fresh.attrs))
    if (old.attrs[name] !== value) tr.setNodeAttribute(pos, name, value);
}
