// These views show where a site loses strength: deleted pages, links to them, and long redirects.

import { muted, pageLink, tag } from "../parts/cells.js";
import { actionColumn, anchorColumn, countColumn, strengthColumn, urlColumn } from "../parts/columns.js";
import { BACKLINKS, INTERNAL_LINKS, PASSES, REF_DOMAINS, UR } from "../parts/common-columns.js";
import { choice, PATH, toggle } from "../parts/filters.js";
import { h } from "../shared/dom.js";
import { reportTab } from "./subject.js";
import { whatIfHref } from "./what-if.js";

/** @type {Record<string, Parameters<typeof tag>>} */
const OUTCOMES = {
  live: ["Live page", "good"],
  gone: ["Deleted", "bad"],
  redirect: ["Redirects", "warn"],
  loop: ["Loop", "bad"],
};

const hop = (/** @type {string} */ url) => h("small", "hop", pageLink(url));

export const brokenBacklinks = reportTab("/broken", "Broken backlinks", () => ({
  lead: "Deleted pages that still have links. Redirect each to a live page, and its strength comes back.",
  path: "/v1/broken",
  noun: "deleted page",
  empty: ["No broken backlinks", "No known link leads to a deleted page of this site."],
  filters: [PATH],
  columns: [
    urlColumn("url", "Deleted page"),
    { ...UR, hint: "The UR that the page’s links still give it, and that goes nowhere." },
    BACKLINKS,
    REF_DOMAINS,
    INTERNAL_LINKS,
    strengthColumn("reclaims", "Reclaims", "The strength that a redirect would pass on."),
    actionColumn("Try", "Try a redirect", "See what a redirect would do", ({ url }) =>
      whatIfHref("redirect", url),
    ),
  ],
}));

export const brokenLinks = reportTab("/broken-links", "Broken internal links", () => ({
  lead: "The site’s own links to deleted or redirected pages. Point each at the page that it should reach.",
  path: "/v1/broken-links",
  noun: "link",
  empty: ["No broken links", "No known internal link leads to a deleted or redirected page."],
  filters: [choice("status", "Target", { All: "", "To deleted pages": "gone", "To redirects": "redirect" })],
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
}));

export const redirects = reportTab("/redirects", "Redirects", () => ({
  lead: "Chains, loops, and redirects to deleted pages. Each hop costs about a point of UR.",
  path: "/v1/redirects",
  noun: "redirect",
  empty: ["No chains or loops", "Every known redirect reaches a live page in one hop."],
  filters: [toggle("all", "Show all redirects")],
  columns: [
    { title: "Redirect", kind: "wide", cell: ({ url, chain }) => [pageLink(url), shortened(chain)] },
    { title: "Ends in", kind: "label", cell: ({ outcome }) => tag(...OUTCOMES[outcome]) },
    countColumn("hops", "Hops", "Redirects on the way. More than 20 count as a loop, as in browsers."),
    UR,
    BACKLINKS,
    INTERNAL_LINKS,
  ],
}));

const shortened = (/** @type {string[]} */ chain) =>
  chain.length <= 5
    ? chain.map(hop)
    : [
        chain.slice(0, 3).map(hop),
        h("small", "hop", muted(`${chain.length - 4} more`)),
        chain.slice(-1).map(hop),
      ];
