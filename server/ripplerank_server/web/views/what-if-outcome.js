// What a tried change would do.

import { chip, move } from "../parts/cells.js";
import { address, DOMAIN } from "../parts/columns.js";
import { exportButton } from "../parts/export.js";
import { card } from "../parts/notices.js";
import { table } from "../parts/table.js";
import { h } from "../shared/dom.js";
import { some } from "../shared/format.js";

/** @import { Column } from "../parts/table.js" */

/** @type {(first: Column, rating: string) => Column[]} */
const columns = (first, rating) => [
  first,
  { title: `${rating} now`, cell: ({ before }) => chip(before) },
  { title: "After", cell: ({ after }) => chip(after) },
  { title: "Change", cell: ({ change }) => move(change) },
];

const PAGES = columns(address("url", "Page"), "UR");

/** @type {(title: string, columns: Column[], rows: object[], empty: string) => HTMLElement} */
const group = (title, columns, rows, empty) =>
  card(title, null, h("div", "rows", rows.length ? table(columns, rows) : h("p", "nothing muted", empty)));

/**
 * @param {any} answer
 * @param {object} body The request that it answers.
 */
export function outcome({ pages, winners, losers, sites, moved_pages, moved_sites }, body) {
  const verdict =
    moved_pages || moved_sites
      ? `This would move the UR of ${some(moved_pages, "page")} and the DR of ${some(moved_sites, "site")}.`
      : "No rating would move by a tenth of a point.";
  const status = h("p", "", verdict);
  return [
    h(
      "div",
      "verdict",
      status,
      exportButton(() => ({ path: "/v1/what-if", body }), status),
    ),
    group("The pages you named", PAGES, pages, "None"),
    h(
      "div",
      "pair",
      group("Winners", PAGES, winners, "No page would rise"),
      group("Losers", PAGES, losers, "No page would fall"),
    ),
    sites.length > 0 && group("Sites", columns(DOMAIN, "DR"), sites, ""),
  ];
}
