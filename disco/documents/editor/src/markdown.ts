// Writes what the editor holds as Markdown. Reading it is the server's job.
import type { Fragment, Mark, Node } from "prosemirror-model";
import { isListEntry, types } from "./schema";

const DELIMITERS: Record<string, [string, string]> = {
  strong: ["**", "**"],
  em: ["*", "*"],
  strike: ["~~", "~~"],
  underline: ["<u>", "</u>"],
  sup: ["<sup>", "</sup>"],
  sub: ["<sub>", "</sub>"],
};
const MARKUP = /[\\*`[\]]|~(?=~)|<(?=[a-zA-Z/])|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
const ADDRESS = /(https?:\/\/[^\s<>\\*`[\]]+)/;
const OPENS_A_BLOCK = /^( {0,3})(?:(\d{1,9})([.)])(?= |$)|([-+](?= |$)|#(?=#{0,5}(?: |$))|[>|]|[-=](?=[-=]{2})))/gm;
const PUNCTUATION = /[\p{P}\p{S}]/u;
const LETTER = /[^\s\p{P}\p{S}]/u;

const escaped = (text: string): string =>
  text
    .split(ADDRESS)
    .map((part, at) => (at % 2 && !/[/_]_|_[/_]|~~/.test(part) ? part : part.replace(MARKUP, "\\$&")))
    .join("");
const target = (address: string): string =>
  /[\s()<>]/.test(address) ? `<${address.replace(/[<>\n]/g, encodeURIComponent)}>` : address;
const entity = (character: string): string => `&#${character.codePointAt(0)};`;

function fence(code: string, shortest: number): string {
  return "`".repeat(Math.max(shortest, ...(code.match(/`+/g) ?? []).map((run) => run.length + 1)));
}

function leaf(node: Node): string {
  if (node.type === types.hard_break) return "\n";
  if (node.type === types.image)
    return node.attrs.src.startsWith("data:") ? "" : `![${escaped(node.attrs.alt)}](${target(node.attrs.src)})`;
  const text = node.text ?? "";
  if (!node.marks.some((mark) => mark.type.spec.code) || !text.trim()) return escaped(text);
  const [ticks, pad] = [fence(text, 1), /^`|`$|^ .* $/.test(text) ? " " : ""];
  return ticks + pad + text + pad + ticks;
}

const isWritten = (mark: Mark): boolean => mark.type.name in DELIMITERS || mark.type.name === "link";

// Wraps the longest stretch first, so that marks nest.
function written(nodes: readonly Node[], open: readonly Mark[]): string {
  let text = "";
  // A closing mark after punctuation counts only if no letter follows it.
  let guardsNext = false;
  for (let at = 0; at < nodes.length; ) {
    const reach = (mark: Mark) => {
      const end = nodes.findIndex((node, other) => other > at && !mark.isInSet(node.marks));
      return end < 0 ? nodes.length : end;
    };
    const node = nodes[at] as Node;
    const [mark] = node.marks
      .filter((each) => isWritten(each) && !each.isInSet(open))
      .sort((a, b) => reach(b) - reach(a));
    const end = mark ? reach(mark) : at + 1;
    let part = mark ? written(nodes.slice(at, end), [...open, mark]) : leaf(node);
    const [, before = "", inner = "", after = ""] = /^(\s*)(.*?)(\s*)$/s.exec(mark ? part : "") ?? [];
    const [opening = "", closing = ""] = mark ? (DELIMITERS[mark.type.name] ?? []) : [];
    const isFlanked = Boolean(inner && opening && opening[0] !== "<");
    if (mark?.type.name === "link" && inner) {
      const isBare = inner === mark.attrs.href && ADDRESS.test(inner);
      if (!isBare && !before) text = text.replace(/!$/, "\\!");
      part =
        before +
        (isBare
          ? inner
          : `[${inner}](${target(mark.attrs.href)}${mark.attrs.title ? ` "${mark.attrs.title.replace(/["\\]/g, "\\$&")}"` : ""})`) +
        after;
    } else if (inner) {
      if (isFlanked && !before && PUNCTUATION.test(inner[0] as string))
        text = text.replace(new RegExp(`${LETTER.source}$`, "u"), entity);
      part = before + opening + inner + closing + after;
    }
    text += guardsNext ? part.replace(new RegExp(`^${LETTER.source}`, "u"), entity) : part;
    guardsNext = isFlanked && !after && PUNCTUATION.test(inner.at(-1) as string);
    at = end;
  }
  return text;
}

function inline(content: Fragment): string {
  return written(content.content, [])
    .trim()
    .replace(/[ \t]*\n[ \t]*/g, "\n");
}

export function lineText(content: Fragment): string {
  const text = inline(content).replace(/\n(?=\n)/g, "<br>");
  return text.replace(OPENS_A_BLOCK, (_, space, number, dot, mark) =>
    number ? `${space}${number}\\${dot}` : `${space}\\${mark}`,
  );
}

export function rowText(row: Node): string {
  const cells = row.children.map((cell) => inline(cell.content).replaceAll("|", "\\|").replaceAll("\n", "<br>"));
  return `| ${cells.join(" | ")} |`;
}

export function codeText(code: Node): string {
  const ticks = fence(code.textContent, 3);
  return `${ticks}${code.attrs.language}\n${code.textContent}\n${ticks}`;
}

// Whole blocks, for a group's text and for the clipboard.
export function blocksText(content: Fragment): string {
  const widths: number[] = [];
  const numbers: number[] = [];
  let text = "";
  content.forEach((node, _, at) => {
    const { style, depth = 0, start } = node.attrs;
    const level = style === "heading" ? 0 : depth;
    widths.length = Math.min(widths.length, level);
    numbers.length = level + (style === "number" ? 1 : 0);
    const indent = " ".repeat(widths.reduce((sum, width) => sum + width, 0));
    let part = alone(node);
    if (isListEntry(node) && node.type === types.line) {
      if (style === "number") numbers[level] = start || (numbers[level] ?? 0) + 1;
      const marker = style === "number" ? `${numbers[level]}. ` : "- ";
      widths.push(marker.length);
      part =
        marker +
        (style === "todo" ? "[ ] " : style === "done" ? "[x] " : "") +
        part.replaceAll("\n", `\n${" ".repeat(marker.length)}`);
    }
    if (part)
      text +=
        (isListEntry(node) && isListEntry(content.maybeChild(at - 1)) ? "\n" : "\n\n") +
        indent +
        part.replaceAll("\n", `\n${indent}`);
  });
  return text.trim();
}

function alone(node: Node): string {
  if (node.type === types.code_block) return codeText(node);
  if (node.type === types.divider) return "---";
  if (node.type === types.group) return blocksText(node.content);
  if (node.type === types.table_row) return rowText(node);
  if (node.type === types.table) {
    const [first, ...rest] = node.children.map(rowText);
    return [first, `|${" --- |".repeat(node.child(0).childCount)}`, ...rest].join("\n");
  }
  const text = lineText(node.content);
  if (node.attrs.style === "heading") return text && `${"#".repeat(node.attrs.depth)} ${text.replaceAll("\n", " ")}`;
  const broken = text.replaceAll("\n", "  \n");
  return node.attrs.style === "quote" && text ? `> ${broken.replaceAll("\n", "\n> ")}` : broken;
}
