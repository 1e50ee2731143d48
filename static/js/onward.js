// A finished job whose page holds only a message and one link goes on by itself, and takes the message along.
import { toast } from "./toasts.js";

function goOn() {
  const done = document.querySelector("[data-onward]");
  if (!done) return;
  sessionStorage.onward = done.querySelector(".notice").textContent.trim();
  location.replace(done.querySelector("a.primary").href);
}

if (sessionStorage.onward) toast(sessionStorage.onward);
sessionStorage.removeItem("onward");
goOn();
document.addEventListener("htmx:afterSettle", goOn);

// A file that was made while its page was waiting is saved without another click.
document.addEventListener("htmx:load", ({ detail: { elt } }) => {
  if (elt !== document.body) elt.querySelector?.("[data-download]")?.click();
});
