// Defines the columns that several tables share, each with its explanation.

import { h } from "../shared/dom.js";
import { day, integer } from "../shared/format.js";
import { scores } from "../shared/rating.js";
import { anchor, chip, muted, pageLink, siteLink, statusTag, strengthBar, tag } from "./cells.js";

/** @import { Column } from "./table.js" */

/** @type {(key: string, title: string, hint: string) => Column} */
export const countColumn = (key, title, hint) => ({
  key,
  title,
  hint,
  cell: (row) => (row[key] ? integer(row[key]) : muted(row[key] === 0 && row.known !== false ? "0" : "–")),
});

/** @type {(key: string, title: string, hint: string) => Column} */
export const strengthColumn = (key, title, hint) => ({
  key,
  title,
  hint,
  cell: (row, rows) =>
    typeof row[key] === "number"
      ? strengthBar(row[key], Math.max(...rows.map((other) => other[key] ?? 0)))
      : muted("–"),
});

/** @type {(key: string, title: string) => Column} */
export const urlColumn = (key, title) => ({ title, kind: "wide", cell: (row) => pageLink(row[key]) });

/** @type {(key: string, title: string, hint: string) => Column} */
export const dateColumn = (key, title, hint) => ({
  key,
  title,
  hint,
  cell: (row) => muted(row[key] ? day(row[key]) : "–"),
});

/** Only a row that is a rating object can describe a page that the index lacks. */
const ratingChip = (/** @type {any} */ row, /** @type {"ur" | "dr"} */ name) =>
  chip(typeof row.known === "boolean" ? scores(row)[name].value : (row[name] ?? null));

/** @type {Column} */
export const UR = {
  key: "ur",
  title: "UR",
  hint: "URL Rating: how strong the page’s links make it, from 0 to 100. Ten times the strength is 15 points more.",
  cell: (row) => ratingChip(row, "ur"),
};

/** @type {Column} */
export const DR = {
  key: "dr",
  title: "DR",
  hint: "Domain Rating: how strong other sites’ links make the site, from 0 to 100.",
  cell: (row) => ratingChip(row, "dr"),
};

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
      h(
        "span",
        "address",
        row.redirect ? tag("Redirect", "warn") : anchor(row.anchor),
        row.rel
          ?.match(/\b(nofollow|ugc|sponsored)\b/gi)
          ?.map((/** @type {string} */ mark) => tag(mark.toLowerCase())),
      ),
      withTarget && h("small", "", pageLink(row.target)),
    ],
  });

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
