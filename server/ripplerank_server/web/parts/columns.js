// Builds a table's columns, one function for each kind of value.

import { h } from "../shared/dom.js";
import { day, integer } from "../shared/format.js";
import { anchor, muted, pageLink, strengthBar, tag } from "./cells.js";

/** @import { Child } from "../shared/dom.js" */
/** @import { Column } from "./table.js" */

/**
 * Show one field of each row, or a dash where it has no value.
 * @type {(key: string, title: string, hint: string, show: (value: any, rows: any[]) => Child) => Column}
 */
export const fieldColumn = (key, title, hint, show) => ({
  key,
  title,
  hint,
  cell: (row, rows) => (row[key] == null ? muted("–") : show(row[key], rows)),
});

/** @type {(key: string, title: string, hint: string) => Column} */
export const countColumn = (key, title, hint) => ({
  key,
  title,
  hint,
  cell: (row) => (row[key] ? integer(row[key]) : muted(row[key] === 0 && row.known !== false ? "0" : "–")),
});

/** @type {(key: string, title: string, hint: string) => Column} */
export const strengthColumn = (key, title, hint) =>
  fieldColumn(key, title, hint, (value, rows) =>
    strengthBar(value, Math.max(...rows.map((row) => row[key] ?? 0))),
  );

/** @type {(key: string, title: string, hint: string) => Column} */
export const dateColumn = (key, title, hint) => fieldColumn(key, title, hint, (when) => muted(day(when)));

/** @type {(key: string, title: string) => Column} */
export const urlColumn = (key, title) => ({ title, kind: "wide", cell: (row) => pageLink(row[key]) });

/**
 * End each row with a button that leads to the next step, unless `hrefOf` gives it no address.
 * @type {(title: string, text: string, hint: string, hrefOf: (row: any) => string | false) => Column}
 */
export const actionColumn = (title, text, hint, hrefOf) => ({
  title,
  kind: "action",
  cell(row) {
    const href = hrefOf(row);
    return href && h("a", { className: "button small", href, title: hint }, text);
  },
});

/** Show a link's anchor and `rel` values and, in a whole site's report, its target. */
export const anchorColumn = (/** @type {boolean} */ withTarget) =>
  /** @type {Column} */ ({
    title: withTarget ? "Anchor and target" : "Anchor",
    kind: "text",
    cell: (row) => [
      h("span", "address", row.redirect ? tag("Redirect", "warn") : anchor(row.anchor), relTags(row.rel)),
      withTarget && h("small", "", pageLink(row.target)),
    ],
  });

const relTags = (/** @type {string | null} */ rel) =>
  rel?.match(/\b(nofollow|ugc|sponsored)\b/gi)?.map((mark) => tag(mark.toLowerCase()));
