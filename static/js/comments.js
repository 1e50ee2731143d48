// Comments in a document's margin, for readers and the editor alike. Highlights leave the text's DOM alone.
import { arrangeMargin, blockNamed } from "./document.js";
import { on } from "./dom.js";
import { blockAround, locate, selected } from "./quotes.js";

const PAUSE_MS = 150;
const page = document.getElementById("document");
const text = document.getElementById("document-text");
const composer = document.getElementById("new-comment");
const form = composer.querySelector("form");
const isNarrow = matchMedia("(max-width: 52rem)");
const button = Object.assign(document.createElement("button"), {
  type: "button",
  className: "button compact comment-button",
  textContent: "Comment",
  hidden: true,
});
button.setAttribute("aria-keyshortcuts", "Control+Alt+M");
// By the id of its card, the range that each thread is about.
let ranges = new Map();
let activeId = "";
let timer;
// What was selected when the composer opened, to go back to.
let before = null;
// What the readers' button is for. A touch on it may end the selection first.
let offered = null;

const cards = () => [...document.querySelectorAll("#margin-cards > [data-block]")];

function paint() {
  for (const card of document.querySelectorAll(".thread-card")) card.classList.toggle("is-active", card.id === activeId);
  if (!CSS.highlights) return;
  const active = ranges.get(activeId);
  CSS.highlights.set("comment", new Highlight(...[...ranges.values()].filter((range) => range !== active)));
  CSS.highlights.set("active-comment", new Highlight(...(active ? [active] : [])));
}

function findQuotes() {
  let all;
  const blocks = () => (all ??= [...text.querySelectorAll("[data-block-id]")]);
  ranges = new Map();
  for (const card of cards().filter(({ hidden }) => !hidden)) {
    const { block: id, quote, start } = card.dataset;
    const block = id && blockNamed(id);
    const found = block && locate(block, quote, Number(start), blocks);
    if (found?.range) ranges.set(card.id, found.range);
    card.dataset.at = found ? found.block.dataset.blockId : id;
    card.classList.toggle("is-found", Boolean(found?.isExact && CSS.highlights));
  }
  paint();
  arrangeMargin();
}

function activate(id) {
  activeId = id;
  paint();
}

// Above the sheet that a phone shows the card in.
function reveal(card) {
  const block = card.dataset.at && blockNamed(card.dataset.at);
  if (!isNarrow.matches || !block) return card.scrollIntoView({ block: "nearest" });
  const { top } = (ranges.get(card.id) ?? block).getBoundingClientRect();
  if (top < innerHeight / 6 || top > innerHeight / 3) scrollBy(0, top - innerHeight / 4);
}

function showComposer(anchor) {
  form.elements.base.value = JSON.stringify(anchor);
  Object.assign(composer.dataset, anchor);
  composer.querySelector("blockquote").textContent = anchor.quote;
  composer.hidden = false;
  activeId = composer.id;
  findQuotes();
}

function compose(anchor) {
  if (!anchor) return;
  before = { element: document.activeElement, range: getSelection().rangeCount && getSelection().getRangeAt(0).cloneRange() };
  button.hidden = true;
  showComposer(anchor);
  form.elements.text.focus({ preventScroll: true });
  reveal(composer);
}

function closeComposer() {
  const hadFocus = composer.matches(":focus-within");
  form.reset();
  form.removeAttribute("data-dirty");
  composer.hidden = true;
  activeId = "";
  findQuotes();
  if (!hadFocus || !before?.range || !text.contains(before.element)) return;
  before.element.focus({ preventScroll: true });
  getSelection().collapse(before.range.endContainer, before.range.endOffset);
}

document.addEventListener("comment-on-selection", () => compose(selected()));
on("click", "#new-comment [data-cancel]", closeComposer);
on("keydown", "#new-comment", (event) => {
  if (event.key === "Escape" && !event.defaultPrevented && !form.elements.text.value.trim()) closeComposer();
});

