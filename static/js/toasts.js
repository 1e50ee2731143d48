import { on } from "./dom.js";

const SHOWN_MS = 5000;
const toasts = document.getElementById("toasts");

export function toast(message, { failed = false, stays = failed, undo } = {}) {
  const element = document.getElementById("toast").content.firstElementChild.cloneNode(true);
  element.querySelector("span").textContent = message;
  element.classList.toggle("bad", failed);
  const undoButton = element.querySelector("[data-undo]");
  undoButton.hidden = !undo;
  undoButton.addEventListener("click", () => {
    element.remove();
    undo();
  });
  // A modal dialog makes the rest of the page inert, toasts included.
  (document.querySelector("dialog[open]") ?? document.body).append(toasts);
  toasts.replaceChildren(element);
  if (!stays) setTimeout(() => element.remove(), undo ? 2 * SHOWN_MS : SHOWN_MS);
}

on("click", "[data-dismiss]", (event, button) => button.closest(".toast").remove());
document.addEventListener("close", () => document.body.append(toasts), true);
for (const element of toasts.querySelectorAll(".toast:not(.bad, .warn)")) {
  setTimeout(() => element.remove(), SHOWN_MS);
}
