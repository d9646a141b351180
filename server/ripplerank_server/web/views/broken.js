// These views show where a site loses strength: deleted pages, links to them, and long redirects.

import { action, muted, pageLink, tag } from "../parts/cells.js";
import {
  anchorColumn,
  BACKLINKS,
  countColumn,
  INTERNAL_LINKS,
  PASSES,
  REF_DOMAINS,
  strengthColumn,
  UR,
  urlColumn,
} from "../parts/columns.js";
import { choice, PATH, toggle } from "../parts/filters.js";
import { emptyState, heading } from "../parts/notices.js";
import { reportTable } from "../parts/report.js";
import { h } from "../shared/dom.js";
import { whatIfHref } from "./what-if.js";

/** @import { Subject } from "./subject.js" */

/** @type {Record<string, Parameters<typeof tag>>} */
const OUTCOMES = {
  live: ["Live page", "good"],
  gone: ["Deleted", "bad"],
  redirect: ["Redirects", "warn"],
  loop: ["Loop", "bad"],
};

const hop = (/** @type {string} */ url) => h("small", "hop", pageLink(url));

export const brokenBacklinks = async (/** @type {Subject} */ subject) => [
  heading(
    "Broken backlinks",
    "Deleted pages that still have links. Redirect each to a live page, and its strength comes back.",
    "h2",
  ),
  await reportTable(subject, {
    path: "/v1/broken",
    query: subject.query,
    noun: "deleted page",
    empty: () => emptyState("No broken backlinks", "No known link leads to a deleted page of this site."),
    filters: [PATH],
    columns: [
      urlColumn("url", "Deleted page"),
      { ...UR, hint: "The UR that the page’s links still give it, and that goes nowhere." },
      BACKLINKS,
      REF_DOMAINS,
      INTERNAL_LINKS,
      strengthColumn("reclaims", "Reclaims", "The strength that a redirect would pass on."),
      {
        title: "Try",
        kind: "action",
        cell: ({ url }) =>
          action("Try a redirect", whatIfHref("redirect", url), "See what a redirect would do"),
      },
    ],
  }),
];

export const brokenLinks = async (/** @type {Subject} */ subject) => [
  heading(
    "Broken internal links",
    "The site’s own links to deleted or redirected pages. Point each at the page that it should reach.",
    "h2",
  ),
  await reportTable(subject, {
    path: "/v1/broken-links",
    query: subject.query,
    noun: "link",
    empty: () =>
      emptyState("No broken links", "No known internal link leads to a deleted or redirected page."),
    filters: [
      choice("status", "Target", [
        ["", "All"],
        ["gone", "To deleted pages"],
        ["redirect", "To redirects"],
      ]),
    ],
    columns: [
      urlColumn("source", "Page to edit"),
      UR,
      anchorColumn(false),
      {
        title: "Links to",
        kind: "wide",
        cell: (row) => [pageLink(row.target, tag(...OUTCOMES[row.status])), row.ends_at && hop(row.ends_at)],
      },
      PASSES,
    ],
  }),
];

export const redirects = async (/** @type {Subject} */ subject) => [
  heading(
    "Redirects",
    "Chains, loops, and redirects to deleted pages. Each hop costs about a point of UR.",
    "h2",
  ),
  await reportTable(subject, {
    path: "/v1/redirects",
    query: subject.query,
    noun: "redirect",
    empty: () => emptyState("No chains or loops", "Every known redirect reaches a live page in one hop."),
    filters: [toggle("all", "Show all redirects")],
    columns: [
      { title: "Redirect", kind: "wide", cell: ({ url, chain }) => [pageLink(url), shortened(chain)] },
      { title: "Ends in", kind: "label", cell: ({ outcome }) => tag(...OUTCOMES[outcome]) },
      countColumn("hops", "Hops", "Redirects on the way. More than 20 count as a loop, as in browsers."),
      UR,
      BACKLINKS,
      INTERNAL_LINKS,
    ],
  }),
];

const shortened = (/** @type {string[]} */ chain) =>
  chain.length <= 5
    ? chain.map(hop)
    : [
        chain.slice(0, 3).map(hop),
        h("small", "hop", muted(`${chain.length - 4} more`)),
        chain.slice(-1).map(hop),
      ];