document.addEventListener("htmx:afterRequest", ({ detail: { elt, successful } }) => {
  if (!successful || !elt.matches(".thread-card form")) return;
  if (elt === form) return closeComposer();
  // Only now may a refresh replace it.
  elt.reset();
  elt.removeAttribute("data-dirty");
  elt.closest("details").open = false;
  elt.closest(".thread-card").focus({ preventScroll: true });
});

// The editor has a button and the shortcut of its own.
function offerButton() {
  const selection = getSelection();
  const isInText = !selection.isCollapsed && text.contains(selection.anchorNode) && !text.querySelector(".ProseMirror");
  const anchor = isInText && selected();
  button.hidden = !anchor?.quote || Boolean(blockNamed(anchor.block).querySelector(".withheld"));
  if (button.hidden) return;
  offered = anchor;
  const { top, bottom, left } = selection.getRangeAt(0).getBoundingClientRect();
  // A touch screen shows its own menu above the selection.
  const y = matchMedia("(pointer: coarse)").matches ? bottom + 28 : top - button.offsetHeight - 6;
  const x = Math.max(8, Math.min(left, innerWidth - button.offsetWidth - 8));
  Object.assign(button.style, { left: `${x + scrollX}px`, top: `${y + scrollY}px` });
}

document.body.append(button);
button.addEventListener("mousedown", (event) => event.preventDefault());
button.addEventListener("click", () => compose(offered));

let offering;
document.addEventListener("selectionchange", () => {
  clearTimeout(offering);
  offering = setTimeout(offerButton, PAUSE_MS);
});

document.addEventListener("keydown", (event) => {
  if (text.querySelector(".ProseMirror")) return;
  if (event.code === "KeyM" && event.altKey && (event.ctrlKey || event.metaKey)) {
    const focused = blockAround(document.activeElement)?.dataset.blockId;
    compose(selected() ?? (focused && { block: focused, quote: "", start: 0 }));
  } else if (event.key === "Tab" && !event.shiftKey && !button.hidden && document.activeElement !== button) {
    button.focus({ preventScroll: true });
  } else return;
  event.preventDefault();
});

text.addEventListener("click", ({ clientX: x, clientY: y }) => {
  const isHit = ({ left, right, top, bottom }) => left <= x && x <= right && top <= y && y <= bottom;
  const hits = getSelection().isCollapsed ? [...ranges].filter(([, range]) => [...range.getClientRects()].some(isHit)) : [];
  // Clicking again goes to the next thread on the same words.
  const [id = ""] = hits[(hits.findIndex(([each]) => each === activeId) + 1) % hits.length] ?? [];
  activate(id);
  if (id && isNarrow.matches) reveal(document.getElementById(id));
});

on("focusin", "#margin-cards > .thread-card", (event, card) => activate(card.id));
on("click", "[data-close-thread]", (event, close) => {
  close.blur();
  activate("");
});

function goToThread() {
  const card = /^#thread-\d+$/.test(location.hash) && document.getElementById(`margin-${location.hash.slice(1)}`);
  if (!card) return;
  const list = document.getElementById("thread-list");
  list.open = list.contains(card) || (list.open && !isNarrow.matches);
  if (list.contains(card)) card.closest("details").open = true;
  activeId = card.id;
  findQuotes();
  if (card.dataset.at) blockNamed(card.dataset.at)?.scrollIntoView({ block: "center" });
  card.focus({ preventScroll: true });
  reveal(card);
}

addEventListener("hashchange", goToThread);
on("click", ".thread-link", (event, link) => link.hash === location.hash && goToThread());
on("click", "#thread-list > summary", () => activate(""));
// The list pushes the cards down as it opens.
page.addEventListener("toggle", arrangeMargin, true);

new MutationObserver(() => {
  clearTimeout(timer);
  if (ranges.size || cards().length) timer = setTimeout(findQuotes, PAUSE_MS);
}).observe(text, { childList: true, characterData: true, subtree: true });
document.addEventListener("refreshed", findQuotes);
document.addEventListener("editor-ready", () => (findQuotes(), goToThread()));

// An unsent comment has come back as a draft by now.
addEventListener("load", () => {
  if (form.elements.text.value && form.elements.base.value) showComposer(JSON.parse(form.elements.base.value));
});

findQuotes();
goToThread();
