// An import's preview. Corrections stay in the page's form, and are stored only with the import.
import { on } from "./dom.js";

const form = document.getElementById("import-confirm");
const menu = document.querySelector(".track-menu");
const keys = [...document.querySelectorAll("button.gutter-key")];
const asRead = new Map(keys.map((key) => [key, { text: key.textContent, label: key.ariaLabel }]));
const keyOfBlock = new Map(keys.map((key) => [key.closest("[data-block-id]").dataset.blockId, key]));
// By a block's position in the file: the section to track it as, or "" to leave it as text.
const chosen = JSON.parse(form.elements.tracking.value || "{}") ?? {};
let open = { keys: [], list: [] };

const sectionOf = (key) => chosen[key.dataset.position] ?? key.dataset.section;
const keysOf = (card) => card.dataset.at.split(" ").map((id) => keyOfBlock.get(id));
const optionFor = (section) => menu.querySelector(`[data-choose="${CSS.escape(section)}"]`);

function drawKey(key) {
  const section = chosen[key.dataset.position];
  const block = key.closest("[data-block-id]");
  const option = section && optionFor(section);
  const { text, label } = asRead.get(key);
  key.textContent = section === undefined ? text : option ? option.dataset.prefix : "";
  key.ariaLabel = section === undefined ? label : option ? `${option.textContent}: change how it is tracked` : "Track as…";
  key.classList.toggle("is-chosen", Boolean(option));
  block.toggleAttribute("data-kind", Boolean(sectionOf(key)));
  if (block.dataset.mark === "offered") delete block.dataset.mark;
}

function drawMargin() {
  for (const card of document.querySelectorAll(".margin-card.offer")) {
    card.hidden = keysOf(card).every((key) => key.dataset.position in chosen);
  }
  for (const line of document.querySelectorAll("[data-count]")) {
    const count = keys.filter((key) => sectionOf(key) === line.dataset.count).length;
    line.querySelector("b").textContent = count;
    line.hidden = !count;
  }
}

function choose(targets, section) {
  for (const key of targets) {
    if (section && section === key.dataset.section) delete chosen[key.dataset.position];
    else chosen[key.dataset.position] = section;
    drawKey(key);
  }
  form.elements.tracking.value = JSON.stringify(chosen);
  drawMargin();
}

function openMenu(button, targets, list = []) {
  open = { keys: targets, list };
  const whole = menu.querySelector("label");
  whole.hidden = list.length < 2;
  whole.control.checked = false;
  whole.lastElementChild.textContent = `All ${list.length} in this ${button.closest("tr") ? "table" : "list"}`;
  for (const option of menu.querySelectorAll("[data-choose]")) option.ariaPressed = option.dataset.choose === sectionOf(targets[0]);
  menu.showPopover();
  const { bottom, left } = button.getBoundingClientRect();
  menu.style.left = `${Math.max(8, Math.min(left, innerWidth - menu.offsetWidth - 8))}px`;
  menu.style.top = `${Math.max(8, Math.min(bottom + 4, innerHeight - menu.offsetHeight - 8))}px`;
  (menu.querySelector("[aria-pressed=true]") ?? optionFor("")).focus();
}

on("click", "button.gutter-key", (event, key) => {
  openMenu(key, [key], key.dataset.list ? keys.filter((each) => each.dataset.list === key.dataset.list) : []);
});
on("click", "[data-something-else]", (event, button) => openMenu(button, keysOf(button.closest(".offer"))));
on("click", ".offer [data-choose]", (event, button) => {
  const targets = keysOf(button.closest(".offer"));
  choose(targets.filter((key) => !(key.dataset.position in chosen)), button.dataset.choose);
  targets[0].focus({ preventScroll: true });
});
on("click", ".track-menu [data-choose]", (event, button) => {
  choose(menu.querySelector("input").checked ? open.list : open.keys, button.dataset.choose);
  menu.hidePopover();
  open.keys[0].focus({ preventScroll: true });
});

keys.filter((key) => key.dataset.position in chosen).forEach(drawKey);
drawMargin();

const questions = [...document.querySelectorAll(".import-question")];
let shown = -1;

on("click", "[data-next-question]", () => {
  const question = questions[(shown = (shown + 1) % questions.length)];
  question.scrollIntoView({ block: "center" });
  question.querySelector(":checked").focus({ preventScroll: true });
});
on("click", "[data-follow-file]", (event, button) => {
  const follows = button.ariaPressed !== "true";
  button.ariaPressed = follows;
  for (const question of questions) question.querySelectorAll("input")[Number(follows)].checked = true;
});
