// This view lists the internal links that would raise a page's UR most.

import { chip, delta } from "../parts/cells.js";
import { actionColumn, fieldColumn, urlColumn } from "../parts/columns.js";
import { LINKS_OUT, UR } from "../parts/common-columns.js";
import { choice, PATH } from "../parts/filters.js";
import { h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { reportTab } from "./subject.js";
import { whatIfHref } from "./what-if.js";

export const GAIN = fieldColumn(
  "gain",
  "UR gain",
  "The points that this one link would add. Gains do not add up: each further link gives less.",
  (gain) => delta(gain, `+${gain.toFixed(2)}`),
);

export const opportunities = reportTab("/opportunities", "Link opportunities", (subject) => ({
  lead: "The site’s pages that do not link here yet, by the UR that this page would gain from one link.",
  path: "/v1/opportunities",
  noun: "page",
  empty: [
    "No page is left to link from",
    "Every live page of the site that the index knows links here already, or is sitewide.",
  ],
  summary: ({ set_apart }) => set_apart > 0 && sitewideNote(set_apart),
  filters: [PATH, choice("sitewide", "Sources", { "Ordinary pages": "", "Sitewide pages": "true" })],
  columns: [
    urlColumn("source", "Add a link on"),
    { ...UR, title: "Its UR" },
    LINKS_OUT,
    GAIN,
    fieldColumn("ur_after", "UR after", "This page’s UR with that link.", chip),
    actionColumn("Try", "Try it", "See who wins and who loses", ({ source }) =>
      whatIfHref("add", source, subject.rating.url),
    ),
  ],
}));

function sitewideNote(/** @type {number} */ pages) {
  const why =
    "Pages that half of the site links to, such as Privacy and Contact, are strong but seldom worth editing.";
  return h("p", "equation", h("span", "", h("b", "", plural(pages, "sitewide page")), ` set apart. ${why}`));
}
