// Click to edit, Ctrl/Cmd+Enter to save, Esc to cancel.
import { answered, on } from "./dom.js";
import { toast } from "./toasts.js";

let isLeaving = false;

on("click", ".item[data-edit]", (event, item) => {
  const isOwnControl = event.target.closest("a, button, input, label, summary, .notice, .follow-up");
  if (isOwnControl || !getSelection().isCollapsed) return;
  const field = event.target.closest("[data-field]")?.dataset.field ?? "";
  htmx.ajax("GET", item.dataset.edit, { source: item, target: item, swap: "outerHTML", values: { focus: field } });
});

on("keydown", "form", (event, element) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    element.requestSubmit();
  } else if (event.key === "Escape" && element.matches(".editor") && !event.defaultPrevented) {
    element.querySelector("[data-cancel]").click();
  }
});

// While a save is under way, its answer is about to replace the editor. So cancelling waits for the answer, and
// then closes the editor that it opened for the next item. One that came back with an error stays.
document.addEventListener(
  "click",
  (event) => {
    const form = event.target.closest?.("[data-cancel]")?.form;
    if (!form?.matches(".editor.htmx-request")) return;
    event.stopPropagation();
    const { id } = form.closest(".is-editing");
    answered().then(() => document.querySelector(`[id="${id}"] .editor:not([data-dirty]) [data-cancel]`)?.click());
  },
  true,
);

// What was typed now would show, and then vanish with the editor.
on("beforeinput", ".editor.htmx-request", (event) => event.preventDefault());

on("click", "[data-cancel]", (event, button) => {
  const editor = button.closest(".is-editing");
  if (!editor.querySelector("[data-dirty]")) return;
  const typed = editor.cloneNode(true);
  const choices = [...editor.querySelectorAll("select")].map((select) => select.value);
  typed.querySelectorAll("select").forEach((select, index) => (select.value = choices[index]));
  toast("Your edit was not saved.", {
    undo: () => {
      document.getElementById(typed.id)?.replaceWith(typed);
      htmx.process(typed);
      typed.querySelector("form").dispatchEvent(new Event("input", { bubbles: true }));
    },
  });
});

// A button elsewhere on the page may open its form in a place where another is half written.
document.addEventListener("htmx:beforeRequest", (event) => {
  const { elt, target } = event.detail;
  const typed = target.matches(".adder, .follow-up") && target.querySelector("[data-dirty]");
  if (!typed || target.contains(elt)) return;
  event.preventDefault();
  typed.querySelector("input:not([type=hidden]), textarea")?.focus();
  toast("Add or close the one that you are writing first.");
});

document.addEventListener("htmx:load", ({ detail: { elt } }) => {
  const wanted = elt.matches?.("[data-autofocus]") ? elt : elt.querySelector?.("[data-autofocus]");
  if (!wanted || elt === document.body) return;
  wanted.closest(".is-editing")?.scrollIntoView({ block: "nearest" });
  wanted.focus();
  if (wanted.matches("textarea, input[type=text]")) wanted.setSelectionRange(wanted.value.length, wanted.value.length);
});

document.addEventListener("submit", (event) => (isLeaving = !event.defaultPrevented));
addEventListener("beforeunload", (event) => {
  if (!isLeaving && document.querySelector(".editor[data-dirty]")) event.preventDefault();
});
