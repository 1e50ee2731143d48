// Keeps the page in step with its space and with the people in it.
import { answered, on } from "./dom.js";
import { owner } from "./draft-store.js";
import { morph } from "./morph.js";
import { ownReport, showPeople, showTrouble } from "./presence.js";

const POLL_MS = document.querySelector("#document[data-mode=read]") ? 1200 : 3000;
// A refresh waits for this long a pause in the editor, whose keys it would hold up.
const TYPING_MS = 1000;
const PATIENCE_MS = 30_000;
const page = document.getElementById("page");
export const tab = Math.random().toString(36).slice(2, 14);
// What the last answer said. While both hold, the server answers 204.
let heard = {};
let latest = 0;
let isPolling = false;
let typedAt = 0;

// Someone else has logged in on this browser. The text that was typed here stays with its author.
function startOver() {
  for (const typed of document.querySelectorAll("[data-dirty]")) typed.removeAttribute("data-dirty");
  location.assign(location.pathname + location.search);
}

async function refresh() {
  if (!page?.dataset.versionUrl) return;
  const turn = ++latest;
  const address = new URL(location.href);
  // The editor keeps its own text up to date.
  if (document.querySelector(".ProseMirror")) address.searchParams.set("editing", "");
  const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS) });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("page");
  // A morph could take away a request's target, or bring the very row that its answer is about to add.
  await answered();
  if (turn !== latest || !response.ok || response.redirected || !fresh) return;
  if (fresh.dataset.owner !== owner) return startOver();
  morph(page, fresh);
  document.dispatchEvent(new Event("refreshed"));
}

function ask(query, options) {
  const address = `${page.dataset.versionUrl}?${new URLSearchParams({ tab, ...query })}`;
  return fetch(address, { headers: { "HX-Request": "true" }, ...options });
}

async function poll() {
  const follows = !document.hidden;
  const seen = follows ? page.dataset.version : (heard.version ?? "");
  const query = { seen, company: heard.company ?? "", ...ownReport() };
  const response = await ask(query, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
  showTrouble(response);
  if (!response?.ok) heard = {};
  if (response?.status !== 200) return;
  heard = await response.json();
  if (heard.owner !== owner) return startOver();
  showPeople(heard);
  if (!follows || heard.version === Number(page.dataset.version) || Date.now() - typedAt < TYPING_MS) return;
  await refresh();
  document.dispatchEvent(new Event("changed-elsewhere"));
}

const quietly = (task) => () => task().catch(() => {});
const leave = quietly(() => ask({ gone: 1 }, { keepalive: true }));
// A hidden tab counts as here only while it has an editor open.
const isAway = () => document.hidden && !ownReport().editing;

async function tick() {
  if (isPolling || isAway()) return;
  isPolling = true;
  await quietly(poll)();
  isPolling = false;
}

if (page?.dataset.versionUrl) {
  setInterval(tick, POLL_MS);
  addEventListener("pageshow", tick);
  addEventListener("online", tick);
  addEventListener("pagehide", leave);
  document.addEventListener("visibilitychange", () => (isAway() ? leave() : tick()));
}

for (const type of ["changed", "outdated"]) document.addEventListener(type, quietly(refresh));
// A refresh that began before a swap would put the old row back.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.shouldSwap && detail.requestConfig.verb === "post") latest++;
});

on("keydown", ".ProseMirror", () => (typedAt = Date.now()));
on("input", ":is(#page, #drawer) form", (event, element) => element.setAttribute("data-dirty", ""));

// Once it has been taken, such a form holds nothing that a refresh could lose.
document.addEventListener("htmx:afterRequest", ({ detail: { elt, successful } }) => {
  if (!successful || !elt.matches("form[data-sent-once]")) return;
  elt.reset();
  elt.removeAttribute("data-dirty");
});
