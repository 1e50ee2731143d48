// The keyboard, and Markdown's shortcuts as they are typed.
import { baseKeymap, chainCommands, toggleMark } from "prosemirror-commands";
import { redo } from "prosemirror-history";
import { InputRule, inputRules, undoInputRule } from "prosemirror-inputrules";
import { keymap } from "prosemirror-keymap";
import type { MarkType } from "prosemirror-model";
import type { Command, Plugin } from "prosemirror-state";
import { goToNextCell } from "prosemirror-tables";
import {
  addRowBelow,
  backspace,
  enter,
  forwardDelete,
  indent,
  insertBlock,
  move,
  restyle,
  toggleDone,
  turnInto,
} from "./commands";
import { isSafeLink, marks, schema, types } from "./schema";
import type { Sync } from "./sync";

function styleRule(pattern: RegExp, style: (match: RegExpMatchArray) => [string, number?, number?]): InputRule {
  return new InputRule(pattern, (state, match, start, end) => {
    const { parent } = state.selection.$from;
    const [name, level, first] = style(match);
    // "1. " at the start of a heading is its number.
    if (parent.type !== types.line || (parent.attrs.style === "heading" && name !== "heading")) return null;
    const tr = state.tr.delete(start, end);
    restyle(tr, name, level, first);
    return tr;
  });
}

function markRule(pattern: RegExp, type: MarkType): InputRule {
  return new InputRule(
    pattern,
    (state, match, start, end) => {
      const [whole, words] = match as unknown as [string, string];
      const from = start + whole.indexOf(words);
      const tr = state.tr.delete(from + words.length, end).addMark(from, from + words.length, type.create());
      return tr.delete(start, from).removeStoredMark(type);
    },
    { inCodeMark: false },
  );
}

function blockRule(
  pattern: RegExp,
  make: (match: RegExpMatchArray) => ReturnType<typeof types.code_block.create>,
): InputRule {
  return new InputRule(pattern, (state, match, start, end) =>
    state.selection.$from.parent.type === types.line && state.selection.$from.parent.content.size === end - start
      ? insertBlock(state.tr.delete(start, end), make(match))
      : null,
  );
}

const rules = [
  styleRule(/^(#{1,6})\s$/, (match) => ["heading", match[1]?.length]),
  styleRule(/^[-*+•]\s$/, () => ["bullet"]),
  styleRule(/^(\d{1,3})[.)]\s$/, (match) => ["number", 0, match[1] === "1" ? 0 : Number(match[1])]),
  styleRule(/^\[([ xX]?)\]\s$/, (match) => [match[1]?.trim() ? "done" : "todo"]),
  styleRule(/^>\s$/, () => ["quote"]),
  blockRule(/^```([\w+#-]*)\s$/, (match) => types.code_block.create({ language: match[1] })),
  blockRule(/^---$/, () => types.divider.create()),
  markRule(/\*\*([^*\s](?:[^*]*[^*\s])?)\*\*$/, marks.strong),
  markRule(/(?<![*\p{L}\p{N}])\*([^*\s](?:[^*]*[^*\s])?)\*$/u, marks.em),
  markRule(/(?<![_\p{L}\p{N}])_([^_\s](?:[^_]*[^_\s])?)_$/u, marks.em),
  markRule(/~~([^~\s](?:[^~]*[^~\s])?)~~$/, marks.strike),
  markRule(/(?<!`)`([^`]+)`$/, marks.code),
  new InputRule(/\[([^[\]]+)\]\(([^\s()]+)\)$/, (state, [, words = "", href = ""], start, end) =>
    isSafeLink(href) ? state.tr.replaceWith(start, end, schema.text(words, [marks.link.create({ href })])) : null,
  ),
  new InputRule(/(?<=^|\s)(https?:\/\/\S*[^\s.,;:!?)])[.,;:!?)]*\s$/, (state, [, href = ""], start, end) =>
    state.tr.addMark(start, start + href.length, marks.link.create({ href })).insert(end, schema.text(" ")),
  ),
];

const lineBreak: Command = (state, dispatch) => {
  const isCode = state.selection.$from.parent.type === types.code_block;
  dispatch?.(
    (isCode ? state.tr.insertText("\n") : state.tr.replaceSelectionWith(types.hard_break.create())).scrollIntoView(),
  );
  return true;
};

const fenceOnEnter: Command = (state, dispatch) => {
  const { $from } = state.selection;
  const match = $from.parent.type === types.line && /^```([\w+#-]*)$/.exec($from.parent.textContent);
  if (match)
    dispatch?.(
      insertBlock(state.tr.delete($from.start(), $from.end()), types.code_block.create({ language: match[1] })),
    );
  return Boolean(match);
};

const indentCode: Command = (state, dispatch) => {
  if (state.selection.$from.parent.type !== types.code_block) return false;
  dispatch?.(state.tr.insertText("  "));
  return true;
};

// Tab indents or goes to the next cell, so Esc is the way out of the text.
const leave: Command = (_state, _dispatch, view) => {
  view?.dom.blur();
  const margin = document.querySelector<HTMLElement>(".document-margin");
  margin?.setAttribute("tabindex", "-1");
  margin?.focus({ preventScroll: true });
  return true;
};

export function keys(sync: Sync, more: Record<string, Command>): Plugin[] {
  const save: Command = () => Boolean(sync.flush());
  return [
    inputRules({ rules }),
    keymap({
      Enter: chainCommands(fenceOnEnter, enter(sync)),
      "Shift-Enter": lineBreak,
      "Mod-Enter": toggleDone,
      Backspace: chainCommands(undoInputRule, backspace),
      Delete: forwardDelete,
      Tab: chainCommands(goToNextCell(1), addRowBelow(sync), indentCode, indent(1)),
      "Shift-Tab": chainCommands(goToNextCell(-1), indent(-1)),
      Escape: leave,
      "Mod-y": redo,
      "Mod-Shift-z": redo,
      "Mod-s": save,
      "Mod-b": toggleMark(marks.strong),
      "Mod-i": toggleMark(marks.em),
      "Mod-u": toggleMark(marks.underline),
      "Mod-e": toggleMark(marks.code),
      "Mod-Shift-x": toggleMark(marks.strike),
      "Mod-Alt-0": turnInto("paragraph"),
      "Mod-Alt-1": turnInto("heading", 1),
      "Mod-Alt-2": turnInto("heading", 2),
      "Mod-Alt-3": turnInto("heading", 3),
      "Mod-Shift-7": turnInto("number"),
      "Mod-Shift-8": turnInto("bullet"),
      "Mod-Shift-9": turnInto("todo"),
      "Mod-Shift-ArrowUp": move(-1),
      "Mod-Shift-ArrowDown": move(1),
      ...more,
    }),
    keymap(baseKeymap),
  ];
}
