// The search picker that makes links.
import { on } from "./dom.js";

const markEdited = (picker) => picker.dispatchEvent(new Event("input", { bubbles: true }));

function close(picker) {
  picker.querySelector("input[type=search]").focus();
  picker.querySelector(".picker-results").replaceChildren();
}

// Safari does not focus a clicked button, which would hide the results before the click lands.
on("mousedown", ".picker-results", (event) => event.preventDefault());

on("click", "[data-pick]", (event, option) => {
  const picker = option.closest(".picker");
  const search = picker.querySelector("input[type=search]");
  if (!picker.querySelector(`.picked input[value="${option.dataset.pick}"]`)) {
    search.before(option.querySelector("template").content.cloneNode(true));
    markEdited(picker);
  }
  search.value = "";
  close(picker);
});

on("click", ".picked button", (event, button) => {
  const picker = button.closest(".picker");
  button.closest(".picked").remove();
  markEdited(picker);
  close(picker);
});

// In the capture phase, so that Esc closes the list before it would cancel the editor.
document.addEventListener(
  "keydown",
  (event) => {
    const picker = event.target.closest?.(".picker");
    if (!picker || event.ctrlKey || event.metaKey) return;
    const options = [...picker.querySelectorAll("[data-pick]")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && event.target.matches("input")) options[0]?.click();
    else if (step && options.length) options.at((options.indexOf(event.target) + step) % options.length).focus();
    else if (event.key === "Escape" && options.length) close(picker);
    else return;
    event.preventDefault();
  },
  true,
);
