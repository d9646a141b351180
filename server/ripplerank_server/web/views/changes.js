// This view shows the links won and lost, beside the change in the rating.

import { delta, tag } from "../parts/cells.js";
import { Chart, pointsOf } from "../parts/chart.js";
import { anchorColumn, dateColumn, DR, UR, urlColumn } from "../parts/columns.js";
import { figure } from "../parts/figures.js";
import { choice } from "../parts/filters.js";
import { emptyState, heading } from "../parts/notices.js";
import { reportTable } from "../parts/report.js";
import { h } from "../shared/dom.js";
import { count, day, strength } from "../shared/format.js";

/** @import { Subject } from "./subject.js" */

/** @type {Record<string, Parameters<typeof tag>>} */
const KINDS = {
  won: ["Won", "good"],
  lost: ["Lost", "bad"],
  followed: ["Now followed", "good"],
  unfollowed: ["Now unfollowed", "bad"],
};

export async function changes(/** @type {Subject} */ subject) {
  const isPage = subject.scope === "page";
  const chart = new Chart(subject.ratingNames, subject.signal);
  /** @type {[string, string][]} */
  const kinds = isPage
    ? [
        ["", "All links"],
        ["external", "Backlinks"],
        ["internal", "Internal"],
      ]
    : [
        ["", "Backlinks"],
        ["internal", "Internal"],
        ["all", "All links"],
      ];
  return [
    heading(
      "What changed",
      "Links won and lost. A rating also moves when the pages that link here grow stronger or weaker.",
      "h2",
    ),
    await reportTable(subject, {
      path: "/v1/changes",
      query: subject.query,
      noun: "change",
      empty: () =>
        emptyState(
          "No link was won or lost in the last 30 days",
          "Crawl or import again to bring the index up to date.",
        ),
      summary: (answer) => summary(answer, subject.ratingNames, chart),
      filters: [
        choice("days", "Period", [
          ["1", "Today"],
          ["7", "7 days"],
          ["", "30 days"],
          ["90", "90 days"],
          ["365", "1 year"],
        ]),
        choice("change", "Change", [
          ["", "Both"],
          ["won", "Won"],
          ["lost", "Lost"],
        ]),
        choice("kind", "Links", kinds),
      ],
      columns: [
        urlColumn("source", "Linking page"),
        { title: "Change", kind: "label", cell: (row) => tag(...KINDS[row.change]) },
        UR,
        DR,
        anchorColumn(!isPage),
        dateColumn(
          "day",
          "Day",
          "When it happened, in UTC. A link is won on the day that it was first seen.",
        ),
        {
          key: "passes",
          title: "Strength",
          hint: "What a won link passes now, or what a lost one took away.",
          cell: ({ passes }) => delta(passes, (passes >= 0.005 ? "+" : "") + strength(passes)),
        },
      ],
    }),
  ];
}

/** @type {(answer: any, names: ("ur" | "dr")[], chart: Chart) => HTMLElement} */
function summary({ since, lost_since, before, now, won, lost, history }, names, chart) {
  const ratings = names.map((name) => {
    const change = Number((now[name] - before[name]).toFixed(1));
    return figure(
      name.toUpperCase(),
      delta(change),
      `from ${before[name].toFixed(1)} to ${now[name].toFixed(1)}`,
    );
  });
  const hasPast = history.length > 1;
  if (hasPast) chart.show(pointsOf(history), "days");
  const figures = h(
    "div",
    hasPast ? "stats" : "stats row",
    ratings,
    figure("Links won", count(won), `since ${day(since)}`),
    figure(
      "Links lost",
      count(lost),
      lost_since > since ? `complete only since ${day(lost_since)}` : `since ${day(since)}`,
    ),
  );
  return h(
    "section",
    { className: hasPast ? "card split" : "card", ariaLabel: "The move" },
    figures,
    hasPast && chart.element,
  );
}
