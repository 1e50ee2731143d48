// Reordering a list, and acting on several items at once.
import { on } from "./dom.js";

on("click", "[data-move]", (event, button) => {
  const entry = button.closest(".entry");
  const list = entry.parentElement;
  if (button.dataset.move === "up") entry.previousElementSibling?.before(entry);
  else entry.nextElementSibling?.after(entry);
  (button.offsetParent ? button : entry.querySelector(".item")).focus();
  const order = [...list.children].map((child) => child.dataset.id);
  htmx.ajax("POST", list.dataset.reorder, { source: list, swap: "none", values: { item: order } });
});

function showSelection() {
  for (const box of document.querySelectorAll("[data-select]")) {
    box.closest(".item").classList.toggle("is-selected", box.checked);
  }
  return [...document.querySelectorAll("[data-select]:checked")].map((box) => box.closest(".item").dataset.seen);
}

function showBulkBar() {
  const bar = document.getElementById("bulk");
  const seen = showSelection();
  if (!seen.length) return bar?.replaceChildren();
  const url = document.getElementById("page").dataset.bulkUrl;
  htmx.ajax("POST", url, { source: bar, target: bar, swap: "innerHTML", values: { seen } });
}

function clearSelection() {
  for (const box of document.querySelectorAll("[data-select]:checked")) box.checked = false;
  showBulkBar();
}

on("change", "[data-select]", showBulkBar);
on("click", "[data-clear-selection]", clearSelection);
on("changed", ".bulk-bar", clearSelection);
document.addEventListener("refreshed", showSelection);
