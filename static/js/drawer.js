// The drawer with an item's links, history and comments.
import { on } from "./dom.js";
import { morph } from "./morph.js";

// Such a form shows nothing that a change outdates, and a reload would undo its ticks.
const CHOICE = "[data-closes-drawer]";
const drawer = document.getElementById("drawer");
const body = document.getElementById("drawer-body");
let loads = 0;

// Whatever is half written in it comes back as a draft.
function load() {
  loads++;
  return htmx.ajax("GET", drawer.dataset.url, { source: drawer, target: body, swap: "innerHTML" });
}

export async function openDrawer(url) {
  drawer.dataset.url = url;
  await load();
  if (!drawer.open) drawer.showModal();
}

on("click", "[data-details]", (event, trigger) => {
  event.preventDefault();
  openDrawer(trigger.dataset.details);
});

on("click", "#drawer", (event) => {
  if (event.target === drawer || event.target.closest("[data-close], a[href], .one-form [data-cancel]")) drawer.close();
});

document.addEventListener("changed", ({ target }) => {
  if (!drawer?.open) return;
  if (target.matches?.(CHOICE) || drawer.querySelector(`${CHOICE}.one-form`)) drawer.close();
  else if (!drawer.querySelector(CHOICE)) load();
});

document.addEventListener("changed-elsewhere", async () => {
  if (!drawer.open || drawer.querySelector(CHOICE)) return;
  const turn = ++loads;
  const response = await fetch(drawer.dataset.url, { headers: { "HX-Request": "true" } }).catch(() => null);
  const fresh = response?.ok && (await response.text());
  if (fresh && turn === loads) morph(body, fresh, { morphStyle: "innerHTML", scroller: drawer });
});

if (new URLSearchParams(location.search).has("details") && location.hash) {
  const trigger = document.getElementById(location.hash.slice(1))?.querySelector("[data-details]");
  const id = location.hash.match(/^#item-(\d+)$/)?.[1];
  if (trigger || id) openDrawer(trigger?.dataset.details ?? `/items/${id}/details/`);
}
