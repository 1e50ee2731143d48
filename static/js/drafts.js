// Keeps what is typed until the server has taken it, and brings it back with its form.
import { on } from "./dom.js";
import { draftOf, fill, keyOf } from "./draft-fields.js";
import * as store from "./draft-store.js";
import { openDrawer } from "./drawer.js";
import { toast } from "./toasts.js";

const REFUSED = ".toast.bad, .errorlist, [aria-invalid=true], form .notice.bad";
const unsent = document.getElementById("unsent");
// The drafts that this page has written. When their form is merely drawn again, that needs no note.
const typedHere = new Set();
const reopening = new Set();
let offered = 0;
let hasWarned = false;

const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
const formFor = (key) => [...document.forms].find((form) => keyOf(form) === key);
const partsFor = (key) => [...document.querySelectorAll("[data-draft]")].filter((part) => part.dataset.draft === key);

function keep(form, options) {
  const key = keyOf(form);
  if (!key) return;
  const draft = draftOf(form, { earlier: store.read(key), ...options });
  typedHere.add(key);
  if (!draft) return forget(key);
  if (store.write(key, draft) || hasWarned) return;
  hasWarned = true;
  toast("This browser cannot keep a draft. Save before you leave the page.", { failed: true });
}

function forget(key) {
  store.drop(key);
  for (const part of partsFor(key)) part.remove();
}

function restore(form) {
  const key = keyOf(form);
  const draft = key && store.read(key);
  if (!draft) return;
  // The server has sent the text back itself, with an error or a clash.
  if (form.matches("[data-dirty]")) return keep(form, { isSent: true });
  const { filled, homeless } = fill(form, draft);
  for (const field of filled) field.closest("form")?.setAttribute("data-dirty", "");
  for (const part of partsFor(key)) part.remove();
  if (reopening.delete(key)) form.querySelector("[data-autofocus]")?.removeAttribute("data-autofocus");
  if (homeless.length) setAside(key, draft, homeless);
  const first = filled.find((field) => field.name in draft.texts) ?? filled[0];
  if (!first || typedHere.has(key)) return;
  const note = copyOf("draft-note");
  note.dataset.draft = key;
  (first.closest(".field") ?? first).before(note);
}

// Someone may have filled a blank meanwhile. What was typed in it becomes a draft of its own.
function setAside(key, draft, homeless) {
  const aside = `${key} ${draft.at}`;
  store.write(aside, { page: draft.page, title: draft.title, label: "", texts: Object.fromEntries(homeless) });
  for (const [name] of homeless) delete draft.texts[name];
  store.write(key, draft);
  offer(aside);
}

function restoreWithin(root) {
  for (const form of root.matches?.("form") ? [root] : (root.querySelectorAll?.("form") ?? [])) restore(form);
}

// For a draft whose form is closed or gone.
function offer(key) {
  const { label, texts, drawer } = store.read(key);
  const notice = copyOf("unsent-draft");
  notice.dataset.draft = key;
  notice.querySelector("strong").textContent = label ? `Unsent draft · ${label}` : "Unsent draft";
  notice.querySelector(".unsent-text").textContent = Object.values(texts).join("\n");
  notice.querySelector(".unsent-text").id = `unsent-${++offered}`;
  notice.querySelector("[data-copy]").dataset.copy = `#unsent-${offered}`;
  notice.querySelector("[data-open-draft]").hidden = !drawer;
  unsent.append(notice);
}

async function bringBack(key) {
  const { page, editor } = store.read(key) ?? {};
  if (page !== location.pathname || formFor(key) || partsFor(key).length) return;
  const holder = editor && document.getElementById(editor.holder);
  if (holder && !holder.matches(".is-editing")) {
    reopening.add(key);
    await htmx.ajax("GET", editor.url, { source: holder, target: holder, swap: editor.swap }).catch(() => {});
    reopening.delete(key);
  }
  if (!formFor(key) && store.read(key)) offer(key);
}

// Only a page of the same person that answers the form, and shows no error, proves that it arrived.
function settleSending() {
  const { key, from } = store.takeSending();
  const [{ type } = {}] = performance.getEntriesByType("navigation");
  const isAnswer = type === "navigate" && document.referrer && new URL(document.referrer).pathname === from;
  if (!isAnswer) return;
  if (document.querySelector(REFUSED)) typedHere.add(key);
  else store.drop(key);
}

function discard(key) {
  const form = formFor(key);
  forget(key);
  if (form?.matches(".editor")) return form.querySelector("[data-cancel]").click();
  form?.reset();
  for (const field of form?.elements ?? []) field.closest("[data-dirty]")?.removeAttribute("data-dirty");
}

function listen() {
  document.addEventListener("input", ({ target }) => {
    if (!target.matches("[type=search], [type=password]")) keep(target.form ?? target.closest("form"));
  });
  document.addEventListener("htmx:load", ({ detail: { elt } }) => elt !== document.body && restoreWithin(elt));
  // Before the swap, which may open the same editor again for the next item.
  document.addEventListener("htmx:beforeOnLoad", ({ detail: { elt, xhr, requestConfig } }) => {
    const isTaken = requestConfig.verb === "post" && xhr.status < 300 && elt.matches("form, [type=submit]");
    const key = isTaken && keyOf(elt.closest("form"));
    const isDone = ["HX-Trigger", "HX-Trigger-After-Swap", "HX-Redirect"].some((name) => xhr.getResponseHeader(name));
    if (key && (isDone || !/<form[^>]* data-dirty/.test(xhr.responseText))) forget(key);
  });
  document.addEventListener("submit", (event) => {
    if (event.defaultPrevented || !keyOf(event.target)) return;
    keep(event.target, { isSent: true });
    store.noteSending(keyOf(event.target));
  });
  addEventListener("pageshow", ({ persisted }) => persisted && store.takeSending());
  // It was sent or discarded in another tab.
  addEventListener("storage", ({ key: name, newValue }) => {
    const key = store.keyIn(name);
    if (!key || newValue !== null || typedHere.has(key) || !partsFor(key).length) return;
    formFor(key)?.removeAttribute("data-dirty");
    discard(key);
  });

  on("click", "[data-cancel], [data-audit-close]", (event, button) => button.form && forget(keyOf(button.form)));
  on("click", "[data-discard-draft]", (event, button) => discard(button.closest("[data-draft]").dataset.draft));
  on("click", "[data-open-draft]", (event, button) => {
    const notice = button.closest("[data-draft]");
    openDrawer(store.read(notice.dataset.draft).drawer);
  });
  on("submit", "form[action$='/logout/']", (event) => {
    const places = store.keys().map((key) => store.read(key).title);
    const question = `Logging out erases your unsent drafts from this browser:\n\n${[...new Set(places)].join("\n")}`;
    if (places.length && !confirm(question)) return event.preventDefault();
    store.keys().forEach(store.drop);
  });
}

async function start() {
  settleSending();
  listen();
  restoreWithin(document);
  for (const key of store.keys()) await bringBack(key);
}

// After htmx has set itself up.
if (store.owner) document.addEventListener("DOMContentLoaded", start);
else {
  // A login page or an error page means that the form did not arrive. Those of single sign-on pass it on.
  const { key } = store.takeSending();
  if (key && document.querySelector("[data-passes-form-on]")) store.noteSending(key);
}
