// What the keys and the menus do to blocks.

import { toast } from "disco/toasts.js";
import { Fragment, type Node } from "prosemirror-model";
import {
  type Command,
  type EditorState,
  NodeSelection,
  Selection,
  TextSelection,
  type Transaction,
} from "prosemirror-state";
import { addColumn, addRow, isInTable, selectedRect, TableMap } from "prosemirror-tables";
import { blocksIn, runOf } from "./blocks";
import { factsOf, setHint } from "./facts";
import { DEEPEST, isListEntry, marks, newId, schema, types } from "./schema";
import type { Sync } from "./sync";

const isTracked = (id: string | undefined): boolean => Boolean(id && factsOf(id).key);
const depthOf = (node: Node): number => (node.attrs.style === "heading" ? 0 : (node.attrs.depth ?? 0));

// A command that always applies once `change` has found something to do.
function command(change: (tr: Transaction, state: EditorState) => unknown): Command {
  return (state, dispatch) => {
    const { tr } = state;
    if (!change(tr, state)) return false;
    dispatch?.(tr.scrollIntoView());
    return true;
  };
}

function selectedLines({ doc, selection }: Transaction): [Node, number][] {
  const lines: [Node, number][] = [];
  doc.nodesBetween(selection.from, selection.to, (node, pos) => {
    if (node.type === types.line && (selection.empty || pos + 1 < selection.to)) lines.push([node, pos]);
  });
  return lines;
}

export function restyle(tr: Transaction, style: string, level = 0, start = 0): boolean {
  const lines = selectedLines(tr);
  for (const [node, pos] of lines) {
    const depth = style === "heading" ? level : style === "paragraph" || style === "quote" ? 0 : depthOf(node);
    tr.setNodeMarkup(pos, null, { ...node.attrs, style, depth, start });
  }
  return lines.length > 0;
}

export const turnInto = (style: string, level = 0): Command => command((tr) => restyle(tr, style, level));

export const toggleDone = command((tr) => {
  const lines = selectedLines(tr).filter(([node]) => ["todo", "done"].includes(node.attrs.style));
  for (const [node, pos] of lines) tr.setNodeAttribute(pos, "style", node.attrs.style === "todo" ? "done" : "todo");
  return lines.length;
});

// The siblings from `at` on that go with it: those that are indented beneath it.
export function withThoseBeneath(parent: Node, at: number): Node[] {
  const first = parent.child(at);
  const end = isListEntry(first)
    ? parent.children.findIndex((node, other) => other > at && depthOf(node) <= depthOf(first))
    : at + 1;
  return parent.children.slice(at, end < 0 ? undefined : end);
}

export const indent = (step: 1 | -1): Command =>
  command((tr) => {
    const lines = selectedLines(tr).filter(([node]) => node.attrs.style !== "heading");
    const [first] = lines;
    if (!first) return false;
    const $first = tr.doc.resolve(first[1]);
    const above = $first.nodeBefore;
    const deepest = above ? Math.min(depthOf(above) + Number(isListEntry(above)), DEEPEST) : 0;
    if (depthOf(first[0]) + step > deepest && step > 0) return isListEntry(first[0]);
    if (depthOf(first[0]) + step < 0) return isListEntry(first[0]);
    const moved = new Map<number, Node>();
    for (const [, pos] of lines) {
      const $pos = tr.doc.resolve(pos);
      withThoseBeneath($pos.parent, $pos.index()).reduce((at, node) => moved.set(at, node) && at + node.nodeSize, pos);
    }
    for (const [pos, node] of moved)
      if ("depth" in node.attrs)
        tr.setNodeAttribute(pos, "depth", Math.max(0, Math.min(node.attrs.depth + step, DEEPEST)));
    return true;
  });

// Puts a block in place of the current line if that is empty, and otherwise after it.
export function insertBlock(tr: Transaction, node: Node): Transaction {
  const { $from } = tr.selection;
  const depth = $from.depth && $from.node(1).type === types.group ? 2 : 1;
  const isEmpty = $from.parent.type === types.line && !$from.parent.content.size;
  const end = $from.depth >= depth ? $from.after(depth) : tr.selection.to;
  const start = isEmpty ? $from.before(depth) : end;
  const needsLine =
    !node.isTextblock || node.type === types.code_block ? !tr.doc.resolve(end).nodeAfter?.isTextblock : false;
  tr.replaceWith(start, end, needsLine || node.isLeaf ? [node, types.line.create()] : node);
  return tr.setSelection(Selection.near(tr.doc.resolve(node.isLeaf ? start + 1 : start)));
}

