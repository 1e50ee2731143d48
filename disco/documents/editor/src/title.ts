// The document's title is its feature's or its spec's name. It is saved when the caret leaves it.
import { Selection } from "prosemirror-state";
import type { EditorView } from "prosemirror-view";
import { settings } from "./server";

export function editTitle(view: EditorView): void {
  const title = document.querySelector<HTMLElement>("#document-title[data-rename]");
  if (!title) return;
  let saved = "";
  // A refresh of the page leaves it alone while it is being typed in.
  title.addEventListener("focus", () => {
    saved = title.textContent;
    title.toggleAttribute("data-keep", true);
  });
  title.addEventListener("blur", () => {
    const typed = title.textContent.trim();
    title.removeAttribute("data-keep");
    if (!typed) title.textContent = saved;
    else if (typed !== saved)
      htmx.ajax("POST", `${settings.address}rename/`, { source: title, swap: "none", values: { title: typed } });
  });
  title.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    view.dispatch(view.state.tr.setSelection(Selection.atStart(view.state.doc)));
    view.focus();
  });
}
