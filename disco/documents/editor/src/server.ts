// What the page says about its document, and requests to that document's addresses.
import { csrfToken } from "disco/dom.js";

const PATIENCE_MS = 60_000;
// A change on which the server fails this often is not sent for ever.
const MOST_FAILURES = 3;
let failures = 0;

interface Settings {
  mode: "edit" | "suggest";
  address: string;
  images: string;
  trackable: { name: string; label: string; hint: string }[];
  sections: { heading: string; hint: string; style: string }[];
}

export const settings: Settings = JSON.parse(document.getElementById("document-settings")?.dataset.settings ?? "");

// The server has said no, and would say so again. Any other failure is worth another try.
export class Refusal extends Error {}

export async function send(address: string, options: RequestInit): Promise<Response> {
  const headers = { "HX-Request": "true", "X-CSRFToken": csrfToken() };
  const response = await fetch(address, { headers, signal: AbortSignal.timeout(PATIENCE_MS), ...options });
  failures = response.status === 500 ? failures + 1 : options.method === "POST" ? 0 : failures;
  if (response.ok && !response.redirected) return response;
  if (response.status === 500 && failures >= MOST_FAILURES)
    throw new Refusal("Disco failed on this change. Undo it, or copy your text and reload.");
  const isWorded = response.headers.get("Content-Type")?.startsWith("text/plain");
  if (isWorded && [400, 403, 409].includes(response.status)) throw new Refusal(await response.text());
  if (response.status === 404) throw new Refusal("This document is no longer there, or no longer open to you.");
  if ([400, 413].includes(response.status))
    throw new Refusal("That is too much for one save. Undo, and add it in parts.");
  throw new TypeError(`The server answered ${response.status}.`);
}

export async function request<T>(
  route: string,
  values: Record<string, string> = {},
  method = "GET",
  options: RequestInit = {},
): Promise<T> {
  const query = new URLSearchParams(values);
  const address = `${settings.address}${route}/`;
  const response = await (method === "GET"
    ? send(`${address}?${query}`, options)
    : send(address, { method, body: query, ...options }));
  return response.json();
}