export const insert = (make: () => Node): Command => command((tr) => insertBlock(tr, make()));

export function newTable(): Node {
  const row = (type: typeof types.table_cell) =>
    types.table_row.create(null, [type.create(), type.create(), type.create()]);
  return types.table.create(null, [row(types.table_header), row(types.table_cell), row(types.table_cell)]);
}

export const addSection = (heading: string, hint: string, style: string): Command =>
  command((tr) => {
    const [id, last] = [newId(), tr.doc.lastChild as Node];
    const end = tr.doc.content.size;
    setHint(id, hint);
    const title = types.line.create({ style: "heading", depth: 2 }, heading ? schema.text(heading) : null);
    const isSpare =
      last.type === types.line &&
      !last.content.size &&
      last.attrs.style === "paragraph" &&
      !factsOf(last.attrs.id).hint;
    tr.replaceWith(
      isSpare ? end - last.nodeSize : end,
      end,
      heading ? [title, types.line.create({ id, style })] : title,
    );
    return tr.setSelection(Selection.atEnd(tr.doc));
  });

export const enter = (sync: Sync): Command =>
  command((tr, state) => {
    if (isInTable(state)) return nextRow(tr, state, sync);
    if (state.selection instanceof NodeSelection && state.selection.node.isBlock) return false;
    const { $from } = tr.deleteSelection().selection;
    const line = $from.parent;
    if (line.type === types.code_block) return leaveCode(tr) || tr.insertText("\n");
    if (line.type !== types.line) return false;
    const { style, depth, id } = line.attrs;
    const goesOn = isListEntry(line)
      ? { style: style === "done" ? "todo" : style, depth }
      : style === "paragraph"
        ? { depth }
        : {};
    if (!line.content.size && (style !== "paragraph" || depth)) {
      return depthOf(line) ? tr.setNodeAttribute($from.before(), "depth", depth - 1) : restyle(tr, "paragraph");
    }
    if (
      !line.content.size &&
      $from.depth > 1 &&
      $from.index(1) > 0 &&
      $from.index(1) === $from.node(1).childCount - 1
    ) {
      // An empty last line leaves its group.
      const after = $from.after(1) - line.nodeSize;
      return tr
        .delete($from.before(), $from.after())
        .insert(after, types.line.create())
        .setSelection(TextSelection.create(tr.doc, after + 1));
    }
    const fresh = newId();
    if (isListEntry(line) && (isTracked(id) || sync.likes.has(id) || sync.trackings.has(id) || factsOf(id).hint))
      sync.likes.set(fresh, id);
    // The words keep their block, and so their key and their comments.
    if (!$from.parentOffset && line.content.size) return tr.insert($from.before(), types.line.create(goesOn));
    const isAtEnd = $from.parentOffset === line.content.size;
    return tr.split($from.pos, 1, [
      { type: types.line, attrs: { ...(isAtEnd ? {} : { style, depth }), ...goesOn, id: fresh } },
    ]);
  });

// Two empty lines at its end leave a block of code.
function leaveCode(tr: Transaction): boolean {
  const { $from } = tr.selection;
  if ($from.parentOffset < $from.parent.content.size || !$from.parent.textContent.endsWith("\n\n")) return false;
  tr.delete($from.pos - 2, $from.pos);
  insertBlock(tr, types.line.create());
  return true;
}

function nextRow(tr: Transaction, state: EditorState, sync: Sync): boolean {
  const rect = selectedRect(state);
  const row = rect.table.child(rect.bottom - 1);
  const isLast = rect.bottom === rect.map.height;
  if (isLast && rect.bottom > 2 && !row.textContent && row.children.every((cell) => !cell.childCount)) {
    const end = rect.tableStart + rect.table.content.size;
    const after = end + 1 - row.nodeSize;
    tr.delete(end - row.nodeSize, end)
      .insert(after, types.line.create())
      .setSelection(TextSelection.create(tr.doc, after + 1));
  } else if (isLast) appendRow(tr, state, sync);
  else
    tr.setSelection(
      Selection.near(tr.doc.resolve(rect.tableStart + rect.map.positionAt(rect.bottom, rect.left, rect.table) + 1)),
    );
  return true;
}

