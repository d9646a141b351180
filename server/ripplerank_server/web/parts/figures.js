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

/**
 * @typedef {object} Part
 * @property {"base" | "internal" | "external" | "baseline"} kind
 * @property {string} name
 * @property {number} value
 */

/**
 * Show the parts of a strength, and how their sum becomes the rating.
 * @param {"UR" | "DR"} rating
 * @param {number} total
 * @param {Part[]} parts
 */
export function breakdown(rating, total, parts) {
  const slices = parts.map(({ kind, value }) => {
    const slice = h("span", { className: kind, hidden: value / total < 0.001 });
    slice.style.flexGrow = ((100 * value) / total).toFixed(2);
    return slice;
  });
  const rows = parts.map(({ kind, name, value }) =>
    h(
      "li",
      "",
      h("i", kind),
      h("span", "", name),
      h("small", "muted", percent(value / total)),
      h("b", "", strength(value)),
    ),
  );
  return h(
    "div",
    "breakdown",
    h("div", { className: "slices", ariaHidden: "true" }, slices),
    h("ul", "", rows, h("li", "sum", h("span", "", "Strength"), h("b", "", strength(total)))),
    h(
      "p",
      "muted",
      `${rating} is 15 × log₁₀ of the strength, up to 100. Twice the strength is 4.5 points more.`,
    ),
  );
}

export const pageParts = (
  /** @type {{ total: number, base: number, internal: number, external: number }} */ parts,
) =>
  breakdown("UR", parts.total, [
    { kind: "external", name: "Backlinks", value: parts.external },
    { kind: "internal", name: "Internal links", value: parts.internal },
    {
      kind: "base",
      name: parts.base > 1 ? "The site’s baseline" : "What every page starts with",
      value: parts.base,
    },
  ]);

/** `answer` is the report of the site's referring domains. */
export const siteParts = (/** @type {{ strength: number, base: number, top_up: number }} */ answer) =>
  breakdown("DR", answer.strength, [
    {
      kind: "external",
      name: "Referring domains",
      value: Math.max(0, answer.strength - answer.base - answer.top_up),
    },
    ...(answer.top_up
      ? [/** @type {Part} */ ({ kind: "baseline", name: "Top-up to its baseline", value: answer.top_up })]
      : []),
    { kind: "base", name: "What every site starts with", value: answer.base },
  ]);
