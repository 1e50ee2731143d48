// Keeps the page in step with its space, without touching anything that is being typed.
import { on } from "./dom.js";

const POLL_MS = 4000;
const IN_USE = ".is-editing, [data-dirty]";
let latest = 0;

const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;
const callbacks = {
  beforeNodeMorphed: (node) => !(isElement(node) && node.matches(`${IN_USE}, [data-select], [data-keep]`)),
  beforeNodeRemoved: (node) => !(isElement(node) && (node.matches(IN_USE) || node.querySelector(IN_USE))),
  beforeAttributeUpdated: (name) => name !== "open",
};

async function refresh() {
  const page = document.getElementById("page");
  if (!page?.dataset.versionUrl) return;
  const turn = ++latest;
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("page");
  if (turn !== latest || !response.ok || response.redirected || !fresh) return;
  Idiomorph.morph(page, fresh, { callbacks });
  htmx.process(page);
  document.dispatchEvent(new Event("refreshed"));
}

async function poll() {
  const { versionUrl, version, polls } = document.getElementById("page")?.dataset ?? {};
  if (!versionUrl || polls === "no" || document.hidden) return;
  const response = await fetch(`${versionUrl}?seen=${version}`, { headers: { "HX-Request": "true" } });
  if (response.status === 200) await refresh();
}

// Being offline is reported when the person next saves, which is when it matters.
const quietly = (task) => () => task().catch(() => {});
setInterval(quietly(poll), POLL_MS);
document.addEventListener("changed", quietly(refresh));
// A refresh that began before a swap would put the old row back.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.shouldSwap && detail.requestConfig.verb === "post") latest++;
});

on("input", "#page .slot, #page form", (event, element) => element.setAttribute("data-dirty", ""));

// Once it has been taken, such a form holds nothing that a refresh could lose.
document.addEventListener("htmx:afterRequest", ({ detail: { elt, successful } }) => {
  if (!successful || !elt.matches("form[data-sent-once]")) return;
  elt.reset();
  elt.removeAttribute("data-dirty");
});
