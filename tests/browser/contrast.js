// Most of axe's time goes into contrast, which it works out anew for each of a page's hundreds of like texts.
// After this, a text passes at once if one with the same look has. Any other goes through axe's own check.
(passedBefore) => {
  const OF_TEXT = ["webkitTextFillColor", "color", "fontSize", "fontWeight", "textShadow"];
  const OF_LAYER = {
    backgroundColor: "rgba(0, 0, 0, 0)",
    backgroundImage: "none",
    opacity: "1",
    mixBlendMode: "normal",
    position: "static",
    transform: "none",
  };

  function layersUnder(element) {
    if (!element) return "";
    const style = getComputedStyle(element);
    const paints = Object.keys(OF_LAYER).filter((name) => style[name] !== OF_LAYER[name]);
    const own = paints.length ? `${element.className} ${paints.map((name) => style[name])};` : "";
    return own + layersUnder(element.parentElement);
  }

  function lookOf(element) {
    const style = getComputedStyle(element);
    const text = OF_TEXT.map((name) => style[name]);
    return `${element.tagName} ${element.className} ${text} on ${layersUnder(element)}`;
  }

  const passed = (window.passedLooks = new Set(passedBefore));
  const hasText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  const rule = axe.utils.getRule("color-contrast");
  const check = axe._audit.checks["color-contrast"];
  const { matches } = rule;
  const { evaluate } = check;

  rule.matches = (element, ...rest) =>
    !(hasText(element) && passed.has(lookOf(element))) && matches.call(rule, element, ...rest);
  check.evaluate = function (element, ...rest) {
    const look = lookOf(element);
    if (passed.has(look)) return true;
    const result = evaluate.call(this, element, ...rest);
    // axe lets hidden text pass unmeasured.
    if (result === true && axe.commons.dom.isVisibleOnScreen(element)) passed.add(look);
    return result;
  };
}