function appendRow(tr: Transaction, state: EditorState, sync: Sync): Transaction {
  const rect = selectedRect(state);
  const [id, above] = [newId(), rect.table.child(rect.bottom - 1).attrs.id];
  const pos = rect.table.children.slice(0, rect.bottom).reduce((sum, row) => sum + row.nodeSize, rect.tableStart);
  if (isTracked(above) || sync.likes.has(above)) sync.likes.set(id, above);
  return addRow(tr, rect, rect.bottom)
    .setNodeAttribute(pos, "id", id)
    .setSelection(Selection.near(tr.doc.resolve(pos + 1)));
}

export const addRowBelow = (sync: Sync): Command =>
  command((tr, state) => isInTable(state) && appendRow(tr, state, sync));

// Adds a column or a row, and puts the caret into it.
export const addColumnBeside = (step: 0 | 1): Command =>
  command((tr, state) => {
    const rect = selectedRect(state);
    const column = step ? rect.right : rect.left;
    const table = addColumn(tr, rect, column).doc.nodeAt(rect.tableStart - 1) as Node;
    return tr.setSelection(
      Selection.near(tr.doc.resolve(rect.tableStart + TableMap.get(table).positionAt(0, column, table) + 1)),
    );
  });

export const addRowAbove = command((tr, state) => {
  const rect = selectedRect(state);
  const pos = state.selection.$from.before(state.selection.$from.depth - 1);
  return rect.top > 0 && addRow(tr, rect, rect.top).setSelection(Selection.near(tr.doc.resolve(pos + 1)));
});

// Joins the line after `pos` to the one before it.
function join(tr: Transaction, pos: number): boolean {
  const { nodeBefore: above, nodeAfter: line } = tr.doc.resolve(pos);
  if (above?.type !== types.line || line?.type !== types.line) return false;
  if (!above.content.size) tr.delete(pos - above.nodeSize, pos);
  else if (!isTracked(line.attrs.id) || !line.content.size) tr.join(pos);
  else if (isTracked(blocksIn(above).at(-1)?.id))
    toast("Two tracked items cannot be joined. Stop tracking one of them first.");
  else {
    // It stays tracked, as a sentence of the line above.
    const firstRun = line.children.findIndex(runOf);
    const size = Fragment.from(line.children.slice(0, firstRun < 0 ? undefined : firstRun)).size;
    tr.addMark(pos + 1, pos + 1 + size, marks.run.create({ id: line.attrs.id })).join(pos);
  }
  return true;
}

export const backspace = command((tr) => {
  const { $from, empty } = tr.selection;
  const { parent } = $from;
  if (!empty || $from.parentOffset) return false;
  if (parent.type === types.code_block && !parent.content.size)
    return tr.setNodeMarkup($from.before(), types.line, { id: parent.attrs.id });
  if (parent.type !== types.line) return false;
  if (parent.attrs.style !== "paragraph")
    return tr.setNodeMarkup($from.before(), null, {
      ...parent.attrs,
      style: "paragraph",
      depth: depthOf(parent),
      start: 0,
    });
  if (parent.attrs.depth) return tr.setNodeAttribute($from.before(), "depth", parent.attrs.depth - 1);
  return join(tr, $from.before());
});

export const forwardDelete = command((tr) => {
  const { $from, empty } = tr.selection;
  return (
    empty &&
    $from.parent.type === types.line &&
    $from.parentOffset === $from.parent.content.size &&
    join(tr, $from.after())
  );
});

// The block that a position is in, as the position before it: a table's row, or else a node of the document.
export function movableAt(doc: Node, pos: number): number {
  const $pos = doc.resolve(pos);
  if (!$pos.depth) return $pos.nodeAfter ? pos : pos - ($pos.nodeBefore?.nodeSize ?? 0);
  const isBodyRow = $pos.depth > 1 && $pos.node(1).type === types.table && $pos.index(1) > 0;
  return $pos.before(isBodyRow ? 2 : 1);
}

