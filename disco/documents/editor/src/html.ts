// Turns any HTML into the flat HTML that the schema reads: the server's, and what other programs copy.
import MarkdownIt from "markdown-it";
import { DEEPEST, STORED_IMAGE } from "./schema";

const BLOCKS =
  "p,div,h1,h2,h3,h4,h5,h6,ul,ol,li,blockquote,pre,hr,table,section,article,aside,figure,figcaption,details,summary,dl,dt,dd,header,footer,main";
const UNSEEN =
  "script,style,meta,link,title,iframe,object,embed,template,noscript,svg,button,.tick,.gutter-key,img.diagram,.block.code summary";
const TICK_BOX = /^\s*(?:\[([ xX])\]|([☐☑☒]))\s+/;
const LOOKS: [RegExp, string][] = [
  [/font-weight:\s*(bold|[6-9]00)/, "strong"],
  [/font-style:\s*italic/, "em"],
  [/text-decoration[^;]*line-through/, "s"],
  [/vertical-align:\s*super/, "sup"],
  [/vertical-align:\s*sub/, "sub"],
  [/font-family:[^;]*(courier|consolas|mono)/, "code"],
];

const parser = new MarkdownIt({ breaks: true });
const cssOf = (element: Element): string => (element.getAttribute("data-css") ?? "").toLowerCase();

export const markdownAsHTML = (text: string): string => parser.render(text);

// A template's content runs nothing and fetches nothing. The page's policy would complain of styles and handlers.
export function inert(html: string): DocumentFragment {
  const template = document.createElement("template");
  template.innerHTML = html
    .replace(/<style[\s\S]*?<\/style>/gi, "")
    .replace(/<[a-z][^<>]*>/gi, (tag) => tag.replace(/\sstyle=/i, " data-css=").replace(/\son\w+=/gi, " data-unused="));
  return template.content;
}

export function flattened(html: string): HTMLElement {
  const source = inert(html);
  for (const element of source.querySelectorAll(UNSEEN)) element.remove();
  for (const element of source.querySelectorAll("[data-css]")) looksAsTags(element);
  for (const image of source.querySelectorAll("img")) keepFromLoading(image);
  const flat = source.ownerDocument.createElement("div");
  new Flattener(flat).walk(source, { depth: 0, isQuoted: false });
  return flat;
}

function looksAsTags(element: Element): void {
  const css = cssOf(element);
  // Google Docs wraps all that it copies in a <b> that is not bold.
  if (element.matches("b") && /font-weight:\s*(normal|400)/.test(css)) element.replaceWith(...element.childNodes);
  if (!element.matches("span") || element.closest("pre") || /mso-list/.test(css)) return;
  for (const [look, tag] of LOOKS) {
    if (!look.test(css) || (tag === "strong" && element.closest("h1,h2,h3,h4,h5,h6"))) continue;
    const wrapper = element.ownerDocument.createElement(tag);
    wrapper.append(...element.childNodes);
    element.append(wrapper);
  }
}

function keepFromLoading(image: HTMLImageElement): void {
  const src = (image.getAttribute("src") ?? "").replace(location.origin, "");
  if (STORED_IMAGE.test(src) || /^data:image\/(png|jpeg|gif|webp)/.test(src)) image.setAttribute("src", src);
  else if (!/^https?:/i.test(src)) image.replaceWith(image.alt ? `[${image.alt}]` : "");
  else {
    const link = Object.assign(image.ownerDocument.createElement("a"), {
      className: "picture",
      textContent: image.alt || "Image",
    });
    link.setAttribute("href", src);
    image.replaceWith(link);
  }
}

interface Context {
  depth: number;
  isQuoted: boolean;
  // The list entry that has yet to get its first line.
  entry?: { data: Record<string, string | undefined> | null };
}

class Flattener {
  constructor(private flat: HTMLElement) {}

  walk(parent: ParentNode, context: Context): void {
    let loose: ChildNode[] = [];
    for (const child of [...parent.childNodes]) {
      if (child instanceof HTMLElement && (child.matches(BLOCKS) || child.querySelector(BLOCKS))) {
        this.line(loose, context);
        loose = [];
        this.block(child, context);
      } else loose.push(child);
    }
    this.line(loose, context);
  }

  private add(tag: string, data: Record<string, string | undefined>): HTMLElement {
    const element = this.flat.appendChild(this.flat.ownerDocument.createElement(tag));
    for (const [name, value] of Object.entries(data)) if (value) element.dataset[name] = value;
    return element;
  }

  private line(nodes: ChildNode[], context: Context, data: Record<string, string | undefined> = {}): void {
    const hasContent = (node: ChildNode) =>
      (node instanceof Element || node instanceof Text) &&
      (node.textContent?.trim() || (node instanceof Element && (node.matches("img") || node.querySelector("img"))));
    if (!nodes.some(hasContent) && !data.blockId) return;
    const entry = data.style === "heading" ? null : context.entry?.data;
    if (context.entry) context.entry.data = null;
    const usual = { style: context.isQuoted ? "quote" : "paragraph", depth: String(Math.min(context.depth, DEEPEST)) };
    const line = this.add("p", { ...usual, ...entry, ...data });
    line.append(...nodes);
    const first = line.ownerDocument.createTreeWalker(line, NodeFilter.SHOW_TEXT).nextNode() as Text | null;
    const box = line.dataset.style === "bullet" && first && TICK_BOX.exec(first.data);
    if (box && first) {
      first.data = first.data.slice(box[0].length);
      line.dataset.style = box[1] === " " || box[2] === "☐" ? "todo" : "done";
    }
  }

