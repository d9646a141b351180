// These views show who links to a page or site, with which anchors, and the strength that each passes.

import { anchor, primaryLink } from "../parts/cells.js";
import {
  actionColumn,
  anchorColumn,
  countColumn,
  dateColumn,
  strengthColumn,
  urlColumn,
} from "../parts/columns.js";
import { DOMAIN, DR, PASSES, UR } from "../parts/common-columns.js";
import { choice } from "../parts/filters.js";
import { command, crawlCommand } from "../parts/notices.js";
import { h } from "../shared/dom.js";
import { strength } from "../shared/format.js";
import { reportTab } from "./subject.js";
import { whatIfHref } from "./what-if.js";

/** @import { Report } from "../parts/report.js" */
/** @import { Subject } from "./subject.js" */

/** @type {() => Report["empty"]} */
const noBacklinks = () => [
  "No other site links here, as far as the index knows",
  "A crawl of a site finds its own links. To learn who links to it, import a backlink export.",
  command("import", "backlinks.csv"),
];

/** @type {(subject: Subject, kind: "external" | "internal") => Omit<Report, "empty">} */
const linkReport = ({ scope }, kind) => ({
  path: "/v1/backlinks",
  query: { kind },
  noun: kind === "external" ? "backlink" : "internal link",
  columns: [
    urlColumn("source", "Linking page"),
    UR,
    ...(kind === "external" ? [DR] : []),
    anchorColumn(scope === "site"),
    dateColumn("first_seen", "First seen", "The day on which the link was first seen, in UTC."),
    PASSES,
    actionColumn(
      "Try",
      "If lost",
      "See the ratings without this link",
      (row) => row.followed && !row.redirect && whatIfHref("remove", row.source, row.target),
    ),
  ],
});

export const backlinks = reportTab("/backlinks", "Backlinks", (subject) => ({
  ...linkReport(subject, "external"),
  lead: `Links to this ${subject.scope} from other sites, and the strength that each passes.`,
  empty: noBacklinks(),
}));

export const internalLinks = reportTab("/internal", "Internal links", (subject) => ({
  ...linkReport(subject, "internal"),
  lead: "Links from the site’s own pages. They move UR, and leave DR as it is.",
  empty:
    subject.scope === "page"
      ? [
          "No page of its site links here",
          "Visitors and crawlers cannot click their way to it.",
          primaryLink("Find the best link to add", subject.href("/opportunities")),
        ]
      : [
          "No internal links are known",
          "Crawl the site to find them.",
          crawlCommand(`${subject.rating.domain}/`),
        ],
}));

const DOMAIN_PASSES = {
  page: "The strength that the domain passes this page: its vote, and its linking pages’ shares, up to its own strength.",
  site: "The domain’s vote. It is larger from a strong site that links to few others. A second link adds nothing.",
};

export const domains = reportTab("/domains", "Referring domains", (subject) => ({
  lead: `The other sites with a followed link to this ${subject.scope}.`,
  path: "/v1/domains",
  noun: "domain",
  empty: noBacklinks(),
  summary: (answer) => equation(subject, answer),
  columns: [
    DOMAIN,
    DR,
    countColumn("links", "Links", "Its followed links here."),
    strengthColumn("passes", "Passes", DOMAIN_PASSES[subject.scope]),
  ],
}));

/** Show how the table's last column adds up to the strength behind the rating. */
function equation(/** @type {Subject} */ { scope }, /** @type {any} */ answer) {
  const term = (/** @type {number} */ value, /** @type {string} */ name) =>
    h("span", "", h("b", "", strength(value)), ` ${name}`);
  const passed = Math.max(0, answer.strength - answer.base - answer.internal - answer.top_up);
  return h(
    "p",
    "equation",
    term(passed, "from these domains"),
    " + ",
    scope === "page" ? term(answer.internal, "from its own site") : term(answer.top_up, "from its baseline"),
    " + ",
    term(answer.base, "to start with"),
    " = ",
    term(answer.strength, `of strength behind the ${scope === "page" ? "UR" : "DR"}`),
  );
}

export const anchors = reportTab("/anchors", "Anchors", (subject) => ({
  lead: `The words that links to this ${subject.scope} use, the commonest first.`,
  path: "/v1/anchors",
  noun: "anchor",
  empty: ["No other site links here", "Choose Internal to see the words that the site itself uses."],
  filters: [choice("kind", "Links", { Backlinks: "", Internal: "internal", All: "all" })],
  columns: [
    { title: "Anchor", kind: "wide", cell: (row) => anchor(row.anchor) },
    countColumn("links", "Links", "Links with this anchor."),
    countColumn("followed", "Followed", "Those without nofollow, ugc or sponsored."),
    countColumn("domains", "Domains", "The sites that use it."),
    strengthColumn("passes", "Passes", "The strength that these links carry together."),
  ],
}));
