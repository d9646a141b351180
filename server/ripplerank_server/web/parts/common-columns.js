// Defines the columns that several tables share, each with its explanation.

import { scores } from "../shared/rating.js";
import { chip, pageLink, siteLink, statusTag } from "./cells.js";
import { countColumn, strengthColumn } from "./columns.js";

/** @import { Column } from "./table.js" */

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
