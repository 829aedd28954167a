// Building the page. Strings only ever become text nodes, so users' text stays text.

export const $ = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** An element. Functions are listeners, `dataset` and `style` are merged, the rest are attributes. */
export const h = (tag, ...rest) => built(document.createElement(tag), ...rest);

export const svg = (tag, ...rest) =>
  built(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

function built(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (name === "dataset" || name === "style") Object.assign(element[name], value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/** Replace an element's children. Focus stays with the child that has the same `data-key`. */
export function fill(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...present(children));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
}

/** The value of the radio button that is chosen in a group. */
export const chosen = (group) => $(group).querySelector(":checked").value;

export const choose = (group, value) =>
  ($(group).querySelector(`[value="${value}"]`).checked = true);

export const options = (names) => names.map((name) => h("option", {}, name));

export const classes = (flags) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");

/** A list of terms, without those that have nothing to say. */
export const facts = (entries) =>
  h(
    "dl",
    {},
    Object.entries(entries)
      .filter(([, value]) => present([value]).length)
      .map(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]),
  );

/** A sentence of the service's, in which backticks set off code. */
export const prose = (text) =>
  text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));

export function download(name, blob) {
  const url = URL.createObjectURL(blob);
  h("a", { href: url, download: name }).click();
  URL.revokeObjectURL(url);
}
