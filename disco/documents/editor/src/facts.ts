// What the server says about each block besides its words, such as its key. The stylesheet shows these as attributes.
// They are kept outside the document, so that undo and copy leave them alone and a keystroke costs nothing for them.
type Facts = Record<string, string | undefined>;

const NAMES = ["items", "key", "kind", "keyed", "by", "hint", "more", "classification", "note", "mark", "later"];
const facts = new Map<string, Facts>();
// Those of empty lines that were added on this page.
const hints = new Map<string, string>();
const elements = new Map<string, Set<HTMLElement>>();
let marks = new Map<string, string>();

export const factsOf = (id: string): Facts => facts.get(id) ?? {};

function show(element: HTMLElement, id: string): void {
  const all: Facts = { ...facts.get(id), hint: hints.get(id) ?? factsOf(id).hint, mark: marks.get(id) };
  for (const name of NAMES) {
    if (all[name]) element.setAttribute(`data-${name}`, all[name]);
    else element.removeAttribute(`data-${name}`);
  }
  // A row's key and release are drawn by its cells, which cannot read the row's attributes.
  if (element.localName !== "tr") return;
  element.style.setProperty("--key", JSON.stringify(all.key ?? ""));
  element.style.setProperty("--later", JSON.stringify(all.later ?? ""));
}

function refresh(id: string): void {
  for (const element of elements.get(id) ?? []) show(element, id);
}

// Keeps an element's attributes up to date until the function that it returns is called.
export function follow(element: HTMLElement, id: string | null): () => void {
  if (!id) return () => {};
  element.dataset.blockId = id;
  elements.set(id, (elements.get(id) ?? new Set()).add(element));
  show(element, id);
  return () => elements.get(id)?.delete(element);
}

export function setFacts(id: string, fresh: Facts): void {
  facts.set(id, fresh);
  refresh(id);
}

export function setHint(id: string, hint: string): void {
  hints.set(id, hint);
  refresh(id);
}

export function setMarks(fresh: Map<string, string>): void {
  const touched = [...marks.keys(), ...fresh.keys()].filter((id) => marks.get(id) !== fresh.get(id));
  marks = fresh;
  touched.forEach(refresh);
}
