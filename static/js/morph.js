// Brings part of the page up to date, without touching what is being typed or moving what is being read.
const IN_USE = ".is-editing, [data-dirty]";

const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;
const callbacks = {
  beforeNodeMorphed: (node) => !(isElement(node) && node.matches(`${IN_USE}, [data-select], [data-keep]`)),
  beforeNodeRemoved: (node) => !(isElement(node) && (node.matches(IN_USE) || node.querySelector(IN_USE))),
  // The page has placed the margin's cards itself.
  beforeAttributeUpdated: (name, node) => name !== "open" && !(name === "style" && node.closest("#margin-cards")),
};

const topOf = (element) => element.getBoundingClientRect().top;

// What should stay put, best first. Browsers that anchor the scroll by themselves do not prefer the editor.
function anchorsIn(root, scroller) {
  const isInView = (element) => element.getBoundingClientRect().bottom > 0 && topOf(element) < innerHeight;
  const typedIn = root.querySelectorAll(":is(input, textarea, select):focus");
  const read = scroller.scrollTop ? root.querySelectorAll(":is(main, .drawer) :is(.item, .row, form, h2, h3, p, tr)") : [];
  const steady = [...typedIn, ...read].filter((element) => !element.closest(".drawer-head, #readiness, .ProseMirror") && isInView(element));
  return steady.slice(0, 20).map((element) => ({ element, top: topOf(element) }));
}

export function morph(root, fresh, { scroller = document.scrollingElement, ...options } = {}) {
  const anchors = anchorsIn(root, scroller);
  Idiomorph.morph(root, fresh, { callbacks, ...options });
  htmx.process(root);
  const anchor = anchors.find(({ element }) => element.offsetParent);
  if (anchor) scroller.scrollBy(0, topOf(anchor.element) - anchor.top);
}
