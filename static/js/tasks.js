// Dragging a card on the board of tasks. A drop does what choosing that state in the card's menu does.
import { on } from "./dom.js";

let dragged = null;
// The menu to go back to once its card has moved to another column.
let chosenIn = "";

function highlight(column) {
  for (const each of document.querySelectorAll(".task-column")) each.classList.toggle("is-target", each === column);
}

on("dragstart", ".task-card[draggable]", (event, card) => {
  dragged = card.id;
  event.dataTransfer.effectAllowed = "move";
  event.dataTransfer.setData("text/plain", card.querySelector(".key").textContent);
});

on("dragover", ".task-column", (event, column) => {
  if (!dragged) return;
  event.preventDefault();
  highlight(column);
});

on("drop", ".task-column", (event, column) => {
  const card = dragged && document.getElementById(dragged);
  if (!card) return;
  event.preventDefault();
  const state = card.querySelector("select[name=state]");
  if (state.value === column.dataset.state) return;
  column.append(card);
  state.value = column.dataset.state;
  state.dispatchEvent(new Event("change", { bubbles: true }));
});

for (const type of ["drop", "dragend"]) {
  document.addEventListener(type, () => {
    dragged = null;
    highlight(null);
  });
}

on("change", ".task-controls select:focus", (event, select) => (chosenIn = select.id));

document.addEventListener("refreshed", () => {
  if (chosenIn && document.activeElement === document.body) document.getElementById(chosenIn)?.focus({ preventScroll: true });
  chosenIn = "";
});

// What was not saved must not look as if it were.
on("htmx:afterRequest", ".task-controls select", ({ detail }, select) => {
  if (detail.successful) return;
  for (const option of select.options) option.selected = option.defaultSelected;
  const card = select.closest(".task-card");
  if (card && select.name === "state") document.getElementById(`column-${select.value}`).append(card);
  document.dispatchEvent(new Event("outdated"));
});

// A link to a task may lead into the fold of later ones.
document.getElementById(location.hash.slice(1))?.closest("#later-tasks")?.setAttribute("open", "");
