// Builds the small elements that tables and cards are made of.

import { viewHref } from "../lib/address.js";
import { h } from "../shared/dom.js";
import { signed, strength } from "../shared/format.js";
import { score } from "../shared/rating.js";
import { absoluteUrl, shortUrl } from "../shared/text.js";
import { icon } from "./icons.js";

/** @import { Child } from "../shared/dom.js" */
/** @import { Rating } from "../shared/rating.js" */

/** Show a rating in its band's colour, or a dash. It has a decimal, since one link seldom adds a whole point. */
export function chip(/** @type {number | null} */ value) {
  const { band, colour } = score(value);
  const element = h(
    "b",
    { className: colour ? "chip" : "chip blank", title: band },
    value?.toFixed(1) ?? "–",
  );
  element.style.setProperty("--band", colour);
  return element;
}

/** Link to a page outside the explorer. Whatever the address, the link's scheme is http or https. */
export function externalLink(/** @type {string} */ url) {
  const properties = {
    href: absoluteUrl(url),
    target: "_blank",
    rel: "noreferrer noopener",
    title: "Open the page itself",
  };
  return h(
    "a",
    { ...properties, className: "external-link", ariaLabel: `Open ${shortUrl(url)}` },
    icon("open"),
  );
}

/** Show a page's address as a link to its reports. */
export function pageLink(/** @type {string} */ url, /** @type {Child} */ tags = null) {
  const [host, ...path] = shortUrl(url).split("/");
  const text = [h("span", "host", host), path.length > 0 && `/${path.join("/")}`];
  const className = path.join("") ? "deep" : "";
  return h(
    "span",
    "address",
    h("a", { href: viewHref("/page", { url }), title: url, className }, text),
    externalLink(url),
    tags,
  );
}

export const siteLink = (/** @type {string} */ site) =>
  h("span", "address", h("a", { href: viewHref("/site", { site }), title: site }, site));

/**
 * @param {string} text
 * @param {"plain" | "good" | "warn" | "bad"} [tone]
 */
export const tag = (text, tone = "plain") => h("span", `tag ${tone}`, text);

export function statusTag(/** @type {Rating} */ { known, status }) {
  if (status === "live") return !known && tag("Not indexed");
  return status === "gone" ? tag("Deleted", "bad") : tag("Redirects", "warn");
}

export const muted = (/** @type {string} */ text) => h("span", "muted", text);

/** Show a link's text. `bdi` keeps right-to-left writing from reordering what is around it. */
export const anchor = (/** @type {string | null} */ text) =>
  text ? h("bdi", { className: "clip", title: text }, text) : muted("No anchor");

export const delta = (/** @type {number} */ change, text = signed(change)) =>
  h("b", change > 0 ? "up" : change < 0 ? "down" : "muted", text);

/** Show a strength over a bar that compares it with the largest one shown. */
export function strengthBar(/** @type {number} */ value, /** @type {number} */ largest) {
  const element = h("span", value ? "strength" : "strength muted", strength(value));
  element.style.setProperty("--share", (value / (largest || 1)).toFixed(3));
  return element;
}

/** @type {(text: string, href: string) => HTMLElement} */
export const primaryLink = (text, href) => h("a", { className: "button primary", href }, text);
