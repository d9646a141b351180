// These views list the strongest pages of a site, and the strongest sites of the index.

import { viewHref } from "../lib/address.js";
import { action, muted, pageLink } from "../parts/cells.js";
import {
  BACKLINKS,
  countColumn,
  DOMAIN,
  DR,
  INTERNAL_LINKS,
  LINKS_OUT,
  PAGE,
  REF_DOMAINS,
  UR,
} from "../parts/columns.js";
import { choice, PATH, toggle } from "../parts/filters.js";
import { command, emptyState, heading } from "../parts/notices.js";
import { reportTable } from "../parts/report.js";
import { h } from "../shared/dom.js";

/** @import { Column } from "../parts/table.js" */
/** @import { Context } from "../router.js" */
/** @import { Subject } from "./subject.js" */

/** @type {Column} */
const DEPTH = {
  key: "depth",
  title: "Depth",
  hint: "The fewest clicks from the home page. A dash means that no links lead there.",
  cell: ({ depth }) => (depth === null ? muted("–") : String(depth)),
};

/** @type {Column} */
const STRENGTHEN = {
  title: "Improve",
  kind: "action",
  cell: ({ url, status }) =>
    status === "live" &&
    action("Strengthen", viewHref("/page/opportunities", { url }), "Find the best link to add"),
};

export const topPages = async (/** @type {Subject} */ subject) => [
  heading(
    "Top pages",
    "The site’s pages by UR. Weak pages are often deep, or have few internal links.",
    "h2",
  ),
  await reportTable(subject, {
    path: "/v1/top",
    query: subject.query,
    noun: "page",
    live: true,
    empty: () =>
      emptyState(
        "The index has no page of this site",
        "Crawl it to rate its pages.",
        command("crawl", `https://${subject.rating.domain}/`),
      ),
    summary: ({ home }) => home && h("p", "equation", "Depth is counted from", pageLink(home)),
    filters: [
      PATH,
      choice("min_depth", "Depth", [
        ["", "Any depth"],
        ["2", "2+"],
        ["3", "3+"],
        ["4", "4+"],
        ["5", "5+"],
      ]),
      toggle("orphans", "Orphans only"),
    ],
    columns: [PAGE, UR, DEPTH, BACKLINKS, REF_DOMAINS, INTERNAL_LINKS, LINKS_OUT, STRENGTHEN],
  }),
];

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
    empty: () =>
      emptyState(
        "The index is empty",
        "Give it some links first.",
        h("a", { className: "button primary", href: "#/import" }, "Import a file"),
      ),
    filters: [toggle("crawled", "Only sites with known pages")],
    columns: [
      DOMAIN,
      DR,
      {
        key: "baseline",
        title: "Baseline",
        hint: "A floor under the DR, from an imported ranking. It stands for the links that the index has not seen.",
        cell: ({ baseline }) => baseline?.toFixed(1) ?? muted("–"),
      },
      REF_DOMAINS,
      PAGES,
    ],
  }),
];
