// Builds elements. A string is always text, never markup.

/** @typedef {Node | string | false | null | undefined | Child[]} Child */

/**
 * `properties` are the DOM's own, such as `href`, `ariaLabel` and `onclick`. A string stands for `className`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {Child[]} children
 */
export function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  if (properties)
    Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  return fill(element, children);
}

/**
 * Replace an element's children.
 * @template {Element} T
 * @param {T} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

/** @returns {(Node | string)[]} */
function nodes(/** @type {Child} */ child) {
  return Array.isArray(child) ? child.flatMap(nodes) : child ? [child] : [];
}

/**
 * A drawing made of paths.
 * @param {string} viewBox
 * @param {Record<string, string>[]} paths The attributes of each.
 */
export function drawing(viewBox, ...paths) {
  const make = (/** @type {string} */ tag, /** @type {Record<string, string>} */ attributes) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  };
  return fill(
    make("svg", { viewBox, "aria-hidden": "true" }),
    paths.map((path) => make("path", path)),
  );
}

const ICONS = {
  open: "M8 4.5H4.5v11h11V12M11 4h5v5M16 4l-7 7",
  download: "M10 3.5v9M6.5 9.5 10 13l3.5-3.5M4 16.5h12",
  upload: "M10 13V4M6.5 7 10 3.5 13.5 7M4 16.5h12",
  remove: "M5.5 5.5l9 9M14.5 5.5l-9 9",
};

export const icon = (/** @type {keyof typeof ICONS} */ name) => drawing("0 0 20 20", { d: ICONS[name] });

/**
 * Like `fill`, but what is unchanged stays, with its focus and selection. So do its listeners: use it for
 * text and links.
 * @param {Element} element
 * @param {Child[]} children
 */
export function refill(element, ...children) {
  const fresh = /** @type {Element} */ (element.cloneNode());
  patch(element, fill(fresh, children));
}

function patch(/** @type {ChildNode} */ old, /** @type {ChildNode} */ fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element) || !old.cloneNode().isEqualNode(fresh.cloneNode()))
    return old.replaceWith(fresh);
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  if (olds.length !== freshes.length) return old.replaceChildren(...freshes);
  olds.forEach((child, index) => patch(child, freshes[index]));
}
