// One person's unsent drafts in this browser's storage.
const KEPT_MS = 14 * 24 * 60 * 60 * 1000;
const ANYONES = "draft ";

// Undefined outside a login.
export const owner = document.getElementById("page")?.dataset.owner;
const prefix = `${ANYONES}${owner} `;
const unstored = new Map();

// Storage may be full, or switched off.
function attempt(task, otherwise) {
  try {
    return task();
  } catch {
    return otherwise;
  }
}

const parsed = (name) => attempt(() => JSON.parse(localStorage.getItem(name)), null);
const namesFrom = (start) => attempt(() => Object.keys(localStorage), []).filter((name) => name.startsWith(start));

export const keyIn = (name) => (name?.startsWith(prefix) ? name.slice(prefix.length) : null);
export const keys = () => namesFrom(prefix).map(keyIn);
export const read = (key) => unstored.get(key) ?? parsed(prefix + key);

export function drop(key) {
  unstored.delete(key);
  attempt(() => localStorage.removeItem(prefix + key));
}

// Says whether it will outlast the page.
export function write(key, draft) {
  unstored.set(key, { ...draft, at: Date.now() });
  return attempt(() => {
    localStorage.setItem(prefix + key, JSON.stringify(unstored.get(key)));
    return unstored.delete(key);
  }, false);
}

// A plain form's answer is another page, which has to learn what was being sent.
export const noteSending = (key) =>
  attempt(() => sessionStorage.setItem("sending", JSON.stringify({ key, from: location.pathname })));

export const takeSending = () =>
  attempt(() => {
    const sending = JSON.parse(sessionStorage.getItem("sending"));
    sessionStorage.removeItem("sending");
    return sending;
  }) ?? {};

for (const name of namesFrom(ANYONES)) {
  if (!(Date.now() - parsed(name)?.at < KEPT_MS)) localStorage.removeItem(name);
}
