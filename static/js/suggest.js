// Completes paths and symbols from the spec's code. In a list, it completes the last entry.
import { on } from "./dom.js";

const FIELD = "[data-suggest-url] input[data-suggest]";
const PAUSE_MS = 100;
const list = Object.assign(document.createElement("ul"), { id: "suggestions", className: "suggestions" });
list.setAttribute("role", "listbox");
list.setAttribute("aria-label", "Found in the code");
// The field whose list is open, with what the list offers.
let shown = null;
let timer;
let turn = 0;

const lastEntry = (input) => input.value.split(",").at(-1).trimStart();
const pathFields = (input) => [...(input.form?.querySelectorAll('[data-suggest="path"]') ?? [])];

function close() {
  turn++;
  clearTimeout(timer);
  list.remove();
  shown?.input.setAttribute("aria-expanded", "false");
  shown?.input.removeAttribute("aria-activedescendant");
  shown = null;
}

async function ask(input) {
  const mine = ++turn;
  const near = pathFields(input).map((field) => field.value);
  const query = new URLSearchParams({ kind: input.dataset.suggest, q: lastEntry(input), near });
  const address = `${input.closest("[data-suggest-url]").dataset.suggestUrl}?${query}`;
  // Without suggestions it is still a field that takes any text.
  const answer = await fetch(address, { headers: { "HX-Request": "true" } }).then((r) => r.json()).catch(() => null);
  if (mine !== turn) return;
  const found = answer?.suggestions ?? [];
  const isComplete = found.length === 1 && found[0].value === lastEntry(input);
  close();
  if (found.length && !isComplete && document.activeElement === input) open(input, found);
}

function open(input, found) {
  shown = { input, found, active: -1 };
  list.replaceChildren(...found.map(option));
  list.classList.remove("flipped");
  input.after(list);
  list.classList.toggle("flipped", list.getBoundingClientRect().right > document.documentElement.clientWidth);
  input.setAttribute("aria-expanded", "true");
}

function option({ value, path, is_assumed }, index) {
  const item = Object.assign(document.createElement("li"), { id: `suggestion-${index}`, textContent: value });
  item.setAttribute("role", "option");
  const note = is_assumed ? `${path} (Assumed)` : path;
  if (note) item.append(" ", Object.assign(document.createElement("small"), { textContent: note }));
  return item;
}

function move(step) {
  const count = shown.found.length;
  shown.active = (Math.max(shown.active, step > 0 ? -1 : 0) + step + count) % count;
  [...list.children].forEach((item, index) => item.setAttribute("aria-selected", index === shown.active));
  shown.input.setAttribute("aria-activedescendant", list.children[shown.active].id);
  list.children[shown.active].scrollIntoView({ block: "nearest" });
}

function choose(index) {
  const { input, found } = shown;
  const { value, path } = found[index];
  input.value = input.value.slice(0, input.value.length - lastEntry(input).length) + value;
  const file = pathFields(input).find((field) => field.name === "path");
  if (path && file && !file.value.trim()) file.value = path;
  input.dispatchEvent(new Event("input", { bubbles: true }));
  close();
  if (value.endsWith("/")) ask(input);
}

on("focusin", FIELD, (event, input) => {
  input.autocomplete = "off";
  input.spellcheck = false;
  const roles = { role: "combobox", "aria-autocomplete": "list", "aria-expanded": "false", "aria-controls": list.id };
  for (const [name, value] of Object.entries(roles)) input.setAttribute(name, value);
});

on("input", FIELD, (event, input) => {
  // What is on offer was for the earlier text, so Enter must no longer take it.
  if (shown) shown.active = -1;
  list.querySelector('[aria-selected="true"]')?.removeAttribute("aria-selected");
  input.removeAttribute("aria-activedescendant");
  turn++;
  clearTimeout(timer);
  timer = setTimeout(() => ask(input), PAUSE_MS);
});

on("focusout", FIELD, close);
on("mousedown", ".suggestions", (event) => event.preventDefault());
on("click", "#suggestions li", (event, item) => choose([...list.children].indexOf(item)));

// In the capture phase, so that Esc closes the list before it would cancel the editor.
document.addEventListener(
  "keydown",
  (event) => {
    if (!event.target.matches?.(FIELD) || event.ctrlKey || event.metaKey || event.isComposing) return;
    const isOpen = shown?.input === event.target;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && isOpen) move(step);
    else if (step) ask(event.target);
    else if (isOpen && shown.active >= 0 && ["Enter", "Tab"].includes(event.key)) choose(shown.active);
    else if (isOpen && event.key === "Escape") close();
    else return;
    if (event.key !== "Tab") event.preventDefault();
  },
  true,
);
