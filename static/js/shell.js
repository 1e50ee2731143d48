import { on } from "./dom.js";
import { toast } from "./toasts.js";

on("click", "[data-theme-toggle]", () => {
  const root = document.documentElement;
  const current = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  localStorage.theme = root.dataset.theme = current === "dark" ? "light" : "dark";
});

on("click", "[data-copy]", async (event, button) => {
  const source = document.querySelector(button.dataset.copy);
  source.select?.();
  try {
    await navigator.clipboard.writeText(source.value ?? source.textContent.trim());
    toast("Copied.");
  } catch {
    toast("This browser would not copy. Select the text and copy it yourself.", { failed: true });
  }
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(event.target)) menu.open = false;
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
});

// On a phone the tabs scroll sideways. The browser would move the page along with them.
const { scrollX, scrollY } = window;
for (const tab of document.querySelectorAll(".tabs [aria-current]")) tab.scrollIntoView({ block: "nearest", inline: "center" });
if (window.scrollY !== scrollY) window.scrollTo(scrollX, scrollY);

// On a long form, the field that was refused may be far below the fold.
const refused = document.querySelector("main [aria-invalid=true]");
refused?.focus({ preventScroll: true });
refused?.scrollIntoView({ block: "center" });
