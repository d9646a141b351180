// Builds tables. On a narrow screen the styles turn each row into a block with labelled figures.

import { h } from "../shared/dom.js";

/** @import { Child } from "../shared/dom.js" */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: any, rows: any[]) => Child} cell
 * @property {string} [key] The field that it shows, by which the server may be able to sort.
 * @property {string} [hint] What it means, in plain words.
 * @property {"wide" | "text" | "label" | "action"} [kind] A figure, if left out.
 */

/**
 * @typedef {object} Sorting
 * @property {string} sort
 * @property {"asc" | "desc"} order
 * @property {string[]} sortable
 * @property {(key: string) => void} choose
 */

/**
 * @param {Column[]} columns
 * @param {object[]} rows
 * @param {Sorting} [sorting]
 */
export function table(columns, rows, sorting) {
  const headers = columns.map((column) => header(column, sorting));
  return h("table", "", h("thead", "", h("tr", "", headers)), h("tbody", "", tableRows(columns, rows)));
}

/** @type {(columns: Column[], rows: object[]) => HTMLElement[]} */
export const tableRows = (columns, rows) =>
  rows.map((row) => {
    const cells = columns.map(({ title, kind, cell }) => {
      const element = h("td", kind ?? "figure", cell(row, rows));
      element.dataset.title = title;
      return element;
    });
    return h("tr", "", cells);
  });

/** @type {(column: Column, sorting?: Sorting) => HTMLElement} */
function header({ title, key, hint, kind }, sorting) {
  const element = h("th", { scope: "col", className: kind ?? "figure", title: hint ?? "" });
  if (key && sorting?.sortable.includes(key)) {
    element.append(h("button", { name: key, onclick: () => sorting.choose(key) }, title));
    if (key === sorting.sort) element.ariaSort = sorting.order === "asc" ? "ascending" : "descending";
  } else {
    element.append(h("span", kind === "action" ? "unseen" : "", title));
  }
  return element;
}

/** List the columns' hints, for users who have no pointer to hover with. */
export function legend(/** @type {Column[]} */ columns) {
  const terms = columns.map(({ title, hint }) => hint && [h("dt", "", title), h("dd", "muted", hint)]);
  return h("details", "legend", h("summary", "", "What the columns mean"), h("dl", "", terms));
}

/** @type {(columns: Column[], rows: object[], empty: string) => Child} */
export const tableOrText = (columns, rows, empty) =>
  rows.length ? table(columns, rows) : h("p", "nothing muted", empty);
