// Helpers for the extension's own pages.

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
