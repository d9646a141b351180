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

/**
 * The element with an id, checked to be of a type.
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
 * Set an element's text. The same text is left alone, so that a selection stays and nothing is read out twice.
 * @param {Element | null} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element && element.textContent !== text) element.textContent = text;
}
