// These views list the strongest pages of a site, and the strongest sites of the index.

import { viewHref } from "../lib/address.js";
import { pageLink, primaryLink } from "../parts/cells.js";
import { actionColumn, countColumn, fieldColumn } from "../parts/columns.js";
import {
  BACKLINKS,
  DOMAIN,
  DR,
  INTERNAL_LINKS,
  LINKS_OUT,
  PAGE,
  REF_DOMAINS,
  UR,
} from "../parts/common-columns.js";
import { choice, PATH, toggle } from "../parts/filters.js";
import { crawlCommand, heading } from "../parts/notices.js";
import { reportTable } from "../parts/report.js";
import { h } from "../shared/dom.js";
import { reportTab } from "./subject.js";

/** @import { Context } from "../router.js" */

const DEPTH = fieldColumn(
  "depth",
  "Depth",
  "The fewest clicks from the home page. A dash means that no links lead there.",
  String,
);
const STRENGTHEN = actionColumn(
  "Improve",
  "Strengthen",
  "Find the best link to add",
  ({ url, status }) => status === "live" && viewHref("/page/opportunities", { url }),
);

export const topPages = reportTab("/pages", "Top pages", (subject) => ({
  lead: "The site’s pages by UR. Weak pages are often deep, or have few internal links.",
  path: "/v1/top",
  noun: "page",
  live: true,
  empty: [
    "The index has no page of this site",
    "Crawl it to rate its pages.",
    crawlCommand(`${subject.rating.domain}/`),
  ],
  summary: ({ home }) => home && h("p", "equation", "Depth is counted from", pageLink(home)),
  filters: [
    PATH,
    choice("min_depth", "Depth", { "Any depth": "", "2+": "2", "3+": "3", "4+": "4", "5+": "5" }),
    toggle("orphans", "Orphans only"),
  ],
  columns: [PAGE, UR, DEPTH, BACKLINKS, REF_DOMAINS, INTERNAL_LINKS, LINKS_OUT, STRENGTHEN],
}));

const BASELINE = fieldColumn(
  "baseline",
  "Baseline",
  "A floor under the DR, from an imported ranking. It stands for the links that the index has not seen.",
  (baseline) => baseline.toFixed(1),
);
export const PAGES = countColumn(
  "pages",
  "Pages",
  "Its pages that the index knows: crawled, or at either end of a link.",
);

export const topSites = async (/** @type {Context} */ context) => [
  heading("Top sites", "Every site in the index, by Domain Rating."),
  await reportTable(context, {
    path: "/v1/sites",
    noun: "site",
    empty: ["The index is empty", "Give it some links first.", primaryLink("Import a file", "#/import")],
    filters: [toggle("crawled", "Only sites with known pages")],
    columns: [DOMAIN, DR, BASELINE, REF_DOMAINS, PAGES],
  }),
];
