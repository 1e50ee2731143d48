// Find and replace.
import { findNext, findPrev, getMatchHighlights, SearchQuery, setSearchState } from "prosemirror-search";
import type { Command } from "prosemirror-state";
import type { EditorView } from "prosemirror-view";

function open(view: EditorView): void {
  document.querySelector(".editor-find")?.remove();
  const bar = Object.assign(document.createElement("div"), { className: "editor-find", role: "search" });
  const field = (label: string) =>
    bar.appendChild(
      Object.assign(document.createElement("input"), { type: "text", placeholder: label, ariaLabel: label }),
    );
  const run = (command: Command) => {
    command(view.state, view.dispatch, view);
    view.dom.querySelector(".ProseMirror-active-search-match")?.scrollIntoView({ block: "center" });
    const matches = getMatchHighlights(view.state).find().length;
    count.textContent = wanted.value ? `${matches} found` : "";
  };
  const button = (text: string, act: () => void, name = text) =>
    bar
      .appendChild(
        Object.assign(document.createElement("button"), {
          className: "button quiet compact",
          textContent: text,
          ariaLabel: name,
        }),
      )
      .addEventListener("click", act);
  const setQuery =
    (search: string): Command =>
    (state, dispatch) => {
      dispatch?.(setSearchState(state.tr, new SearchQuery({ search, literal: true })));
      return true;
    };
  // Not the library's commands, to which a $ in the new words means something.
  const replace =
    (all: boolean): Command =>
    (state, dispatch) => {
      const { tr, selection } = state;
      const matches = getMatchHighlights(state)
        .find()
        .filter(({ from, to }) => all || (from === selection.from && to === selection.to));
      for (const { from, to } of matches.sort((a, b) => b.from - a.from)) tr.insertText(replacement.value, from, to);
      dispatch?.(tr);
      return findNext(view.state, dispatch);
    };
  const close = () => {
    run(setQuery(""));
    bar.remove();
    view.focus();
  };

  const wanted = field("Find");
  const count = bar.appendChild(Object.assign(document.createElement("span"), { className: "muted", role: "status" }));
  button("↑", () => run(findPrev), "Previous");
  button("↓", () => run(findNext), "Next");
  const replacement = field("Replace with");
  button("Replace", () => run(replace(false)));
  button("All", () => run(replace(true)), "Replace all");
  button("✕", close, "Close");
  bar.addEventListener("input", () => run(setQuery(wanted.value)));
  bar.addEventListener("keydown", ({ key, shiftKey, target, isComposing }) => {
    if (key === "Escape") close();
    else if (key === "Enter" && !isComposing && target instanceof HTMLInputElement)
      run(target === replacement ? replace(false) : shiftKey ? findPrev : findNext);
  });
  const { from, to } = view.state.selection;
  wanted.value = view.state.doc.textBetween(from, to).slice(0, 100);
  document.body.append(bar);
  run(setQuery(wanted.value));
  wanted.select();
}

export const openFind: Command = (_state, _dispatch, view) => {
  if (view) open(view);
  return true;
};
