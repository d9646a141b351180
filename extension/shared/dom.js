// Builds, finds and updates elements. A string is always text, never markup.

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
  element.replaceChildren(...flatten(children));
  return element;
}

/** @returns {(Node | string)[]} */
function flatten(/** @type {Child} */ child) {
  return Array.isArray(child) ? child.flatMap(flatten) : child ? [child] : [];
}

/**
 * Make an SVG image from paths.
 * @param {string} viewBox
 * @param {Record<string, string>[]} paths The attributes of each.
 */
export function svg(viewBox, ...paths) {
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

/**
 * Work like `fill`, but keep unchanged nodes with their focus and selection. They keep their old listeners too, so
 * use this only for text and links.
 * @param {Element} element
 * @param {Child[]} children
 */
export function patch(element, ...children) {
  const fresh = /** @type {Element} */ (element.cloneNode());
  patchNode(element, fill(fresh, children));
}

function patchNode(/** @type {ChildNode} */ old, /** @type {ChildNode} */ fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element) || !old.cloneNode().isEqualNode(fresh.cloneNode()))
    return old.replaceWith(fresh);
  const [oldChildren, freshChildren] = [[...old.childNodes], [...fresh.childNodes]];
  if (oldChildren.length !== freshChildren.length) return old.replaceChildren(...freshChildren);
  oldChildren.forEach((child, index) => patchNode(child, freshChildren[index]));
}

/**
 * Find an element by its id, and check its type.
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 */
export function byId(id, type) {
  /** @type {Element | null} */
  const element = document.querySelector(`#${id}`);
  if (!(element instanceof (type ?? HTMLElement))) throw new TypeError(`the page lacks #${id}`);
  return /** @type {T} */ (element);
}

/**
 * Set an element's text only if it differs, so that a selection stays and screen readers do not repeat it.
 * @param {Element | null} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element && element.textContent !== text) element.textContent = text;
}
