// The editor's picture of a document. It is as flat as the server's: see disco/documents/blocks.py.
import { type DOMOutputSpec, type Node, type NodeSpec, Schema, type TagParseRule } from "prosemirror-model";
import { tableNodes } from "prosemirror-tables";

export const DEEPEST = 12;
export const LIST_STYLES = ["bullet", "number", "todo", "done"];
export const STORED_IMAGE = /^\/images\/\d+\/$/;

const RUNS_CODE = /^(javascript|vbscript|data|file):/i;

export const isListEntry = (node: Node | null | undefined): boolean => LIST_STYLES.includes(node?.attrs.style);
export const isSafeLink = (href: string): boolean =>
  !/^[a-z][a-z0-9+.-]*:/i.test(href.replace(/[\0- ]/g, "")) || /^(https?|mailto):/i.test(href);

// `classification` is set only on what is copied, so that it goes along to wherever that is pasted.
const named = { id: { default: null }, classification: { default: null } };
const placed = { ...named, style: { default: "paragraph" }, depth: { default: 0 }, start: { default: 0 } };

function readAttrs(element: HTMLElement): Record<string, unknown> {
  const { blockId, classification, style, depth, start, language } = element.dataset;
  const styles = [...LIST_STYLES, "quote", "heading", "group"];
  return {
    id: /^[\w-]{1,64}$/.test(blockId ?? "") ? blockId : null,
    classification: ["sensitive", "regulated"].includes(classification ?? "") ? classification : null,
    style: styles.includes(style ?? "") ? style : "paragraph",
    depth: Math.max(0, Math.min(Math.floor(Number(depth)) || 0, DEEPEST)),
    start: Math.max(0, Math.min(Math.floor(Number(start)) || 0, 999_999_999)),
    language: (language ?? "").replace(/[^\w+#.-]/g, ""),
  };
}

function writeAttrs({ attrs }: Node): Record<string, string | null> {
  return {
    "data-block-id": attrs.id,
    "data-classification": attrs.classification,
    "data-style": attrs.style,
    "data-depth": attrs.depth || null,
    "data-start": attrs.start || null,
    "data-language": attrs.language || null,
  };
}

export function tagOf({ attrs }: Node): string {
  if (attrs.style === "heading") return `h${Math.min(Math.max(attrs.depth, 2), 6)}`;
  return attrs.style === "quote" ? "blockquote" : "p";
}

// For the clipboard. Other programs know a list only by its tags.
function lineToDOM(node: Node): DOMOutputSpec {
  const attrs = writeAttrs(node);
  return [isListEntry(node) ? "li" : node.attrs.style === "heading" ? `h${node.attrs.depth}` : tagOf(node), attrs, 0];
}

const rule = (tag: string, more: Partial<TagParseRule> = {}): TagParseRule => ({ tag, getAttrs: readAttrs, ...more });
const tables = tableNodes({ tableGroup: "block part", cellContent: "inline*", cellAttributes: {} });

const nodes: Record<string, NodeSpec> = {
  doc: { content: "block+" },
  // A paragraph, a heading, a quotation or a list entry.
  line: {
    group: "block part",
    content: "inline*",
    attrs: placed,
    defining: true,
    parseDOM: [rule("p")],
    toDOM: lineToDOM,
  },
  code_block: {
    group: "block part",
    content: "text*",
    marks: "",
    code: true,
    defining: true,
    attrs: { ...named, depth: { default: 0 }, language: { default: "" } },
    parseDOM: [rule("pre", { preserveWhitespace: "full" })],
    toDOM: (node) => ["pre", writeAttrs(node), ["code", 0]],
  },
  divider: { group: "block part", attrs: named, parseDOM: [rule("hr")], toDOM: (node) => ["hr", writeAttrs(node)] },
  ...tables,
  table_row: {
    ...tables.table_row,
    attrs: named,
    parseDOM: [rule("tr")],
    toDOM: (node) => ["tr", writeAttrs(node), 0],
  },
  // One stored block that reads as several, such as a tracked heading with its body.
  group: {
    group: "block",
    content: "part+",
    attrs: placed,
    isolating: true,
    defining: true,
    parseDOM: [rule("section[data-block-id]")],
    toDOM: (node) => ["section", writeAttrs(node), 0],
  },
  withheld: {
    group: "block",
    atom: true,
    selectable: false,
    attrs: named,
    toDOM: () => ["p", { class: "block" }, ["span", { class: "withheld" }, "Withheld"]],
  },
  text: { group: "inline" },
  image: {
    group: "inline",
    inline: true,
    draggable: true,
    attrs: { src: {}, alt: { default: "" } },
    parseDOM: [
      {
        tag: "img[src]",
        getAttrs: (image) => ({ src: image.getAttribute("src"), alt: image.getAttribute("alt") ?? "" }),
      },
      {
        tag: "a.picture[href]",
        priority: 60,
        getAttrs: (link) => ({ src: link.getAttribute("href"), alt: link.textContent }),
      },
    ],
    // Nothing fetches a picture from elsewhere: it shows as a link.
    toDOM: ({ attrs: { src, alt } }) =>
      STORED_IMAGE.test(src) || src.startsWith("data:image/")
        ? ["img", { src, alt }]
        : ["a", { class: "picture", href: isSafeLink(src) ? src : null }, alt || "Image"],
  },
  hard_break: {
    group: "inline",
    inline: true,
    selectable: false,
    linebreakReplacement: true,
    leafText: () => "\n",
    parseDOM: [{ tag: "br" }],
    toDOM: () => ["br"],
  },
};

const simple = (...tags: string[]) => ({
  parseDOM: tags.map((tag) => ({ tag })),
  toDOM: (): DOMOutputSpec => [tags[0] as string, 0],
});

export const schema = new Schema({
  nodes,
  marks: {
    // A stretch of a line that is a block of its own, such as a tracked sentence.
    run: { attrs: { id: {} }, inclusive: false, toDOM: () => ["span", 0] },
    link: {
      attrs: { href: {}, title: { default: null } },
      inclusive: false,
      parseDOM: [
        {
          tag: "a[href], a[data-href]",
          getAttrs(link) {
            const href = link.dataset.href ?? link.getAttribute("href") ?? "";
            return (
              !RUNS_CODE.test(href.replace(/[\0- ]/g, "")) && {
                href,
                title: link.title && link.title !== href ? link.title : null,
              }
            );
          },
        },
      ],
      // A link such as slack://… is kept, though no click follows it.
      toDOM: ({ attrs: { href, title } }) => [
        "a",
        { [isSafeLink(href) ? "href" : "data-href"]: href, title: title ?? href },
        0,
      ],
    },
    strong: simple("strong", "b"),
    em: simple("em", "i"),
    strike: simple("s", "del", "strike"),
    underline: simple("u"),
    sup: simple("sup"),
    sub: simple("sub"),
    // An item's key or a person's name. It is plain text when stored, and the server finds it again.
    key: {
      attrs: { href: { default: null }, title: { default: null } },
      inclusive: false,
      parseDOM: [
        {
          tag: "a.key, span.key",
          priority: 60,
          getAttrs: (key) => ({
            href: /^\/items\/\d+\/$/.exec(key.getAttribute("href") ?? "")?.[0] ?? null,
            title: key.title,
          }),
        },
      ],
      toDOM: ({ attrs }) => [attrs.href ? "a" : "span", { class: "key", ...attrs }, 0],
    },
    code: { ...simple("code", "kbd", "tt"), code: true, inclusive: false },
  },
});

type NodeName =
  | "doc"
  | "line"
  | "code_block"
  | "divider"
  | "table"
  | "table_row"
  | "table_cell"
  | "table_header"
  | "group"
  | "withheld"
  | "image"
  | "hard_break";
type MarkName = "run" | "link" | "strong" | "em" | "strike" | "underline" | "sup" | "sub" | "key" | "code";
export const types = schema.nodes as Record<NodeName, (typeof schema.nodes)[string]>;
export const marks = schema.marks as Record<MarkName, (typeof schema.marks)[string]>;

// Not randomUUID, which a page that is served without TLS lacks.
export const newId = (): string =>
  [...crypto.getRandomValues(new Uint8Array(12))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
