// Builds labelled figures, and the bar that splits a strength into its parts.

import { h } from "../shared/dom.js";
import { percent, strength } from "../shared/format.js";

/** @import { Child } from "../shared/dom.js" */

/**
 * Show a figure with its name and meaning. With `href`, it links to the rows behind it.
 * @param {string} name
 * @param {Child} value
 * @param {string} meaning
 * @param {string} [href]
 */
export function figure(name, value, meaning, href) {
  const content = [h("span", "name", name), h("b", "value", value), h("small", "muted", meaning)];
  return href ? h("a", { className: "stat", href }, content) : h("div", "stat", content);
}

/** @typedef {[kind: "base" | "internal" | "external" | "baseline", name: string, value: number]} Part */

/**
 * Show the parts of a strength, and how their sum becomes the rating.
 * @param {"UR" | "DR"} rating
 * @param {number} total
 * @param {Part[]} parts
 */
function breakdown(rating, total, parts) {
  const slices = h("div", { className: "slices", ariaHidden: "true" });
  const rows = h("ul");
  for (const [kind, name, value] of parts) {
    const share = value / total;
    const slice = slices.appendChild(h("span", { className: kind, hidden: share < 0.001 }));
    slice.style.flexGrow = (100 * share).toFixed(2);
    const amounts = [h("small", "muted", percent(share)), h("b", "", strength(value))];
    rows.append(h("li", "", h("i", kind), h("span", "", name), amounts));
  }
  rows.append(h("li", "sum", h("span", "", "Strength"), h("b", "", strength(total))));
  const formula = `${rating} is 15 × log₁₀ of the strength, up to 100. Twice the strength is 4.5 points more.`;
  return h("div", "breakdown", slices, rows, h("p", "muted", formula));
}

/** @type {(parts: { total: number, base: number, internal: number, external: number }) => HTMLElement} */
export const pageParts = ({ total, base, internal, external }) =>
  breakdown("UR", total, [
    ["external", "Backlinks", external],
    ["internal", "Internal links", internal],
    ["base", base > 1 ? "The site’s baseline" : "What every page starts with", base],
  ]);

/** `answer` is the report of the site's referring domains. */
export const siteParts = (/** @type {{ strength: number, base: number, top_up: number }} */ answer) =>
  breakdown("DR", answer.strength, [
    ["external", "Referring domains", Math.max(0, answer.strength - answer.base - answer.top_up)],
    ...(answer.top_up ? [/** @type {Part} */ (["baseline", "Top-up to its baseline", answer.top_up])] : []),
    ["base", "What every site starts with", answer.base],
  ]);
