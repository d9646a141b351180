// Helpers for both overlays. Content scripts are classic scripts that share one scope, because modules would have to
// be web-accessible, which lets any site detect the extension. This file may be injected twice, so it declares only
// functions.

/* exported ask, chip, createPanel, h */

/**
 * Send a message to the worker and return its reply. This never rejects.
 * @param {import("../worker/main.js").Question} question
 * @returns {Promise<{ value?: any, problem?: import("../lib/problems.js").Problem }>}
 */
async function ask(question) {
  try {
    return await chrome.runtime.sendMessage(question);
  } catch {
    return { problem: { title: "Extension restarted", detail: "Reload the page to see its ratings." } };
  }
}

/**
 * Make an element with DOM properties and children. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties A string stands for `className`.
 * @param {(Node | string)[]} children
 */
function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} name
 * @param {import("../shared/rating.js").Score} score
 */
function chip(name, { text, band, colour }) {
  const element = h("span", colour ? "chip" : "chip blank", h("small", "", name), text);
  element.style.backgroundColor = colour;
  element.role = "img";
  element.ariaLabel = colour ? `${name} ${text}` : `No ${name}`;
  if (colour) element.title = `${name === "UR" ? "URL" : "Domain"} Rating: ${band.toLowerCase()}`;
  return element;
}

/**
 * Make a panel in a closed shadow root, so that the page can neither style it nor read its ratings.
 * @param {string} styles
 * @param {string} className
 */
function createPanel(styles, className) {
  const host = document.createElement("ripplerank-panel");
  const body = h("div", className);
  // Firefox exempts a style from the page's security policy only if its text was set through `textContent`.
  host.attachShadow({ mode: "closed" }).append(h("style", { textContent: styles }), body);
  // A click inside a result opens that result, and a click on the panel must not.
  host.addEventListener("click", (event) => event.stopPropagation());
  return { host, body };
}
