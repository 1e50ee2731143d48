// Copy, paste and dropped files. What is pasted keeps its structure, and runs and fetches nothing.
import { toast } from "disco/toasts.js";
import { DOMParser, DOMSerializer, Fragment, type Node, Slice } from "prosemirror-model";
import { type EditorState, Plugin, Selection, type Transaction } from "prosemirror-state";
import { isInTable, selectedRect } from "prosemirror-tables";
import type { EditorView } from "prosemirror-view";
import { blocksIn, blocksOf, idsBetween } from "./blocks";
import { insertBlock } from "./commands";
import { patchChildren } from "./compare";
import { factsOf } from "./facts";
import { flattened, markdownAsHTML } from "./html";
import { blocksText } from "./markdown";
import { marks, newId, schema, types } from "./schema";
import { Refusal, send, settings } from "./server";
import type { Sync } from "./sync";

const LOOKS_LIKE_MARKDOWN = /^(?:#{1,6} |[-*+] |\d+[.)] |> |```|\|.*\|$)|\*\*\S.*\*\*|\[[^\]]+\]\(\S+\)/m;
// Marks the editor's own clipboard, and holds the classification of what is on it.
const OWN = /data-disco="(\w*)"/;
const parser = DOMParser.fromSchema(schema);

function mapNodes(content: Fragment, change: (node: Node) => Node): Fragment {
  return Fragment.fromArray(
    content.content.map((node) => change(node.isText ? node : node.copy(mapNodes(node.content, change)))),
  );
}

// Other programs get real lists. The data attributes tell this editor the rest.
class ListSerializer extends DOMSerializer {
  classification = "";

  override serializeFragment(content: Fragment, options = {}, target?: HTMLElement | DocumentFragment) {
    const holder = super.serializeFragment(content, options, target);
    const open: HTMLElement[] = [];
    for (const child of [...holder.children] as HTMLElement[]) {
      const depth = child.localName === "li" ? Math.min(Number(child.dataset.depth ?? 0), open.length) : -1;
      const tag = child.dataset.style === "number" ? "ol" : "ul";
      open.length = open[depth]?.localName === tag ? depth + 1 : Math.max(depth, 0);
      if (depth === open.length) {
        const list = child.ownerDocument.createElement(tag);
        if (depth) open[depth - 1]?.append(list);
        else child.before(list);
        open.push(list);
      }
      open[depth]?.append(child);
    }
    if (!target) holder.firstElementChild?.setAttribute("data-disco", this.classification);
    return holder;
  }
}

async function upload(file: Blob): Promise<string | null> {
  const body = new FormData();
  body.append("image", file, file instanceof File ? file.name : "picture");
  try {
    return /\((.*)\)/.exec(await (await send(settings.images, { method: "POST", body })).text())?.[1] ?? null;
  } catch (error) {
    toast(error instanceof Refusal ? error.message : "The picture could not be sent. Try again in a moment.", {
      failed: true,
    });
    return null;
  }
}

export async function insertPictures(view: EditorView, files: Iterable<File>): Promise<void> {
  for (const file of [...files]) {
    const src = await upload(file);
    if (!src) continue;
    const image = types.image.create({ src, alt: file.name.replace(/\.\w+$/, "") });
    const { tr } = view.state;
    if (isInTable(view.state)) tr.replaceSelectionWith(image);
    else {
      insertBlock(tr, types.line.create(null, image));
      insertBlock(tr, types.line.create());
    }
    view.dispatch(tr.scrollIntoView());
  }
}

// A picture that came inside pasted HTML is stored, and then gets its address.
async function storeEmbedded(view: EditorView): Promise<void> {
  const each = (visit: (src: string, pos: number) => void) =>
    view.state.doc.descendants((node, pos) => void (node.attrs.src?.startsWith("data:") && visit(node.attrs.src, pos)));
  const embedded = new Set<string>();
  each((src) => embedded.add(src));
  for (const data of embedded) {
    const bytes = Uint8Array.from(atob(data.slice(data.indexOf(",") + 1)), (character) => character.charCodeAt(0));
    const stored = await upload(new Blob([bytes]));
    const { tr } = view.state;
    each(
      (src, pos) =>
        src === data &&
        (stored
          ? tr.setNodeAttribute(tr.mapping.map(pos), "src", stored)
          : tr.delete(tr.mapping.map(pos), tr.mapping.map(pos + 1))),
    );
    view.dispatch(tr.setMeta("addToHistory", false));
  }
}

function textAsHTML(text: string, isForCells: boolean): string {
  const lines = text.replace(/\r\n?/g, "\n").replace(/\n$/, "").split("\n");
  const safe = (words: string) => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  if ((lines.length > 1 || isForCells) && lines.every((line) => /.\t/.test(line))) {
    return `<table>${lines
      .map(
        (line) =>
          `<tr>${line
            .split("\t")
            .map((cell) => `<td>${safe(cell)}</td>`)
            .join("")}</tr>`,
      )
      .join("")}</table>`;
  }
  return LOOKS_LIKE_MARKDOWN.test(text) ? markdownAsHTML(text) : lines.map((line) => `<p>${safe(line)}</p>`).join("");
}

// Cells go into cells, from the caret's on. The table grows if it must, and its rows keep their ids.
function pasteCells(tr: Transaction, state: EditorState, pasted: Node): void {
  const { top, left, tableStart } = selectedRect(state);
  const table = tr.doc.nodeAt(tableStart - 1) as Node;
  const width = Math.max(table.child(0).childCount, ...pasted.children.map((row) => left + row.childCount));
  const rows = Array.from({ length: Math.max(table.childCount, top + pasted.childCount) }, (_, at) => {
    const row = table.maybeChild(at);
    const cells = Array.from({ length: width }, (_, column) => {
      const cell = pasted.children[at - top]?.children[column - left] ?? row?.maybeChild(column);
      return (row?.firstChild?.type ?? types.table_cell).create(null, cell?.content);
    });
    return types.table_row.create(row?.attrs ?? { id: newId() }, cells);
  });
  patchChildren(tr, tableStart, table, rows);
}

function paste(view: EditorView, html: string, text: string): void {
  const { state } = view;
  const tr = state.tr.deleteSelection();
  const present = new Set(blocksOf(tr.doc).map(({ id }) => id));
  // What was cut moves, with its key. A copy is a new passage.
  const content = mapNodes(parser.parse(flattened(html)).content, (node) =>
    present.has(node.attrs.id) ? node.type.create({ ...node.attrs, id: null }, node.content) : node,
  );
  const { $from } = tr.selection;
  const [first, last] = [content.firstChild as Node, content.lastChild as Node];
  const isEmptyLine = $from.parent.type === types.line && !$from.parent.content.size;
  const isPlain = (node: Node) => node.type === types.line && node.attrs.style === "paragraph" && !node.attrs.id;
  const inGroup = $from.depth > 1;
  const blocks = inGroup
    ? Fragment.fromArray(content.content.flatMap((node) => (node.type === types.group ? node.children : [node])))
    : content;
  if (content.childCount === 1 && first.type === types.line && (!isEmptyLine || isPlain(first))) {
    // HTML loses the space at either end of a few copied words.
    const [, before, after] = /^( *).*?( *)$/s.exec(text) ?? [];
    const space = (found?: string) => Fragment.from(found ? schema.text(" ") : null);
    tr.replaceSelection(new Slice(space(before).append(first.content).append(space(after)), 0, 0));
  } else if (isInTable(state) && content.childCount === 1 && first.type === types.table) {
    pasteCells(tr, state, first);
  } else if (isInTable(state)) {
    const lines: Node[] = [];
    content.descendants(
      (node) =>
        void (node.isTextblock && lines.push(...(lines.length ? [types.hard_break.create()] : []), ...node.children)),
    );
    tr.replaceSelection(new Slice(Fragment.fromArray(lines), 0, 0));
  } else if (isEmptyLine) {
    tr.replaceWith($from.before(), $from.after(), blocks);
    tr.setSelection(Selection.near(tr.doc.resolve($from.before() + blocks.size), -1));
  } else if ($from.parent.isTextblock && $from.parentOffset === $from.parent.content.size && !isPlain(first)) {
    tr.insert($from.after(), blocks).setSelection(Selection.near(tr.doc.resolve($from.after() + blocks.size), -1));
  } else if ($from.parent.isTextblock && !$from.parentOffset) tr.insert($from.before(), blocks);
  else tr.replaceSelection(new Slice(blocks, Number(isPlain(first)), Number(isPlain(last))));
  view.dispatch(tr.scrollIntoView().setMeta("uiEvent", "paste"));
}

function keepingClassification(sync: Sync, view: EditorView, level: string | undefined, change: () => void): void {
  const before = new Map(level ? blocksOf(view.state.doc).map(({ id, text }) => [id, text]) : []);
  change();
  if (level !== "sensitive" && level !== "regulated") return;
  for (const { id, text } of blocksOf(view.state.doc)) if (before.get(id) !== text) sync.classifications.set(id, level);
}

export function clipboard(sync: Sync): Plugin {
  const serializer = new ListSerializer(DOMSerializer.nodesFromSchema(schema), DOMSerializer.marksFromSchema(schema));
  let isPlainPaste = false;
  return new Plugin({
    props: {
      clipboardSerializer: serializer,
      clipboardTextSerializer: ({ content }) =>
        content.childCount > 1 || content.firstChild?.type === types.table
          ? blocksText(content)
          : content.textBetween(0, content.size, "\n"),
      transformCopied(slice, { state: { doc, selection } }) {
        const levels = selection.ranges
          .flatMap(({ $from, $to }) => idsBetween(doc, $from.pos, $to.pos))
          .map((id) => factsOf(id).classification ?? sync.classifications.get(id));
        serializer.classification = levels.includes("regulated") ? "regulated" : (levels.find(Boolean) ?? "");
        return slice;
      },
      // For a drop, and so that the editor's own parser sees only what can fetch nothing.
      transformPastedHTML: (html) => flattened(html).innerHTML,
      handleDOMEvents: {
        keydown(_view, event) {
          isPlainPaste = event.shiftKey;
        },
        cut(view) {
          // All of a tracked line's words: its block goes too, so that pasting brings the item along.
          const { $from, $to, empty } = view.state.selection;
          const isWhole =
            !empty && $from.depth === 1 && !$from.parentOffset && $to.parentOffset === $to.parent.content.size;
          const id = isWhole && blocksIn($from.parent).find((block) => factsOf(block.id).key) && $from.parent.attrs.id;
          if (id)
            setTimeout(
              () =>
                view.state.selection.$from.parent.attrs.id === id &&
                view.dispatch(view.state.tr.setNodeAttribute(view.state.selection.$from.before(), "id", null)),
            );
        },
      },
      handlePaste(view, { clipboardData: data }) {
        const [html, text] = [data?.getData("text/html") ?? "", data?.getData("text/plain") ?? ""];
        const { selection, tr } = view.state;
        const level = OWN.exec(html)?.[1];
        // Office programs put a picture of the copied text beside the text itself.
        if (data?.files.length && !text) insertPictures(view, data.files);
        else if (selection.$from.parent.type === types.code_block)
          keepingClassification(sync, view, level, () => view.dispatch(tr.insertText(text.replace(/\r\n?/g, "\n"))));
        else if (/^https?:\/\/\S+$/.test(text) && !OWN.test(html)) {
          const link = marks.link.create({ href: text });
          view.dispatch(
            selection.empty
              ? tr.replaceSelectionWith(schema.text(text, [link]), false)
              : tr.addMark(selection.from, selection.to, link),
          );
        } else {
          // A code editor's HTML only colours the text.
          const isText = !html || isPlainPaste || data?.types.includes("vscode-editor-data");
          keepingClassification(sync, view, level, () =>
            paste(view, isText ? textAsHTML(text, isInTable(view.state)) : html, text),
          );
          storeEmbedded(view);
        }
        return true;
      },
      handleDrop(view, event) {
        const files = event.dataTransfer?.files;
        const at = view.posAtCoords({ left: event.clientX, top: event.clientY });
        if (!at) return false;
        if (!files?.length || view.dragging) {
          if (view.dragging && serializer.classification)
            for (const id of idsBetween(view.state.doc, at.pos, at.pos))
              sync.classifications.set(id, serializer.classification);
          setTimeout(storeEmbedded, 0, view);
          return false;
        }
        view.dispatch(view.state.tr.setSelection(Selection.near(view.state.doc.resolve(at.pos))));
        insertPictures(view, files);
        return true;
      },
    },
  });
}
