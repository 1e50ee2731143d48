// The menus that typing opens: / for blocks, @ for people and # for items.
import { Plugin } from "prosemirror-state";
import type { EditorView } from "prosemirror-view";
import type { Actions } from "./actions";
import { type Choice, closeMenu, isMenuOpen, openMenu } from "./menu";
import { marks, schema } from "./schema";
import { request } from "./server";

const TRIGGER = /(?<=^|[\s(])([/@#])((?:[^\s/@#][^/@#\n]{0,24})?)$/;

interface Completion {
  text: string;
  label: string;
  href?: string;
}

export function completions(actions: Actions): Plugin {
  // Where the character that opened the menu stands, or -1.
  let opened = -1;
  let turn = 0;
  let isShowing = false;

  async function choicesFor(view: EditorView, sign: string, typed: string): Promise<Choice[]> {
    if (sign === "/") {
      const wanted = typed
        .toLowerCase()
        .replace(/^h(\d)$/, (_, level) => ["large", "heading", "subheading"][level - 1] ?? "heading");
      const place = (choice: Choice) =>
        `${choice.label} ${choice.note} ${choice.group} ${choice.label === "Picture" ? "image" : choice.label === "To-do list" ? "todo checkbox" : ""}`
          .toLowerCase()
          .indexOf(wanted);
      return actions
        .insertions()
        .filter((choice) => place(choice) >= 0)
        .sort((a, b) => Math.sign(place(a)) - Math.sign(place(b)));
    }
    const { found } = await request<{ found: Completion[] }>("completions", {
      q: typed,
      ...(sign === "@" && { people: "" }),
    }).catch(() => ({ found: [] }));
    return found.map(({ text, label, href }) => ({
      label,
      note: href ? text : "",
      run: () =>
        view.dispatch(
          view.state.tr
            .replaceSelectionWith(schema.text(text, [marks.key.create({ href, title: label })]), false)
            .setStoredMarks([])
            .insertText(" "),
        ),
    }));
  }

  async function offer(view: EditorView): Promise<void> {
    const { $from, empty } = view.state.selection;
    const before = $from.parent.textBetween(Math.max(0, $from.parentOffset - 30), $from.parentOffset, "", "\n");
    const [whole = "", sign = "", typed = ""] = (empty && !$from.parent.type.spec.code && TRIGGER.exec(before)) || [];
    const [start, own] = [$from.pos - whole.length, ++turn];
    // "# " makes a heading, and Esc leaves the character as text.
    const isWanted = whole && !(sign === "#" && $from.parentOffset === 1) && !(isShowing && !isMenuOpen());
    if (!isWanted || (start !== opened && typed.length > Number(sign === "#"))) {
      if (isShowing) closeMenu();
      [opened, isShowing] = [-1, false];
      return;
    }
    opened = start;
    const choices = await choicesFor(view, sign, typed);
    if (own !== turn) return;
    const withoutTrigger = choices.map((choice) => ({
      ...choice,
      run() {
        view.dispatch(view.state.tr.delete(start, view.state.selection.head));
        choice.run();
      },
    }));
    openMenu(
      sign === "/" ? "Insert" : sign === "@" ? "People" : "Items",
      withoutTrigger,
      view.coordsAtPos(start),
      true,
    );
    isShowing = choices.length > 0;
  }

  let wasTyped = false;
  return new Plugin({
    filterTransaction(tr) {
      wasTyped ||= tr.docChanged && !tr.getMeta("remote") && !tr.getMeta("uiEvent");
      if (opened >= 0) opened = tr.mapping.map(opened);
      return true;
    },
    view: () => ({
      update(view, before) {
        if (wasTyped || (opened >= 0 && !view.state.selection.eq(before.selection))) offer(view);
        wasTyped = false;
      },
    }),
  });
}
