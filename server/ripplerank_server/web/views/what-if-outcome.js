// Shows the result of a what-if.

import { chip, delta } from "../parts/cells.js";
import { urlColumn } from "../parts/columns.js";
import { DOMAIN } from "../parts/common-columns.js";
import { exportButton } from "../parts/export.js";
import { card } from "../parts/notices.js";
import { tableOrText } from "../parts/table.js";
import { h } from "../shared/dom.js";
import { plural } from "../shared/format.js";

/** @import { Column } from "../parts/table.js" */

/** @type {(first: Column, rating: string) => Column[]} */
const columns = (first, rating) => [
  first,
  { title: `${rating} now`, cell: ({ before }) => chip(before) },
  { title: "After", cell: ({ after }) => chip(after) },
  { title: "Change", cell: ({ change }) => delta(change) },
];

const PAGES = columns(urlColumn("url", "Page"), "UR");

/** @type {(title: string, columns: Column[], rows: object[], empty: string) => HTMLElement} */
const group = (title, columns, rows, empty) =>
  card(title, null, h("div", "rows", tableOrText(columns, rows, empty)));

/**
 * @param {any} answer
 * @param {object} body The request that it answers.
 */
export function outcome({ pages, winners, losers, sites, moved_pages, moved_sites }, body) {
  const verdict =
    moved_pages || moved_sites
      ? `This would move the UR of ${plural(moved_pages, "page")} and the DR of ${plural(moved_sites, "site")}.`
      : "No rating would move by a tenth of a point.";
  const status = h("p", "", verdict);
  const save = exportButton(() => ({ path: "/v1/what-if", body }), status);
  return [
    h("div", "verdict", status, save),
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
