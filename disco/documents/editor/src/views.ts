// How each block is drawn. The elements and classes are those of the server's HTML, so one stylesheet serves both.
import type { Mark, Node } from "prosemirror-model";
import { Plugin, TextSelection } from "prosemirror-state";
import type { EditorProps, EditorView, NodeView, ViewMutationRecord } from "prosemirror-view";
import { diagramFor } from "./diagrams";
import { follow } from "./facts";
import { isListEntry, tagOf, types } from "./schema";

const LANGUAGES = [
  "",
  "mermaid",
  "bash",
  "css",
  "gherkin",
  "go",
  "html",
  "java",
  "javascript",
  "json",
  "python",
  "sql",
  "typescript",
  "yaml",
];
const DEEPEST_DRAWN = 6;

type GetPos = () => number | undefined;

function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className = ""): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), className ? { className } : {});
}

class BlockView implements NodeView {
  destroy: () => void;
  contentDOM?: HTMLElement;

  constructor(
    protected node: Node,
    readonly dom: HTMLElement,
  ) {
    this.destroy = follow(dom, node.attrs.id);
    if (!node.isLeaf) this.contentDOM = dom;
    const { style, depth, start } = node.attrs;
    if (dom.localName !== "tr")
      dom.dataset.depth = String(style === "heading" ? 0 : Math.min(depth ?? 0, DEEPEST_DRAWN));
    if (start) dom.style.counterSet = `n${dom.dataset.depth} ${start}`;
  }

  update(node: Node): boolean {
    if (!node.sameMarkup(this.node)) return false;
    this.node = node;
    return true;
  }

  ignoreMutation(mutation: ViewMutationRecord): boolean {
    if (mutation.type === "selection") return false;
    return (
      mutation.type === "attributes" || (mutation.target !== this.dom && !this.contentDOM?.contains(mutation.target))
    );
  }
}

class LineView extends BlockView {
  constructor(node: Node, view: EditorView, getPos: GetPos) {
    super(node, element(tagOf(node) as "p", `block ${node.attrs.style}`));
    const { style, depth } = node.attrs;
    if (style === "heading") this.dom.dataset.level = depth;
    // With no list around it, an entry says for itself what it is.
    if (isListEntry(node)) this.dom.setAttribute("aria-roledescription", `list entry, level ${depth + 1}`);
    if (style === "todo" || style === "done") {
      const tick = Object.assign(element("span", "tick"), {
        contentEditable: "false",
        role: "checkbox",
        ariaLabel: "Done",
        ariaChecked: String(style === "done"),
      });
      tick.addEventListener("mousedown", (event) => {
        event.preventDefault();
        view.dispatch(view.state.tr.setNodeAttribute(getPos() as number, "style", style === "todo" ? "done" : "todo"));
      });
      this.contentDOM = element("div");
      this.dom.append(tick, this.contentDOM);
    }
    this.update(node);
  }

  override update(node: Node): boolean {
    this.dom.classList.toggle("is-empty", !node.content.size);
    return super.update(node);
  }
}

class CodeView extends BlockView {
  private drawing = Object.assign(element("div", "drawing"), { contentEditable: "false" });
  private timer = 0;

  constructor(node: Node, view: EditorView, getPos: GetPos) {
    super(node, element("div", "block code"));
    const [pre, select] = [
      element("pre"),
      Object.assign(element("select"), { contentEditable: "false", ariaLabel: "Language", tabIndex: -1 }),
    ];
    for (const name of new Set([...LANGUAGES, node.attrs.language]))
      select.add(new Option(name || "plain text", name, false, name === node.attrs.language));
    select.addEventListener("change", () =>
      view.dispatch(view.state.tr.setNodeAttribute(getPos() as number, "language", select.value)),
    );
    this.drawing.addEventListener("mousedown", (event) => {
      event.preventDefault();
      view.dispatch(
        view.state.tr.setSelection(TextSelection.create(view.state.doc, (getPos() as number) + this.node.nodeSize - 1)),
      );
      view.focus();
    });
    this.contentDOM = pre.appendChild(Object.assign(element("code"), { spellcheck: false }));
    this.dom.append(pre, select, this.drawing);
    this.draw(0);
  }

  override update(node: Node): boolean {
    const hasChanged = node.textContent !== this.node.textContent;
    if (!super.update(node)) return false;
    if (hasChanged) this.draw(700);
    return true;
  }

  stopEvent = (event: Event): boolean => event.target instanceof HTMLSelectElement;

  private draw(delay: number): void {
    if (this.node.attrs.language !== "mermaid") return;
    clearTimeout(this.timer);
    this.timer = window.setTimeout(async () => {
      const source = this.node.textContent;
      const drawn = await diagramFor(source);
      if (source !== this.node.textContent) return;
      this.drawing.replaceChildren(drawn);
      this.dom.classList.toggle("has-diagram", drawn instanceof HTMLImageElement);
    }, delay);
  }
}

function tableView(node: Node): NodeView {
  const view = new BlockView(node, element("div", "block table-block"));
  view.contentDOM = view.dom.appendChild(element("table")).appendChild(element("tbody"));
  for (const side of ["column", "row"]) {
    const button = Object.assign(element("button"), {
      type: "button",
      contentEditable: "false",
      tabIndex: -1,
      title: `Add a ${side}`,
      ariaLabel: `Add a ${side}`,
    });
    button.dataset.extend = side;
    view.dom.append(button);
  }
  return Object.assign(view, { stopEvent: ({ target }: Event) => target instanceof HTMLButtonElement });
}

function dividerView(node: Node): NodeView {
  const view = new BlockView(node, element("div", "block divider"));
  view.dom.append(element("hr"));
  return view;
}

function runView(mark: Mark) {
  const dom = element("span", "run");
  return {
    dom,
    destroy: follow(dom, mark.attrs.id),
    ignoreMutation: ({ type }: ViewMutationRecord) => type === "attributes",
  };
}

export const drawing: EditorProps = {
  nodeViews: {
    line: (node, view, getPos) => new LineView(node, view, getPos),
    code_block: (node, view, getPos) => new CodeView(node, view, getPos),
    group: (node) => new BlockView(node, element("div", `block group ${isListEntry(node) ? node.attrs.style : ""}`)),
    table_row: (node) => new BlockView(node, element("tr")),
    table: tableView,
    divider: dividerView,
  },
  markViews: { run: runView },
};

// Gives the block with the caret the class "is-current".
export const currentBlock = new Plugin({
  view() {
    let current: Element | null = null;
    return {
      update(view) {
        const { $head } = view.state.selection;
        const depth =
          $head.parent.type === types.line || $head.parent.type === types.code_block
            ? $head.depth
            : Math.min($head.depth, 1);
        const element = depth ? (view.nodeDOM($head.before(depth)) as Element | null) : null;
        if (element === current) return;
        current?.classList.remove("is-current");
        element?.classList.add("is-current");
        current = element;
      },
    };
  },
});
