// What every htmx request has in common. A failed one changes nothing on the page.
import { csrfToken } from "./dom.js";
import { toast } from "./toasts.js";

// From the cookie each time: logging in again in another tab changes the token.
document.addEventListener("htmx:configRequest", (event) => {
  event.detail.headers["X-CSRFToken"] = csrfToken();
});

// A form that is sent again after a lost answer has the same key, so the server adds nothing twice.
const unanswered = new WeakMap();

document.addEventListener("htmx:configRequest", ({ detail: { elt, verb, headers } }) => {
  if (verb !== "post") return;
  if (!unanswered.has(elt)) unanswered.set(elt, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  headers["Idempotency-Key"] = unanswered.get(elt);
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) unanswered.delete(detail.elt);
});

document.addEventListener("submit", ({ target: form }) => {
  const field = form.elements.csrfmiddlewaretoken;
  if (field && csrfToken()) field.value = csrfToken();
});

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const isRefusal = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  const fallback = xhr.status === 404 ? "That is no longer there." : "That did not work. Please try again.";
  toast(isRefusal ? xhr.responseText : fallback, { failed: true });
});

document.addEventListener("htmx:sendError", () => {
  toast("Disco cannot be reached. Your text is still here; try again in a moment.", { failed: true });
});

document.addEventListener("changed", ({ detail: { message, undo, stays, anchor } }) => {
  const undoIt = undo && (() => htmx.ajax("POST", undo.url, { swap: "none", values: undo.values }));
  if (message) toast(message, { undo: undoIt, stays });
  if (!anchor) return;
  // Cleared first, so that going to the same place twice counts as a change.
  history.replaceState(null, "", location.pathname + location.search);
  location.hash = anchor;
});
