// The drawer with an item's links, history and comments.
import { on } from "./dom.js";

const drawer = document.getElementById("drawer");
let shown = "";

const load = () => htmx.ajax("GET", shown, { source: drawer, target: "#drawer-body", swap: "innerHTML" });

async function open(url) {
  shown = url;
  await load();
  if (!drawer.open) drawer.showModal();
}

on("click", "[data-details]", (event, trigger) => {
  event.preventDefault();
  open(trigger.dataset.details);
});

on("click", "#drawer", (event) => {
  if (event.target === drawer || event.target.closest("[data-close], a[href]")) drawer.close();
});

document.addEventListener("changed", async ({ target }) => {
  if (!drawer?.open) return;
  // Such a form shows nothing that a change outdates, and a reload would undo its ticks.
  const choice = drawer.querySelector("[data-closes-drawer]");
  if (choice) return choice === target && drawer.close();
  // The reload must not take a half-written comment with it, unless that is what was just sent.
  const comment = drawer.querySelector("#comment-text");
  const unsent = comment && comment.form !== target ? comment.value : "";
  await load();
  if (unsent) drawer.querySelector("#comment-text").value = unsent;
});

if (new URLSearchParams(location.search).has("details") && location.hash) {
  const trigger = document.getElementById(location.hash.slice(1))?.querySelector("[data-details]");
  if (trigger) open(trigger.dataset.details);
}
