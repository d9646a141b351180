// This view shows the links won and lost, beside the change in the rating.

import { delta, tag } from "../parts/cells.js";
import { Chart, pointsOf } from "../parts/chart.js";
import { anchorColumn, dateColumn, fieldColumn, urlColumn } from "../parts/columns.js";
import { DR, UR } from "../parts/common-columns.js";
import { figure } from "../parts/figures.js";
import { choice } from "../parts/filters.js";
import { h } from "../shared/dom.js";
import { count, day, strength } from "../shared/format.js";
import { reportTab } from "./subject.js";

/** @type {Record<string, Parameters<typeof tag>>} */
const KINDS = {
  won: ["Won", "good"],
  lost: ["Lost", "bad"],
  followed: ["Now followed", "good"],
  unfollowed: ["Now unfollowed", "bad"],
};

export const changes = reportTab("/changes", "What changed", ({ scope, ratingNames, signal }) => {
  const chart = new Chart(ratingNames, signal);
  return {
    lead: "Links won and lost. A rating also moves when the pages that link here grow stronger or weaker.",
    path: "/v1/changes",
    noun: "change",
    empty: [
      "No link was won or lost in the last 30 days",
      "Crawl or import again to bring the index up to date.",
    ],
    summary: (answer) => summary(answer, ratingNames, chart),
    filters: [
      choice("days", "Period", {
        Today: "1",
        "7 days": "7",
        "30 days": "",
        "90 days": "90",
        "1 year": "365",
      }),
      choice("change", "Change", { Both: "", Won: "won", Lost: "lost" }),
      scope === "page"
        ? choice("kind", "Links", { "All links": "", Backlinks: "external", Internal: "internal" })
        : choice("kind", "Links", { Backlinks: "", Internal: "internal", "All links": "all" }),
    ],
    columns: [
      urlColumn("source", "Linking page"),
      { title: "Change", kind: "label", cell: (row) => tag(...KINDS[row.change]) },
      UR,
      DR,
      anchorColumn(scope === "site"),
      dateColumn("day", "Day", "When it happened, in UTC. A link is won on the day that it was first seen."),
      fieldColumn(
        "passes",
        "Strength",
        "What a won link passes now, or what a lost one took away.",
        (passes) => delta(passes, (passes >= 0.005 ? "+" : "") + strength(passes)),
      ),
    ],
  };
});

/** @type {(answer: any, names: ("ur" | "dr")[], chart: Chart) => HTMLElement} */
function summary({ since, lost_since, before, now, won, lost, history }, names, chart) {
  const ratings = names.map((name) => {
    const [from, to] = [before[name], now[name]];
    const change = Number((to - from).toFixed(1));
    return figure(name.toUpperCase(), delta(change), `from ${from.toFixed(1)} to ${to.toFixed(1)}`);
  });
  const period = `since ${day(since)}`;
  const figures = [
    ratings,
    figure("Links won", count(won), period),
    figure("Links lost", count(lost), lost_since > since ? `complete only since ${day(lost_since)}` : period),
  ];
  if (history.length < 2)
    return h("section", { className: "card", ariaLabel: "The move" }, h("div", "stats row", figures));
  chart.show(pointsOf(history), "days");
  const content = [h("div", "stats", figures), chart.element];
  return h("section", { className: "card split", ariaLabel: "The move" }, content);
}
