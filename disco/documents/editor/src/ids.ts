// Keeps each block's id unique, whatever was typed, split, joined or pasted. The first of two keeps it.
import type { Node } from "prosemirror-model";
import { Plugin, type Transaction } from "prosemirror-state";
import { blocksIn, runOf } from "./blocks";
import { factsOf } from "./facts";
import { marks, newId, types } from "./schema";

const ENDS_A_SENTENCE = /[.!?。！？]["”’)]?\s*$/;

function nameRuns(tr: Transaction, line: Node, pos: number, taken: Set<string>): void {
  let current: { id: string; as: string | null; end: number; text: string } | null = null;
  line.forEach((child, offset) => {
    const [id, from] = [runOf(child), pos + 1 + offset];
    const to = from + child.nodeSize;
    if (id && id !== current?.id) {
      const as = taken.has(id) ? newId() : id;
      taken.add(as);
      current = { id, as, end: to, text: "" };
      // A line that starts with a run is that block.
      if (!line.textBetween(0, offset, "", "x").trim()) {
        tr.setNodeAttribute(pos, "id", as);
        current.as = null;
      }
    } else if (!id && current?.as && child.text?.trim() !== "") {
      // What is typed after a tracked sentence's full stop is no part of it.
      if (factsOf(current.as).key && ENDS_A_SENTENCE.test(current.text)) {
        current = { id: "", as: newId(), end: from + (child.text?.match(/^\s*/)?.[0].length ?? 0), text: "" };
      }
      tr.addMark(current.end, to, marks.run.create({ id: current.as }));
    }
    if (!current || (!id && child.text?.trim() === "")) return;
    if (id && !current.as) tr.removeMark(from, to, marks.run);
    else if (id && current.as !== id) tr.addMark(from, to, marks.run.create({ id: current.as }));
    current.end = to;
    current.text += child.textContent;
  });
}

function name(tr: Transaction, node: Node, pos: number, taken: Set<string>): void {
  if (node.type === types.table) {
    node.forEach((row, offset) => {
      name(tr, row, pos + 1 + offset, taken);
    });
    return;
  }
  const id = node.attrs.id && !taken.has(node.attrs.id) ? node.attrs.id : newId();
  if (id !== node.attrs.id) tr.setNodeAttribute(pos, "id", id);
  taken.add(id);
  if (node.type === types.line && blocksIn(node).length > 1) nameRuns(tr, node, pos, taken);
}

export const uniqueIds = new Plugin({
  appendTransaction(transactions, before, { doc, tr }) {
    if (!transactions.some((each) => each.docChanged)) return null;
    // Typing within one line, which is most of what happens, can change no id.
    const changed =
      doc.childCount === before.doc.childCount ? doc.children.filter((node, at) => node !== before.doc.child(at)) : [];
    const [only] = changed;
    if (
      changed.length === 1 &&
      only?.isTextblock &&
      blocksIn(only).length === 1 &&
      only.attrs.id === before.doc.child(doc.children.indexOf(only)).attrs.id
    )
      return null;
    const taken = new Set<string>();
    doc.forEach((node, pos) => {
      name(tr, node, pos, taken);
    });
    return tr.docChanged ? tr : null;
  },
});
