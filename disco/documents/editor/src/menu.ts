// A list of choices beside the text. The focus stays where it is, so typing goes on and the selection stays.
export interface Choice {
  label: string;
  // Small print at the right, such as a shortcut.
  note?: string;
  // A heading for this choice and those after it.
  group?: string;
  run: () => unknown;
}

export interface Box {
  left: number;
  top: number;
  bottom: number;
}

const EDGE = 8;
const list = Object.assign(document.createElement("div"), {
  id: "editor-menu",
  className: "editor-menu",
  role: "listbox",
  tabIndex: 0,
});
let shown: { choices: Choice[]; active: number; owner: Element; isTyped: boolean; typed: string } | null = null;

// Puts a floating element below a box, or above it if there is more room there.
export function float(element: HTMLElement, box: Box, prefersAbove = false): void {
  document.body.append(element);
  const { offsetWidth: width, offsetHeight: height } = element;
  const bottom = visualViewport?.height ?? innerHeight;
  const isAbove = prefersAbove
    ? box.top - height > 110
    : box.bottom + height + EDGE > bottom && box.top > bottom - box.bottom;
  element.style.left = `${Math.max(EDGE, Math.min(box.left, innerWidth - width - EDGE))}px`;
  element.style.top = `${Math.max(EDGE, isAbove ? box.top - height - 6 : box.bottom + 6)}px`;
}

export const isMenuOpen = (): boolean => shown !== null;

export function closeMenu(): void {
  list.remove();
  for (const name of ["aria-controls", "aria-activedescendant"]) shown?.owner.removeAttribute(name);
  shown = null;
}

// With `isTyped`, keys other than the menu's own go into the text, and the caller narrows the choices.
export function openMenu(name: string, choices: Choice[], box: Box, isTyped = false): void {
  closeMenu();
  if (!choices.length) return;
  shown = { choices, active: 0, owner: document.activeElement ?? document.body, isTyped, typed: "" };
  list.ariaLabel = name;
  list.replaceChildren(
    ...choices.flatMap(({ label, note, group }, at) => {
      const option = Object.assign(document.createElement("div"), { id: `editor-choice-${at}`, role: "option" });
      option.append(
        Object.assign(document.createElement("span"), { textContent: label }),
        Object.assign(document.createElement("small"), { textContent: note ?? "" }),
      );
      option.addEventListener("mousemove", () => select(at));
      option.addEventListener("click", () => choose(at));
      const isNewGroup = group && group !== choices[at - 1]?.group;
      return isNewGroup
        ? [
            Object.assign(document.createElement("div"), {
              className: "eyebrow",
              ariaHidden: "true",
              textContent: group,
            }),
            option,
          ]
        : [option];
    }),
  );
  float(list, box);
  shown.owner.setAttribute("aria-controls", list.id);
  select(0);
  list.scrollTop = 0;
}

function select(at: number): void {
  if (!shown) return;
  const active = (at + shown.choices.length) % shown.choices.length;
  shown.active = active;
  list.querySelectorAll("[role=option]").forEach((option, other) => {
    option.ariaSelected = String(other === active);
    if (other === active) option.scrollIntoView({ block: "nearest" });
  });
  shown.owner.setAttribute("aria-activedescendant", `editor-choice-${active}`);
}

function choose(at: number): void {
  const choice = shown?.choices[at];
  closeMenu();
  choice?.run();
}

list.addEventListener("mousedown", (event) => event.preventDefault());
addEventListener("mousedown", ({ target }) => list.contains(target as Node) || closeMenu(), true);
addEventListener("wheel", ({ target }) => list.contains(target as Node) || closeMenu(), { passive: true });
addEventListener(
  "keydown",
  (event) => {
    if (!shown || event.isComposing) return;
    const { key } = event;
    if (key === "ArrowDown" || key === "ArrowUp") select(shown.active + (key === "ArrowDown" ? 1 : -1));
    else if (key === "Enter" || key === "Tab") choose(shown.active);
    else if (key === "Escape") closeMenu();
    else if (shown.isTyped || event.ctrlKey || event.metaKey) return;
    else if (key.length === 1) {
      const startsSo = (typed: string) =>
        shown?.choices.findIndex(({ label }) => label.toLowerCase().startsWith(typed)) ?? -1;
      shown.typed = startsSo(shown.typed + key.toLowerCase()) < 0 ? key.toLowerCase() : shown.typed + key.toLowerCase();
      if (startsSo(shown.typed) >= 0) select(startsSo(shown.typed));
    }
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);
