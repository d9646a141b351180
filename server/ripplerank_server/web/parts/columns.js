// Defines the columns that several tables share, each with its explanation.

import { h } from "../shared/dom.js";
import { day, integer } from "../shared/format.js";
import { scores } from "../shared/rating.js";
import { anchor, chip, muted, pageLink, siteLink, statusTag, strengthBar, tag } from "./cells.js";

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

/** @type {(key: "ur" | "dr", hint: string) => Column} */
const ratingColumn = (key, hint) => ({
  key,
  title: key.toUpperCase(),
  hint,
  // Only a row that is a rating object can describe a page that the index lacks.
  cell: (row) => chip(typeof row.known === "boolean" ? scores(row)[key].value : (row[key] ?? null)),
});

export const UR = ratingColumn(
  "ur",
  "URL Rating: how strong the page’s links make it, from 0 to 100. Ten times the strength is 15 points more.",
);
export const DR = ratingColumn(
  "dr",
  "Domain Rating: how strong other sites’ links make the site, from 0 to 100.",
);

/** @type {Column} */
export const PAGE = { title: "Page", kind: "wide", cell: (row) => pageLink(row.url, statusTag(row)) };

/** @type {Column} */
export const DOMAIN = { title: "Domain", kind: "wide", cell: (row) => siteLink(row.domain) };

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

export const BACKLINKS = countColumn("backlinks", "Backlinks", "Links from other domains, followed or not.");
export const INTERNAL_LINKS = countColumn(
  "internal_links",
  "Internal",
  "Links from the page’s own site, followed or not.",
);
export const REF_DOMAINS = countColumn(
  "ref_domains",
  "Ref. domains",
  "Other domains with a followed link here.",
);
export const LINKS_OUT = countColumn(
  "links",
  "Links out",
  "Links on the page. The more there are, the less each passes.",
);
export const PASSES = strengthColumn(
  "passes",
  "Passes",
  "The strength that it carries. More comes from a strong site, a strong page, and a page with few links. An unfollowed link carries none.",
);
