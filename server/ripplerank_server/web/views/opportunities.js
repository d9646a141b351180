// This view lists the internal links that would raise a page's UR most.

import { action, chip, delta } from "../parts/cells.js";
import { LINKS_OUT, UR, urlColumn } from "../parts/columns.js";
import { choice, PATH } from "../parts/filters.js";
import { emptyState, heading } from "../parts/notices.js";
import { reportTable } from "../parts/report.js";
import { h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { whatIfHref } from "./what-if.js";

/** @import { Column } from "../parts/table.js" */
/** @import { Subject } from "./subject.js" */

/** @type {Column} */
export const GAIN = {
  key: "gain",
  title: "UR gain",
  hint: "The points that this one link would add. Gains do not add up: each further link gives less.",
  cell: ({ gain }) => delta(gain, `+${gain.toFixed(2)}`),
};

export const opportunities = async (/** @type {Subject} */ subject) => [
  heading(
    "Link opportunities",
    "The site’s pages that do not link here yet, by the UR that this page would gain from one link.",
    "h2",
  ),
  await reportTable(subject, {
    path: "/v1/opportunities",
    query: subject.query,
    noun: "page",
    empty: () =>
      emptyState(
        "No page is left to link from",
        "Every live page of the site that the index knows links here already, or is sitewide.",
      ),
    summary: ({ set_apart }) =>
      set_apart > 0 &&
      h(
        "p",
        "equation",
        h(
          "span",
          "",
          h("b", "", plural(set_apart, "sitewide page")),
          " set apart. Pages that half of the site links to, such as Privacy and Contact, are strong but seldom worth editing.",
        ),
      ),
    filters: [
      PATH,
      choice("sitewide", "Sources", [
        ["", "Ordinary pages"],
        ["true", "Sitewide pages"],
      ]),
    ],
    columns: [
      urlColumn("source", "Add a link on"),
      { ...UR, title: "Its UR" },
      LINKS_OUT,
      GAIN,
      {
        key: "ur_after",
        title: "UR after",
        hint: "This page’s UR with that link.",
        cell: (row) => chip(row.ur_after),
      },
      {
        title: "Try",
        kind: "action",
        cell: ({ source }) =>
          action("Try it", whatIfHref("add", source, subject.rating.url), "See who wins and who loses"),
      },
    ],
  }),
];
