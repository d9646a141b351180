// Shows a report as a table that the server sorts, filters and pages. Its state is kept in the view's address.

import { updateQuery } from "../lib/address.js";
import { api } from "../lib/api.js";
import { watchRatings } from "../lib/live.js";
import { fill, h, patch } from "../shared/dom.js";
import { integer, plural } from "../shared/format.js";
import { exportButton } from "./export.js";
import { emptyState, errorState } from "./notices.js";
import { legend, table, tableRows } from "./table.js";

/** @import { Query } from "../lib/address.js" */
/** @import { Context } from "../router.js" */
/** @import { Child } from "../shared/dom.js" */
/** @import { Filter } from "./filters.js" */
/** @import { Column } from "./table.js" */

/**
 * @typedef {object} Report
 * @property {string} path
 * @property {Query} [query]
 * @property {object} [body]
 * @property {Column[]} columns
 * @property {string} noun What a row is.
 * @property {Parameters<typeof emptyState>} empty Shown for no rows, unless a filter is the cause.
 * @property {Filter[]} [filters]
 * @property {(answer: any) => Child} [summary] Shown above the table.
 * @property {boolean} [live] Whether the rows are rating objects, to be kept current.
 */

const PAGE_ROWS = 50;

/**
 * Return the report's element once its first rows have loaded.
 * @param {Context} context
 * @param {Report} report
 */
export async function reportTable(context, report) {
  const { path, body, columns, noun, filters = [] } = report;
  const names = ["sort", "order", "page", ...filters.map(({ name }) => name)];
  const state = Object.fromEntries(names.map((name) => [name, context.params.get(name) ?? ""]));
  const query = () => ({ ...report.query, ...state, page: "" });
  let latest = new AbortController();

  const controls = filters.map(({ name, control }) =>
    control(state[name], (value) => change({ [name]: value, page: "" })),
  );
  const total = h("p", { className: "total muted", role: "status" });
  // Rows that keep moving are hard to read, so the user chooses when to refresh them.
  const refresh = h("button", { className: "button small fresh", hidden: true }, "Changed since · Refresh");
  refresh.onclick = () => change({});
  context.updates.addEventListener("change", () => (refresh.hidden = false));
  const save = exportButton(() => ({ path, body, query: query() }), total);
  const toolbar = h("div", "toolbar", controls, total, refresh, save);
  const [summary, rows] = [h("div", "summary"), h("div", "rows")];
  const pager = h("nav", { className: "pager", ariaLabel: "Pages of the table" });
  const footer = h("footer", "", legend(columns), pager);
  const element = h("div", "report", summary, h("section", "card flush", toolbar, rows, footer));
  await load();
  return element;

  /** @returns {Promise<void>} */
  async function load() {
    latest.abort();
    latest = new AbortController();
    const signal = AbortSignal.any([context.signal, latest.signal]);
    const page = Math.max(1, parseInt(state.page) || 1);
    const slice = { limit: PAGE_ROWS, offset: (page - 1) * PAGE_ROWS };
    const answer = await api(path, { ...query(), ...slice }, { body, signal });
    const pages = Math.max(1, Math.ceil(answer.total / PAGE_ROWS));
    if (page > pages) return change({ page: String(pages) });

    const focused = element.querySelector("button[name]:focus")?.getAttribute("name");
    fill(summary, report.summary?.(answer));
    fill(total, plural(answer.total, noun));
    refresh.hidden = true;
    save.disabled = !answer.total;
    if (answer.total) fill(rows, sortableTable(report, answer, signal, change));
    else if (filters.some(({ name }) => state[name]))
      fill(rows, emptyState(`No ${noun}s match`, "Try a wider filter."));
    else fill(rows, emptyState(...report.empty));
    fill(pager, pages > 1 && pagerButtons(page, pages, turnTo));
    const button = element.querySelector(`button[name="${focused}"]`);
    if (button instanceof HTMLElement) button.focus({ preventScroll: true });
  }

  async function change(/** @type {Record<string, string>} */ changes) {
    if (context.signal.aborted) return;
    updateQuery(changes);
    Object.assign(state, changes);
    rows.ariaBusy = "true";
    try {
      await load();
    } catch (error) {
      if (error instanceof DOMException && error.name === "AbortError") return;
      rows.replaceChildren(errorState(error, () => change({})));
      for (const stale of [summary, total, pager]) fill(stale);
    }
    rows.ariaBusy = null;
  }

  async function turnTo(/** @type {number} */ page) {
    await change({ page: page > 1 ? String(page) : "" });
    if (element.getBoundingClientRect().top < 0) total.scrollIntoView({ block: "start" });
  }
}

/** @type {(report: Report, answer: any, signal: AbortSignal, change: (state: Record<string, string>) => void) => Child} */
function sortableTable({ columns, live }, answer, signal, change) {
  const choose = (/** @type {string} */ sort) =>
    change({ sort, order: sort === answer.sort && answer.order === "desc" ? "asc" : "desc", page: "" });
  /** @type {{ url: string }[]} */
  const rows = answer.rows;
  const element = table(columns, rows, { ...answer, choose });
  if (!live) return element;
  const urls = rows.map(({ url }) => url);
  watchRatings(urls, signal, (ratings) => {
    for (const row of rows) Object.assign(row, ratings.get(row.url));
    patch(element.tBodies[0], tableRows(columns, rows));
  });
  return element;
}

/** @type {(page: number, pages: number, turnTo: (page: number) => void) => Child} */
function pagerButtons(page, pages, turnTo) {
  const step = (/** @type {string} */ name, /** @type {number} */ to) => {
    const possible = to !== page && to >= 1 && to <= pages;
    const onclick = () => possible && turnTo(to);
    // The `disabled` attribute would make the button lose the keyboard's focus.
    return h("button", { name, className: "button small", ariaDisabled: String(!possible), onclick }, name);
  };
  const place = h("span", "muted", `Page ${integer(page)} of ${integer(pages)}`);
  return [step("First", 1), step("Previous", page - 1), place, step("Next", page + 1), step("Last", pages)];
}
