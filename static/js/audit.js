// Asks beside the page whether to log a correction. It takes the focus only when the person opens its form.
import { on } from "./dom.js";

const prompts = Object.assign(document.createElement("aside"), { className: "audit-prompts" });
prompts.setAttribute("aria-label", "Audit");
prompts.setAttribute("aria-live", "polite");
document.body.append(prompts);

const question = () => prompts.querySelector("[data-asks]");
const load = (url, target, swap) => htmx.ajax("GET", url, { source: prompts, target, swap });

// A modal dialog makes the rest of the page inert.
function bringWithinReach() {
  const host = document.querySelector("dialog[open]") ?? document.body;
  if (prompts.parentElement !== host) host.append(prompts);
}

function show(url) {
  bringWithinReach();
  question()?.remove();
  return load(url, prompts, "beforeend");
}

document.addEventListener("changed", ({ detail: { audit } }) => {
  if (audit) show(audit);
  // An undo, or an answer on the Audit page, may have settled it.
  else if (question()) load(question().dataset.asks, question(), "outerHTML");
});

on("click", "[data-audit-open]", (event, button) => {
  for (const form of prompts.querySelectorAll("form:not([data-dirty])")) form.remove();
  const [path] = button.dataset.auditOpen.split("?");
  const begun = prompts.querySelector(`[data-logs="${path}"]`);
  if (begun) focusIn(begun);
  else show(button.dataset.auditOpen);
});

function focusIn(form) {
  bringWithinReach();
  const hasCategory = form.querySelector("[name=category]:checked");
  const next = form.querySelector(hasCategory ? "[name=title]" : "[name=category]");
  (form.querySelector("[aria-invalid]:not(fieldset)") ?? next).focus();
}

on("htmx:load", "form.audit-prompt", (event, form) => focusIn(form));
on("input", "form.audit-prompt", (event, form) => form.setAttribute("data-dirty", ""));
on("click", "[data-audit-close]", (event, button) => button.closest(".audit-prompt").remove());
on("keydown", ".audit-prompt:not([data-dirty])", (event, prompt) => {
  if (event.key !== "Escape") return;
  event.preventDefault();
  prompt.remove();
});

document.addEventListener("close", bringWithinReach, true);
addEventListener("beforeunload", (event) => {
  if (prompts.querySelector("[data-dirty]")) event.preventDefault();
});
