// This view shows pasted addresses side by side.

import { navigate } from "../lib/address.js";
import { watchRatings } from "../lib/live.js";
import { muted } from "../parts/cells.js";
import { fieldColumn, strengthColumn } from "../parts/columns.js";
import { BACKLINKS, DR, LINKS_OUT, PAGE, REF_DOMAINS, UR } from "../parts/common-columns.js";
import { figure } from "../parts/figures.js";
import { createForm, lines, listField } from "../parts/forms.js";
import { heading, sentence } from "../parts/notices.js";
import { reportTable } from "../parts/report.js";
import { h, patch } from "../shared/dom.js";
import { integer, plural } from "../shared/format.js";
import { median, scores } from "../shared/rating.js";

/** @import { Column } from "../parts/table.js" */
/** @import { Context } from "../router.js" */
/** @import { Rating } from "../shared/rating.js" */

const MAX_URLS = 1000;

/** @type {Column[]} */
const COLUMNS = [
  fieldColumn("position", "#", "Its place in your list.", (position) => muted(String(position))),
  {
    ...PAGE,
    cell: (row, rows) => (row.error ? h("span", "clip down", sentence(row.error)) : PAGE.cell(row, rows)),
  },
  UR,
  DR,
  BACKLINKS,
  REF_DOMAINS,
  LINKS_OUT,
  strengthColumn(
    "would_pass",
    "Would pass",
    "The strength that a new followed link on this page would carry to another site.",
  ),
];

export async function compare(/** @type {Context} */ context) {
  const urls = context.params.getAll("url");
  const list = listField(urls, MAX_URLS, "example.com/a-page\nanother.example/its-page");
  const form = createForm(
    "card",
    () => navigate("/compare", { url: lines(list.value) }),
    h("label", "field", `Addresses, one a line, up to ${integer(MAX_URLS)}`, list),
    h("div", "buttons", h("button", "button primary", "Compare")),
  );
  const top = [
    heading(
      "Compare",
      "Paste the pages that rank for a keyword, or a list of prospects, and see them side by side.",
    ),
    form,
  ];
  if (!urls.length) return top;

  const rows = await reportTable(context, {
    path: "/v1/compare",
    body: { urls },
    noun: "page",
    live: true,
    empty: ["Nothing to compare", "Paste some addresses above."],
    columns: COLUMNS,
  });
  const figures = h("div", "stats row", summary([], urls.length));
  watchRatings(urls, context.signal, (ratings) => {
    const rated = urls.flatMap((url) => ratings.get(url) ?? []);
    if (rated.length) patch(figures, summary(rated, urls.length));
  });
  return [top, h("section", { className: "card", ariaLabel: "The field" }, figures), rows];
}

/** A page that the index lacks is left out, since it is not known to be weak. */
function summary(/** @type {Rating[]} */ ratings, /** @type {number} */ given) {
  const sorted = (/** @type {"ur" | "dr"} */ name) =>
    ratings.flatMap((rating) => scores(rating)[name].value ?? []).sort((a, b) => a - b);
  const [urs, drs] = [sorted("ur"), sorted("dr")];
  return [
    figure("Rated", integer(urs.length), `of ${plural(given, "page")}`),
    figure("Median UR", median(urs)?.toFixed(1) ?? "–", "half of the rated pages are stronger"),
    figure("Weakest UR", urs[0]?.toFixed(1) ?? "–", "the one to overtake first"),
    figure("Median DR", median(drs)?.toFixed(1) ?? "–", "of the sites that are rated"),
  ];
}
