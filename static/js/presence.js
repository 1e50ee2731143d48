// Shows who else is here, and on each item who is editing it.
const holder = document.getElementById("presence");
const names = new Intl.ListFormat("en");
const TROUBLES = { 401: "Logged out", 404: "No longer available" };
let editors = {};

export function ownReport() {
  const open = [...document.querySelectorAll(".item.is-editing")].map((item) => item.id.replace("item-", ""));
  const link = document.querySelector(".feature-header [aria-current]");
  const words = [...(link?.childNodes ?? [])].filter((node) => node.nodeType === Node.TEXT_NODE);
  return { editing: open.join(), place: words.map((node) => node.data).join("").trim().slice(0, 60) };
}

export function showPeople(answer) {
  editors = answer.editors;
  const callbacks = { beforeAttributeUpdated: (name) => name !== "open" };
  if (holder) Idiomorph.morph(holder, answer.people.trim(), { morphStyle: "innerHTML", callbacks });
  markItems();
}

// A page that has stopped following must not look as if nobody were doing anything.
export function showTrouble(response) {
  if (response?.ok || !holder) return;
  const words = TROUBLES[response?.status] ?? "Offline";
  if (holder.textContent === words) return;
  const chip = Object.assign(document.createElement("span"), { className: "chip warn", textContent: words });
  chip.title = "This page is not being kept up to date. What you type is kept in this browser.";
  chip.setAttribute("role", "status");
  holder.replaceChildren(chip);
  editors = {};
  markItems();
}

function markItems() {
  for (const badge of document.querySelectorAll(".edited-by")) {
    if (!(badge.parentElement.id.replace("item-", "") in editors)) badge.remove();
  }
  for (const [id, people] of Object.entries(editors)) {
    const item = document.querySelector(`.item#item-${id}`);
    if (!item) continue;
    const isShared = item.matches(".is-editing");
    const words = `${names.format(people)} ${people.length > 1 ? "are" : "is"} editing${isShared ? " this too" : ""}`;
    const badge = item.querySelector(":scope > .edited-by") ?? item.appendChild(document.createElement("span"));
    badge.className = `edited-by chip ${isShared ? "warn" : "info"}`;
    // Worth interrupting a screen reader for only when it is the item in hand.
    if (isShared) badge.setAttribute("role", "status");
    if (badge.textContent !== words) badge.textContent = words;
  }
}

document.addEventListener("refreshed", markItems);
document.addEventListener("htmx:load", markItems);
