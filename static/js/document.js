// What a document's page does with or without the editor: the margin, the outline, links to blocks, the popover.
import { on } from "./dom.js";

const GAP = 12;
const POINTED_AT_MS = 2000;
const NOTES = { stale: "Something that it relies on has changed", guess: "A guess, until someone confirms it" };
const MARKS = { changed: "Changed since sign-off", inserted: "New", removed: "Removed since sign-off" };
const page = document.getElementById("document");
const text = document.getElementById("document-text");
const popover = document.getElementById("fields-popover");
const note = Object.assign(document.createElement("div"), { className: "block-note", hidden: true });
const isNarrow = matchMedia("(max-width: 52rem)");
document.body.append(note);

export const blockNamed = (id) => text.querySelector(`[data-block-id="${CSS.escape(id)}"]`);
const blocksOf = (card) => card.dataset.at.split(" ").map(blockNamed).filter(Boolean);

// Each card stands beside its block, or as close below as the cards above it allow.
export function arrangeMargin() {
  const holder = document.getElementById("margin-cards");
  const origin = holder.getBoundingClientRect().top;
  const cards = [...holder.querySelectorAll(":scope > [data-at]")].map((card) => {
    const block = blockNamed(card.dataset.at.split(" ")[0]);
    return { card, height: card.offsetHeight, top: block ? block.getBoundingClientRect().top - origin : 0 };
  });
  let bottom = 0;
  for (const { card, height, top } of cards.filter(({ height }) => height).sort((a, b) => a.top - b.top)) {
    const at = Math.max(top, bottom);
    Object.assign(card.style, isNarrow.matches ? { position: "", top: "" } : { position: "absolute", top: `${at}px`, width: "100%" });
    bottom = at + height + GAP;
    resizes.observe(card);
  }
  holder.style.minHeight = isNarrow.matches ? "" : `${bottom}px`;
}

const resizes = new ResizeObserver(() => requestAnimationFrame(arrangeMargin));
resizes.observe(text);
for (const type of ["refreshed", "editor-ready"]) document.addEventListener(type, arrangeMargin);

function pointAt(blocks) {
  for (const block of text.querySelectorAll(".is-pointed-at")) block.classList.remove("is-pointed-at");
  for (const block of blocks) block.classList.add("is-pointed-at");
}

for (const type of ["mouseover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    const card = target.closest?.(".margin-card.offer");
    if (card || type === "mouseover") pointAt(card ? blocksOf(card) : []);
  });
}

// "#block-ID" names a block, and "#item-ID" the one that shows an item.
export function blockInAddress() {
  const [, sort, id] = location.hash.match(/^#(block|item)-([\w-]+)$/) ?? [];
  return sort === "item" ? text.querySelector(`[data-items~="${id}"]`) : sort && blockNamed(id);
}

function goToAddress() {
  const block = blockInAddress();
  if (!block) return;
  block.scrollIntoView({ block: block.matches(".heading") ? "start" : "center" });
  if (block.matches(".heading, .is-empty")) return;
  pointAt([block]);
  setTimeout(pointAt, POINTED_AT_MS, []);
}

addEventListener("hashchange", goToAddress);
document.addEventListener("editor-ready", goToAddress);
on("click", ".document-outline a", (event, link) => link.hash === location.hash && goToAddress());
goToAddress();

function markOutline() {
  const links = [...page.querySelectorAll(".document-outline a")];
  const isAbove = (link) => blockNamed(link.hash.slice("#block-".length))?.getBoundingClientRect().top < Math.min(innerHeight / 3, 160 + scrollY);
  // Halving, as a long document has hundreds of headings.
  let [low, high] = [0, links.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (isAbove(links[middle])) low = middle;
    else high = middle - 1;
  }
  page.querySelector(".document-outline [aria-current]")?.removeAttribute("aria-current");
  links[low]?.setAttribute("aria-current", "location");
}

addEventListener("scrollend", markOutline);
addEventListener("scroll", () => document.body.classList.toggle("is-scrolled", scrollY > innerHeight / 3), { passive: true });
document.addEventListener("refreshed", markOutline);
markOutline();

// Who wrote a block, and why it is marked.
export function describe(block) {
  const { by, note: sort, mark, classification } = block?.dataset ?? {};
  const level = classification && `${classification[0].toUpperCase()}${classification.slice(1)}`;
  const words = [NOTES[sort], MARKS[mark], level, by && `By ${by}`].filter(Boolean).join(" · ");
  note.hidden = !words;
  if (!words) return "";
  note.textContent = words;
  Object.assign(note.style, { left: `${text.getBoundingClientRect().right}px`, top: `${block.getBoundingClientRect().top}px` });
  return words;
}

for (const type of ["mouseover", "focusin"]) text.addEventListener(type, ({ target }) => describe(target.closest("[data-block-id]")));
for (const type of ["mouseleave", "keydown"]) text.addEventListener(type, () => describe(null));
addEventListener("scroll", () => describe(null), { passive: true });

export async function openFields(block) {
  const address = `${page.dataset.address}fields/?block=${block.dataset.blockId}`;
  await htmx.ajax("GET", address, { source: popover, target: popover, swap: "innerHTML" });
  const { top, bottom, left } = block.getBoundingClientRect();
  popover.showPopover();
  const isBelow = innerHeight - bottom > top;
  Object.assign(popover.style, {
    left: `${Math.max(8, Math.min(left, innerWidth - popover.offsetWidth - 8))}px`,
    top: isBelow ? `${bottom + 6}px` : "auto",
    bottom: isBelow ? "auto" : `${innerHeight - top + 6}px`,
    maxHeight: `${(isBelow ? innerHeight - bottom : top) - 14}px`,
  });
  popover.querySelector("button")?.focus();
}

on("click", "a.gutter-key", (event, key) => {
  event.preventDefault();
  openFields(key.closest("[data-block-id]"));
});

const closeFields = () => popover.matches(":popover-open") && popover.hidePopover();
document.addEventListener("changed", closeFields);
on("click", "#fields-popover :is([data-details], [data-cancel])", closeFields);
