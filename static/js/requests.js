// What every htmx request has in common. A failed one changes nothing on the page.
import { csrfToken } from "./dom.js";
import { toast } from "./toasts.js";

// From the cookie each time: logging in again in another tab changes the token.
document.addEventListener("htmx:configRequest", (event) => {
  event.detail.headers["X-CSRFToken"] = csrfToken();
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

document.addEventListener("changed", ({ detail: { message, undo, stays } }) => {
  const undoIt = undo && (() => htmx.ajax("POST", undo.url, { swap: "none", values: undo.values }));
  if (message) toast(message, { undo: undoIt, stays });
});
