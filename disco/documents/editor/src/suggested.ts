// Shows open suggestions as tracked changes. They are drawn over the text, and are no part of it.
import { Plugin, PluginKey } from "prosemirror-state";
import { Decoration, DecorationSet, type EditorView } from "prosemirror-view";
import { blocksIn, fromServer, locate, runOf, type ServerBlock } from "./blocks";
import { differences } from "./compare";
import { inert } from "./html";
import { types } from "./schema";

// See disco/documents/sync.py.
export interface Suggested {
  suggestion: string;
  id: string;
  block?: ServerBlock;
  removed?: boolean;
  after?: string | null;
  drawn?: string;
}

const key = new PluginKey<DecorationSet>("suggested");

export const suggestions = new Plugin({
  key,
  state: { init: () => DecorationSet.empty, apply: (tr, shown) => tr.getMeta(key) ?? shown.map(tr.mapping, tr.doc) },
  props: { decorations: (state) => key.getState(state) },
});

function decorationsFor(view: EditorView, { id, block, removed, after, drawn }: Suggested): Decoration[] {
  const { doc } = view.state;
  const found = locate(doc, drawn ? (after ?? "") : id);
  if (drawn) {
    const draw = () => {
      const element = Object.assign(document.createElement("div"), { className: "suggested-blocks" });
      element.append(inert(drawn));
      return element;
    };
    const pos = found ? doc.resolve(found.pos + (found.node.isLeaf ? 0 : 1)) : null;
    const end = pos ? (pos.depth ? pos.after(1) : pos.pos + 1) : after === "" ? 0 : doc.content.size;
    return [Decoration.widget(end, draw, { key: id + drawn, ignoreSelection: true })];
  }
  if (!found) return [];
  const old = blocksIn(found.node).find((each) => each.id === id)?.node ?? found.node;
  const run = found.node.children.findIndex((child) => runOf(child) === id);
  const start = found.node.children
    .slice(0, Math.max(run, 0))
    .reduce((sum, child) => sum + child.nodeSize, found.pos + 1);
  if (removed || !block) return [Decoration.inline(start, start + old.content.size, { class: "will-go" })];
  const fresh = fromServer(block).node;
  return differences(old, fresh, false).flatMap(({ from, to, newFrom, newTo }) => {
    const words = fresh.textBetween(newFrom, newTo, old.type === types.table_row ? " · " : " ¶ ");
    const added = () => Object.assign(document.createElement("ins"), { textContent: words });
    return [
      ...(to > from ? [Decoration.inline(start + from, start + to, { nodeName: "del" })] : []),
      ...(words ? [Decoration.widget(start + to, added, { key: words, side: 1 })] : []),
    ];
  });
}

export function showSuggested(view: EditorView, suggested: readonly Suggested[]): void {
  if (view.composing || (!suggested.length && key.getState(view.state) === DecorationSet.empty)) return;
  const shown = DecorationSet.create(
    view.state.doc,
    suggested.flatMap((each) => decorationsFor(view, each)),
  );
  view.dispatch(view.state.tr.setMeta(key, shown));
}
