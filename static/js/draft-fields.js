// Turns a form into a draft, and a draft back into the form.
const NEVER_KEPT = "[type=hidden], [type=password], [autocomplete=one-time-code], [type=file], [type=search], [readonly], button, fieldset";
// The revision that the text was based on comes back with it, so that saving it late still merges or clashes.
const BASES = "[name=base], [name$='-base'], [name=seen_mark]";

const isTick = (field) => field.type === "checkbox" || field.type === "radio";
const slotOf = (field) => (isTick(field) ? `${field.name}=${field.value}` : field.name);
const valueOf = (field) => (isTick(field) ? field.checked : field.value);
// Not its children: the one page's fields stand outside their form.
const fieldsOf = (form) => [...form.elements].filter((field) => field.name && !field.matches(NEVER_KEPT));
const basesOf = (form) => [...form.elements].filter((field) => field.matches(BASES));
const areaOf = (form) => fieldsOf(form).find((field) => field.matches("textarea"));
const pickersOf = (form) => [...form.querySelectorAll(".picker > input[type=search]")];
const picksAt = (search) => [...search.parentElement.querySelectorAll(".picked")];

function isChanged(field) {
  if (field.matches("select")) return field.selectedIndex !== Math.max([...field.options].findIndex((o) => o.defaultSelected), 0);
  return valueOf(field) !== (isTick(field) ? field.defaultChecked : field.defaultValue);
}

function addressOf(form) {
  const url = new URL(form.getAttribute("hx-post") ?? form.getAttribute("action") ?? "", location.href);
  url.searchParams.delete("focus");
  return url.pathname + url.search;
}

// Null for a form that holds no writing.
export function keyOf(form) {
  if (!form?.matches("form[hx-post], form[method=post]")) return null;
  if (form.matches(".editor")) return addressOf(form);
  const name = form.getAttribute("id") ?? areaOf(form)?.id;
  return areaOf(form) || name === "one-page" ? `${addressOf(form)} ${name}` : null;
}

// An editor is kept whole. Of another form, only what the person entered, as the rest may be newer next time.
export function draftOf(form, { earlier, isSent = false } = {}) {
  const isEditor = form.matches(".editor");
  const isOwn = (field) =>
    isChanged(field) || slotOf(field) in (earlier?.values ?? {}) || (isSent && field.matches("textarea"));
  const kept = fieldsOf(form).filter((field) => isEditor || isOwn(field));
  const written = kept.filter((field) => field.matches("textarea, [type=text]") && field.value.trim());
  const isEdit = form.closest(".item.is-editing");
  if (!written.length && !isEdit) return null;
  const isBaseOfKept = (base) => kept.some((field) => field.name.startsWith(base.name.replace(/base$|seen_mark/, "")));
  const label = form.getAttribute("aria-label") ?? written[0].labels[0]?.textContent ?? written[0].ariaLabel;
  const followUp = form.closest(".follow-up");
  return {
    page: location.pathname,
    title: document.title,
    label: [form.closest("#drawer")?.querySelector(".drawer-head .key")?.textContent, label?.trim()].filter(Boolean).join(": "),
    texts: Object.fromEntries(written.map((field) => [field.name, field.value])),
    values: Object.fromEntries(kept.map((field) => [slotOf(field), valueOf(field)])),
    bases: Object.fromEntries(basesOf(form).filter(isBaseOfKept).map((field) => [field.name, field.value])),
    picks: Object.fromEntries(pickersOf(form).map((at) => [at.id, picksAt(at).map((pick) => pick.outerHTML).join("")])),
    editor: isEditor && {
      url: addressOf(form),
      holder: (followUp ?? form.closest(".is-editing")).id,
      swap: followUp ? "innerHTML" : "outerHTML",
    },
    drawer: form.closest("#drawer")?.dataset.url,
  };
}

// Returns the fields that took a value, and the texts that the form no longer has a field for.
export function fill(form, draft) {
  const filled = fieldsOf(form).filter((field) => slotOf(field) in draft.values);
  for (const field of filled) {
    const value = draft.values[slotOf(field)];
    const isOffered = !field.matches("select") || [...field.options].some((option) => option.value === value);
    if (isOffered) field[isTick(field) ? "checked" : "value"] = value;
    if (isChanged(field)) field.closest("details")?.setAttribute("open", "");
  }
  for (const field of basesOf(form)) field.value = draft.bases[field.name] ?? field.value;
  for (const search of pickersOf(form).filter(({ id }) => id in draft.picks)) {
    for (const pick of picksAt(search)) pick.remove();
    search.insertAdjacentHTML("beforebegin", draft.picks[search.id]);
  }
  const placed = new Set(filled.map((field) => field.name));
  return { filled, homeless: Object.entries(draft.texts).filter(([name]) => !placed.has(name)) };
}
