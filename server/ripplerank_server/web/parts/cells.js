// The small things that tables and cards are made of.

import { viewOf } from "../lib/address.js";
import { h } from "../shared/dom.js";
import { signed, strength } from "../shared/format.js";
import { score } from "../shared/rating.js";
import { absolute, bare } from "../shared/text.js";
import { icon } from "./icons.js";

/** @import { Child } from "../shared/dom.js" */
/** @import { Rating } from "../shared/rating.js" */

/** A rating in its band's colour, or a dash for none. It has a decimal, since one link seldom moves a point. */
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

/** A link that leaves the explorer. Whatever the address, its scheme is http or https. */
export function outside(/** @type {string} */ url) {
  const properties = {
    href: absolute(url),
    target: "_blank",
    rel: "noreferrer noopener",
    title: "Open the page itself",
  };
  return h("a", { ...properties, className: "outside", ariaLabel: `Open ${bare(url)}` }, icon("open"));
}

/** A page's address, which leads to its reports. */
export function pageLink(/** @type {string} */ url, /** @type {Child} */ tags = null) {
  const [host, ...path] = bare(url).split("/");
  const text = [h("span", "host", host), path.length > 0 && `/${path.join("/")}`];
  const className = path.join("") ? "deep" : "";
  return h(
    "span",
    "address",
    h("a", { href: viewOf("/page", { url }), title: url, className }, text),
    outside(url),
    tags,
  );
}

export const siteLink = (/** @type {string} */ site) =>
  h("span", "address", h("a", { href: viewOf("/site", { site }), title: site }, site));

/**
 * @param {string} text
 * @param {"plain" | "good" | "warn" | "bad"} [tone]
 */
export const tag = (text, tone = "plain") => h("span", `tag ${tone}`, text);

export function statusTag(/** @type {Rating} */ { known, status }) {
  if (status === "live") return !known && tag("Not indexed");
  return status === "gone" ? tag("Deleted", "bad") : tag("Redirects", "warn");
}

export const faint = (/** @type {string} */ text) => h("span", "muted", text);

/** A link's text. `bdi` keeps right-to-left writing from reordering what is around it. */
export const anchor = (/** @type {string | null} */ text) =>
  text ? h("bdi", { className: "clip", title: text }, text) : faint("No anchor");

export const move = (/** @type {number} */ change, text = signed(change)) =>
  h("b", change > 0 ? "up" : change < 0 ? "down" : "muted", text);

/** A strength, over a bar that shows it beside the largest one in sight. */
export function passing(/** @type {number} */ value, /** @type {number} */ largest) {
  const element = h("span", value ? "passing" : "passing muted", strength(value));
  element.style.setProperty("--share", (value / (largest || 1)).toFixed(3));
  return element;
}

export const action = (/** @type {string} */ text, /** @type {string} */ href, /** @type {string} */ title) =>
  h("a", { className: "button small", href, title }, text);
