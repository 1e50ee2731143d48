// The handle beside a block: drag it to move the block, or click it for the block's menu. And clicks in the gutter.
import { openFields } from "disco/document.js";
import { Plugin, Selection } from "prosemirror-state";
import type { EditorView } from "prosemirror-view";
import type { Actions } from "./actions";
import { movableAt, moveBlock } from "./commands";
import { types } from "./schema";

const SLACK = 4;
const SCROLL_ZONE = 130;

function blockAt(view: EditorView, y: number): number | null {
  const { left, right } = view.dom.getBoundingClientRect();
  const found = view.posAtCoords({ left: (left + right) / 2, top: y });
  if (!found) return null;
  return movableAt(
    view.state.doc,
    found.inside >= 0 && view.state.doc.nodeAt(found.inside)?.isAtom ? found.inside : found.pos,
  );
}

// The gap among the siblings of the block at `from` that lies nearest to the pointer.
function gapFor(view: EditorView, from: number, y: number): { pos: number; top: number } | null {
  const over = blockAt(view, y);
  if (over === null) return null;
  const { doc } = view.state;
  const [$from, $over] = [doc.resolve(from), doc.resolve(over)];
  if ($from.depth && $from.parent !== $over.parent) return null;
  const pos = $over.depth > $from.depth ? $over.before(1) : over;
  const { top, bottom } = (view.nodeDOM(pos) as HTMLElement).getBoundingClientRect();
  return y < (top + bottom) / 2 ? { pos, top } : { pos: pos + (doc.nodeAt(pos)?.nodeSize ?? 0), top: bottom };
}

function attach(view: EditorView, actions: Actions): () => void {
  const holder = view.dom.parentElement as HTMLElement;
  const article = holder.offsetParent as HTMLElement;
  const handle = Object.assign(document.createElement("button"), {
    type: "button",
    className: "block-handle",
    textContent: "⠿",
    hidden: true,
    tabIndex: -1,
  });
  handle.ariaLabel = handle.title = "Drag to move, or click for this block’s menu (Ctrl .)";
  const line = Object.assign(document.createElement("div"), { className: "drop-line", hidden: true });
  holder.append(handle, line);
  let hovered: HTMLElement | null = null;
  let startY: number | null = null;
  const position = () => (hovered?.isConnected ? movableAt(view.state.doc, view.posAtDOM(hovered, 0)) : null);

  function showAt(y: number): void {
    const pos = blockAt(view, y);
    hovered =
      pos === null || view.state.doc.nodeAt(pos)?.type === types.withheld ? null : (view.nodeDOM(pos) as HTMLElement);
    handle.hidden = !hovered;
    if (!hovered) return;
    const hasKey = Boolean(hovered.dataset.key);
    const origin = article.getBoundingClientRect();
    // Keys have the gutter, so a tracked block's handle goes beyond them.
    const left = hasKey ? Math.max(-origin.left, -18) : view.dom.getBoundingClientRect().left - origin.left - 30;
    Object.assign(handle.style, {
      left: `${left}px`,
      top: `${hovered.getBoundingClientRect().top - origin.top + (hovered.localName === "tr" ? 5 : 1)}px`,
    });
  }

  // Tracking puts a key where the handle was.
  document.addEventListener("changed", () => {
    handle.hidden = true;
  });
  for (const type of ["mousemove", "click"] as const)
    article.addEventListener(type, (event) => startY === null && event.target !== handle && showAt(event.clientY));
  handle.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    startY = event.clientY;
    handle.setPointerCapture(event.pointerId);
  });
  handle.addEventListener("mousedown", (event) => event.preventDefault());
  handle.addEventListener("pointermove", ({ clientY }) => {
    const from = position();
    if (startY === null || from === null || (line.hidden && Math.abs(clientY - startY) < SLACK)) return;
    if (clientY < SCROLL_ZONE || clientY > innerHeight - SCROLL_ZONE / 2) scrollBy(0, clientY < SCROLL_ZONE ? -14 : 14);
    const gap = gapFor(view, from, clientY);
    line.hidden = false;
    if (gap) line.style.top = `${gap.top - article.getBoundingClientRect().top - 2}px`;
  });
  handle.addEventListener("pointerup", ({ clientY }) => {
    const [from, wasDragged, { tr }] = [position(), !line.hidden, view.state];
    [startY, line.hidden] = [null, true];
    if (from === null) return;
    const gap = wasDragged && gapFor(view, from, clientY);
    if (gap) moveBlock(tr, from, gap.pos);
    else if (!wasDragged && movableAt(tr.doc, tr.selection.from) !== from)
      tr.setSelection(Selection.near(tr.doc.resolve(from)));
    const box = handle.getBoundingClientRect();
    view.dispatch(tr);
    view.focus();
    if (!wasDragged) actions.openBlockMenu(box);
  });
  return () => {
    handle.hidden ||= startY === null;
  };
}

// A key is drawn by the stylesheet, so a click on it reaches its block.
function isOnKey(view: EditorView, block: HTMLElement, { clientX, clientY }: MouseEvent): boolean {
  if (!block.matches(".run")) return clientX < view.dom.getBoundingClientRect().left;
  const [first] = block.getClientRects();
  const words = document.createRange();
  words.selectNodeContents(block);
  return Boolean(first && clientY < first.bottom && clientX < (words.getClientRects()[0]?.left ?? 0));
}

export function handle(actions: Actions): Plugin {
  return new Plugin({
    view(view) {
      const hide = attach(view, actions);
      return { update: ({ state }, before) => state.doc !== before.doc && hide() };
    },
    props: {
      handleDOMEvents: {
        mousedown(view, event) {
          const block = (event.target as Element).closest<HTMLElement>("[data-key]");
          if (!block || !isOnKey(view, block, event)) return false;
          event.preventDefault();
          addEventListener("mouseup", () => openFields(block), { once: true });
          return true;
        },
      },
      handleClick(view, _pos, event) {
        const link = (event.target as Element).closest<HTMLAnchorElement>("a[href]");
        if (link) open(link.href, link.matches(".key") ? "_self" : "_blank", "noopener");
        // A click below the text gives a line to type in.
        const last = view.state.doc.lastChild;
        const isBelow = event.clientY > (view.dom.lastElementChild?.getBoundingClientRect().bottom ?? 0) + SLACK;
        if (!isBelow || (last?.type === types.line && !last.content.size)) return false;
        const tr = view.state.tr.insert(view.state.doc.content.size, types.line.create());
        view.dispatch(tr.setSelection(Selection.atEnd(tr.doc)));
        return true;
      },
    },
  });
}
