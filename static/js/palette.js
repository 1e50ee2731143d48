// Ctrl/Cmd+K: a combobox over items, features, studies and pages. The focus stays in the box.
import { on } from "./dom.js";

const PAUSE_MS = 120;
const palette = document.getElementById("palette");
const box = palette?.querySelector("input");
const results = palette?.querySelector("[role=listbox]");
const status = palette?.querySelector("[role=status]");
let timer;
let request;
// The text that the list answers, and the search for it.
let asked = null;
let answered;

const options = () => [...results.querySelectorAll("[role=option]")];
const active = () => results.querySelector("[aria-selected=true]");

function activate(option) {
  active()?.removeAttribute("aria-selected");
  if (!option) return box.removeAttribute("aria-activedescendant");
  option.setAttribute("aria-selected", "true");
  box.setAttribute("aria-activedescendant", option.id);
}

function show(html, trouble) {
  results.innerHTML = html;
  const count = results.querySelectorAll("[role=group] [role=option]").length;
  results.hidden = !count;
  results.scrollTop = 0;
  box.setAttribute("aria-expanded", count > 0);
  activate(options()[0]);
  const none = "Nothing matches. Try fewer words, or a key such as FR-3.";
  status.textContent = trouble ?? (count ? `${count} result${count === 1 ? "" : "s"}` : none);
}

async function load(text) {
  request?.abort();
  const { signal } = (request = new AbortController());
  const query = new URLSearchParams({ q: text, in: palette.dataset.space });
  try {
    const response = await fetch(`${palette.dataset.url}?${query}`, { headers: { "HX-Request": "true" }, signal });
    if (response.ok) return show(await response.text());
    show("", response.status === 401 ? await response.text() : "The search failed. Press Enter to try again.");
  } catch {
    if (signal.aborted) return;
    show("", "Disco cannot be reached. Press Enter to try again.");
  }
  asked = null;
}

function search() {
  clearTimeout(timer);
  if (asked !== box.value) answered = load((asked = box.value));
  return answered;
}

function open() {
  if (!palette.open) palette.showModal();
  box.select();
  asked = null;
  search();
}

function move(step) {
  const all = options();
  const next = all.at((all.indexOf(active()) + step) % all.length);
  activate(next);
  // The first of a group brings its heading along.
  if (next?.previousElementSibling?.matches(".eyebrow")) next.previousElementSibling.scrollIntoView({ block: "nearest" });
  next?.scrollIntoView({ block: "nearest" });
}

// Enter may come before the answer to what was typed, and must not open what an earlier text found.
async function choose(inNewTab) {
  const text = box.value;
  await search();
  if (!palette.open || text !== box.value || !active()) return;
  if (inNewTab) window.open(active().href);
  else active().click();
}

if (palette) {
  if (/Mac|iPhone|iPad/.test(navigator.platform)) document.querySelector("[data-palette] kbd").textContent = "⌘ K";

  document.addEventListener("keydown", (event) => {
    const isCommand = event.ctrlKey || event.metaKey;
    const isShortcut = isCommand && !event.shiftKey && !event.altKey && event.key?.toLowerCase() === "k";
    const isSlash = event.key === "/" && !isCommand && !event.target.closest("input, textarea, select, [contenteditable]");
    if (event.defaultPrevented || (!isShortcut && !isSlash)) return;
    event.preventDefault();
    if (palette.open && isShortcut) palette.close();
    else open();
  });

  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, PAUSE_MS);
  });

  box.addEventListener("keydown", (event) => {
    // While Chinese or Japanese is being composed, these keys pick characters. Safari says so by the code alone.
    if (event.isComposing || event.keyCode === 229) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) move(step);
    else if (event.key === "Enter") choose(event.ctrlKey || event.metaKey);
    else return;
    event.preventDefault();
  });

  on("click", "[data-palette]", (event) => {
    event.preventDefault();
    open();
  });
  on("mousemove", "#palette [role=option]", (event, option) => activate(option));
  on("click", "#palette", ({ target }) => {
    if (target === palette || target.closest("[data-close], a")) palette.close();
  });
}