  private block(element: HTMLElement, context: Context): void {
    const { dataset, localName: tag } = element;
    const own = dataset.style ? { depth: "0", ...dataset } : {};
    if (tag === "section" && dataset.blockId) new Flattener(this.add("section", { ...dataset })).walk(element, context);
    else if (dataset.style && !element.querySelector(BLOCKS))
      this.line([...element.childNodes], { depth: 0, isQuoted: false }, own);
    else if (/^h[1-6]$/.test(tag))
      this.line([...element.childNodes], context, { style: "heading", depth: dataset.level ?? tag[1] });
    else if (tag === "summary") this.line([...element.childNodes], context, { style: "heading", depth: "3" });
    else if (tag === "hr") this.add("hr", { ...dataset });
    else if (tag === "pre") this.code(element, context);
    else if (tag === "table") this.table(element as HTMLTableElement);
    else if (tag === "ul" || tag === "ol") this.walk(element, { depth: context.depth + 1, isQuoted: false });
    else if (tag === "li" || dataset.taskLocalId) this.entry(element, context);
    else if (/mso-list:\s*l\d/.test(cssOf(element))) this.wordEntry(element);
    else if (element.matches(".MsoTitle"))
      this.line([...element.childNodes], context, { style: "heading", depth: "1" });
    else this.walk(element, { ...context, isQuoted: context.isQuoted || tag === "blockquote" || tag === "aside" });
  }

  private entry(element: HTMLElement, context: Context): void {
    const list = element.parentElement;
    const depth = Math.max(Number(element.getAttribute("aria-level")) || context.depth, 1);
    const box = element.querySelector(
      ":scope > input[type=checkbox], :scope > :not(ul, ol) input[type=checkbox], :scope > .checkbox",
    );
    const isTask = box || element.matches("[role=checkbox], .todo, .done, [data-inline-task-id], [data-task-local-id]");
    const isDone =
      box?.matches("[checked], .checkbox-on") ||
      element.matches("[aria-checked=true], .done, .checked, [data-task-state=DONE]");
    if (element.matches("[role=checkbox]")) element.querySelector(":scope > img")?.remove();
    const style = isTask ? (isDone ? "done" : "todo") : list?.localName === "ol" ? "number" : "bullet";
    const start = list?.firstElementChild === element && (element.getAttribute("value") ?? list.getAttribute("start"));
    const data = {
      style,
      depth: String(depth - 1),
      start: style === "number" && start && start !== "1" ? start : undefined,
    };
    this.walk(element, { depth, isQuoted: false, entry: { data } });
  }

  // Word's lists are paragraphs with a level, and with their marker as text.
  private wordEntry(element: HTMLElement): void {
    const marker = [...element.querySelectorAll("span")].find((span) => /mso-list:\s*ignore/.test(cssOf(span)));
    const style = /^\s*\(?[\da-z.]+[.)]/i.test(marker?.textContent ?? "") ? "number" : "bullet";
    marker?.remove();
    const depth = String(Number(/level(\d+)/.exec(cssOf(element))?.[1] ?? 1) - 1);
    this.line([...element.childNodes], { depth: 0, isQuoted: false }, { style, depth });
  }

  private code(element: HTMLElement, { depth }: Context): void {
    const classes = `${element.className} ${element.firstElementChild?.className}`;
    const language = element.dataset.language ?? /language-(\S+)/.exec(classes)?.[1]?.toLowerCase();
    for (const lineBreak of element.querySelectorAll("br")) lineBreak.replaceWith("\n");
    this.add("pre", { depth: String(depth), ...element.dataset, language }).textContent = element.textContent.replace(
      /\n$/,
      "",
    );
  }

  // A merged cell's words go into each row that it spans, as Markdown has no merged cells.
  private table(source: HTMLTableElement): void {
    const table = this.add("table", {});
    const spanning: { left: number; cell: HTMLElement }[] = [];
    const isOwn = [...source.rows].some((row) => row.dataset.blockId);
    for (const row of source.rows) {
      const cells = [...row.cells];
      const made = table.appendChild(table.ownerDocument.createElement("tr"));
      Object.assign(made.dataset, row.dataset);
      const isHeader = isOwn ? cells[0]?.localName === "th" : row === source.rows[0] && source.rows.length > 1;
      for (let column = 0; cells.length || spanning[column]?.left; column++) {
        const above = spanning[column];
        if (above?.left) {
          above.left--;
          made.appendChild(table.ownerDocument.createElement("td")).append(...above.cell.cloneNode(true).childNodes);
          continue;
        }
        const next = cells.shift() as HTMLTableCellElement;
        const cell = made.appendChild(this.cell(next, isHeader ? "th" : "td"));
        spanning[column] = { left: next.rowSpan - 1, cell };
        for (let more = 1; more < Math.min(next.colSpan, 50); more++, column++)
          made.append(table.ownerDocument.createElement(cell.localName));
      }
    }
  }

  private cell(source: HTMLElement, tag: string): HTMLElement {
    const [lines, cell] = [source.ownerDocument.createElement("div"), source.ownerDocument.createElement(tag)];
    new Flattener(lines).walk(source, { depth: 0, isQuoted: false });
    for (const line of lines.querySelectorAll<HTMLElement>("p, pre, td, th")) {
      if (cell.hasChildNodes()) cell.append(source.ownerDocument.createElement("br"));
      cell.append(
        ["bullet", "number", "todo", "done"].includes(line.dataset.style ?? "") ? "• " : "",
        ...line.childNodes,
      );
    }
    return cell;
  }
}