// Moves the block at `from`, with those beneath it, to the gap at `to` among its siblings.
export function moveBlock(tr: Transaction, from: number, to: number): boolean {
  const $from = tr.doc.resolve(from);
  const nodes = withThoseBeneath($from.parent, $from.index());
  const size = Fragment.from(nodes).size;
  if (to >= from && to <= from + size) return false;
  const [offset, start] = [tr.selection.head - from, to > from ? to - size : to];
  tr.delete(from, from + size).insert(start, nodes);
  tr.setSelection(Selection.near(tr.doc.resolve(start + (offset >= 0 && offset < size ? offset : 0))));
  return true;
}

export const move = (step: 1 | -1): Command =>
  command((tr) => {
    const $from = tr.doc.resolve(movableAt(tr.doc, tr.selection.from));
    const { parent } = $from;
    const at = $from.index();
    const end = at + withThoseBeneath(parent, at).length;
    const depth = depthOf(parent.child(at));
    const above = parent.children.findLastIndex(
      (node, other) => other < at && (depthOf(node) <= depth || !isListEntry(node)),
    );
    const gap =
      step > 0 ? end < parent.childCount && end + withThoseBeneath(parent, end).length : above >= $from.depth && above;
    if (gap !== false) moveBlock(tr, $from.pos, $from.posAtIndex(gap));
    return true;
  });

export const removeBlock = command((tr) => {
  const from = movableAt(tr.doc, tr.selection.from);
  return tr.delete(from, from + (tr.doc.nodeAt(from)?.nodeSize ?? 0));
});

export const duplicateBlock = (sync: Sync): Command =>
  command((tr) => {
    const from = movableAt(tr.doc, tr.selection.from);
    const node = tr.doc.nodeAt(from) as Node;
    const fresh = (original: Node): Node => {
      const id = newId();
      const level = blocksIn(original)
        .map((block) => factsOf(block.id).classification)
        .find(Boolean);
      if (level) sync.classifications.set(id, level);
      return original.type.create(
        { ...original.attrs, id },
        original.children.map((child) => child.mark(marks.run.removeFromSet(child.marks))),
      );
    };
    return tr.insert(
      from + node.nodeSize,
      node.type === types.table ? node.copy(Fragment.from(node.children.map(fresh))) : fresh(node),
    );
  });

// Makes the selected words a block of their own within their line, so that they can be tracked alone.
export function isolateSelection(tr: Transaction): string | null {
  const { $from } = tr.selection;
  const line = $from.parent;
  // A triple click selects up to the start of the next line.
  const endsHere =
    tr.selection.$to.parent === line || (!tr.selection.$to.parentOffset && tr.selection.to <= $from.end() + 2);
  if (tr.selection.empty || !endsHere || line.type !== types.line || $from.depth > 1 || line.attrs.style === "heading")
    return null;
  const text = line.textBetween(0, line.content.size, "", "x");
  let [from, to] = [$from.parentOffset, Math.min(tr.selection.to - $from.start(), line.content.size)];
  while (from < to && /\s/.test(text[from] as string)) from++;
  while (to > from && /\s/.test(text[to - 1] as string)) to--;
  // Whole words, with the sentence's full stop.
  from -= /[A-Za-zÀ-ɏЀ-ӿ0-9]*$/.exec(text.slice(0, from))?.[0].length ?? 0;
  to += /^[A-Za-zÀ-ɏЀ-ӿ0-9]*[.!?。]*/.exec(text.slice(to))?.[0].length ?? 0;
  let [start, end, owner] = [0, line.content.size, line.attrs.id as string];
  // Untracked runs within the selection become part of it.
  const within = new Set<string>();
  line.forEach((child, offset) => {
    const id = runOf(child);
    if (!id || id === owner || within.has(id)) return;
    if (offset <= from) [start, owner] = [offset, id];
    else if (offset < to) within.add(id);
    else end = Math.min(end, offset);
  });
  if (from >= to || [owner, ...within].some(isTracked)) return null;
  const [base, id] = [$from.start(), text.slice(start, from).trim() ? newId() : owner];
  if (id === line.attrs.id) tr.removeMark(base + from, base + to, marks.run);
  const rest = text.slice(to, end);
  if (id !== line.attrs.id) tr.addMark(base + from, base + to, marks.run.create({ id }));
  if (rest.trim())
    tr.addMark(
      base + end - rest.trimStart().length,
      base + to + rest.trimEnd().length,
      marks.run.create({ id: newId() }),
    );
  return id;
}
