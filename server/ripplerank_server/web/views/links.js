// These views show who links to a page or site, with which anchors, and the strength that each passes.

import { action, anchor } from "../parts/cells.js";
import {
  anchorColumn,
  countColumn,
  dateColumn,
  DOMAIN,
  DR,
  PASSES,
  strengthColumn,
  UR,
  urlColumn,
} from "../parts/columns.js";
import { choice } from "../parts/filters.js";
import { command, emptyState, heading } from "../parts/notices.js";
import { reportTable } from "../parts/report.js";
import { h } from "../shared/dom.js";
import { strength } from "../shared/format.js";
import { whatIfHref } from "./what-if.js";

/** @import { Column } from "../parts/table.js" */
/** @import { Subject } from "./subject.js" */

/** @type {Column} */
const TRY_WITHOUT = {
  title: "Try",
  kind: "action",
  cell: (row) =>
    row.followed &&
    !row.redirect &&
    action("If lost", whatIfHref("remove", row.source, row.target), "See the ratings without this link"),
};

const noBacklinks = () =>
  emptyState(
    "No other site links here, as far as the index knows",
    "A crawl of a site finds its own links. To learn who links to it, import a backlink export.",
    command("import", "backlinks.csv"),
  );

/** @type {(subject: Subject, kind: "external" | "internal", empty: () => HTMLElement) => Promise<HTMLElement>} */
const linkTable = (subject, kind, empty) =>
  reportTable(subject, {
    path: "/v1/backlinks",
    query: { ...subject.query, kind },
    noun: kind === "external" ? "backlink" : "internal link",
    empty,
    columns: [
      urlColumn("source", "Linking page"),
      UR,
      ...(kind === "external" ? [DR] : []),
      anchorColumn(subject.scope === "site"),
      dateColumn("first_seen", "First seen", "The day on which the link was first seen, in UTC."),
      PASSES,
      TRY_WITHOUT,
    ],
  });

export const backlinks = async (/** @type {Subject} */ subject) => [
  heading(
    "Backlinks",
    `Links to this ${subject.scope} from other sites, and the strength that each passes.`,
    "h2",
  ),
  await linkTable(subject, "external", noBacklinks),
];

export const internalLinks = async (/** @type {Subject} */ subject) => [
  heading("Internal links", "Links from the site’s own pages. They move UR, and leave DR as it is.", "h2"),
  await linkTable(subject, "internal", () =>
    subject.scope === "page"
      ? emptyState(
          "No page of its site links here",
          "Visitors and crawlers cannot click their way to it.",
          h(
            "a",
            { className: "button primary", href: subject.href("/opportunities") },
            "Find the best link to add",
          ),
        )
      : emptyState(
          "No internal links are known",
          "Crawl the site to find them.",
          command("crawl", `https://${subject.rating.domain}/`),
        ),
  ),
];

export async function domains(/** @type {Subject} */ subject) {
  const passes =
    subject.scope === "page"
      ? "The strength that the domain passes this page: its vote, and its linking pages’ shares, up to its own strength."
      : "The domain’s vote. It is larger from a strong site that links to few others. A second link adds nothing.";
  return [
    heading("Referring domains", `The other sites with a followed link to this ${subject.scope}.`, "h2"),
    await reportTable(subject, {
      path: "/v1/domains",
      query: subject.query,
      noun: "domain",
      empty: noBacklinks,
      summary: (answer) => equation(subject, answer),
      columns: [
        DOMAIN,
        DR,
        countColumn("links", "Links", "Its followed links here."),
        strengthColumn("passes", "Passes", passes),
      ],
    }),
  ];
}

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

export const anchors = async (/** @type {Subject} */ subject) => [
  heading("Anchors", `The words that links to this ${subject.scope} use, the commonest first.`, "h2"),
  await reportTable(subject, {
    path: "/v1/anchors",
    query: subject.query,
    noun: "anchor",
    empty: () =>
      emptyState("No other site links here", "Choose Internal to see the words that the site itself uses."),
    filters: [
      choice("kind", "Links", [
        ["", "Backlinks"],
        ["internal", "Internal"],
        ["all", "All"],
      ]),
    ],
    columns: [
      { title: "Anchor", kind: "wide", cell: (row) => anchor(row.anchor) },
      countColumn("links", "Links", "Links with this anchor."),
      countColumn("followed", "Followed", "Those without nofollow, ugc or sponsored."),
      countColumn("domains", "Domains", "The sites that use it."),
      strengthColumn("passes", "Passes", "The strength that these links carry together."),
    ],
  }),
];
