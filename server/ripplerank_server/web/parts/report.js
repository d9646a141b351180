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
  const view = new ReportTable(context, report);
  await view.load();
  return view.element;
}

class ReportTable {
  #signal;
  #report;
  /** @type {Record<string, string>} */
  #state;
  #request = new AbortController();
  #summary = h("div", "summary");
  #total = h("p", { className: "total muted", role: "status" });
  #refresh = h("button", { className: "button small fresh", hidden: true, onclick: () => this.#change({}) });
  #export = exportButton(() => ({ ...this.#report, query: this.#query() }), this.#total);
  #rows = h("div", "rows");
  #pager = h("nav", { className: "pager", ariaLabel: "Pages of the table" });

  /**
   * @param {Context} context
   * @param {Report} report
   */
  constructor({ params, signal, updates }, report) {
    this.#signal = signal;
    this.#report = report;
    const { filters = [], columns } = report;
    const names = ["sort", "order", "page", ...filters.map(({ name }) => name)];
    this.#state = Object.fromEntries(names.map((name) => [name, params.get(name) ?? ""]));
    const controls = filters.map(({ name, control }) =>
      control(this.#state[name], (value) => this.#change({ [name]: value, page: "" })),
    );
    // Rows that keep moving are hard to read, so the user chooses when to refresh them.
    this.#refresh.textContent = "Changed since · Refresh";
    updates.addEventListener("change", () => (this.#refresh.hidden = false));
    const toolbar = h("div", "toolbar", controls, this.#total, this.#refresh, this.#export);
    const footer = h("footer", "", legend(columns), this.#pager);
    this.element = h("div", "report", this.#summary, h("section", "card flush", toolbar, this.#rows, footer));
  }

  /** @returns {Promise<void>} */
  async load() {
    this.#request.abort();
    this.#request = new AbortController();
    const signal = AbortSignal.any([this.#signal, this.#request.signal]);
    const { path, body, summary, noun, empty, filters = [] } = this.#report;
    const page = Math.max(1, parseInt(this.#state.page) || 1);
    const query = { ...this.#query(), limit: PAGE_ROWS, offset: (page - 1) * PAGE_ROWS };
    const answer = await api(path, query, { body, signal });
    const pages = Math.max(1, Math.ceil(answer.total / PAGE_ROWS));
    if (page > pages) return this.#change({ page: String(pages) });

    const focused = this.element.querySelector("button[name]:focus")?.getAttribute("name");
    fill(this.#summary, summary?.(answer));
    fill(this.#total, plural(answer.total, noun));
    this.#refresh.hidden = true;
    this.#export.disabled = !answer.total;
    if (answer.total) this.#showRows(answer, signal);
    else if (filters.some(({ name }) => this.#state[name]))
      fill(this.#rows, emptyState(`No ${noun}s match`, "Try a wider filter."));
    else fill(this.#rows, emptyState(...empty));
    this.#showPager(page, pages);
    /** @type {HTMLElement | null} */ (this.element.querySelector(`button[name="${focused}"]`))?.focus({
      preventScroll: true,
    });
  }

  #query() {
    return { ...this.#report.query, ...this.#state, page: "" };
  }

  async #change(/** @type {Record<string, string>} */ changes) {
    if (this.#signal.aborted) return;
    updateQuery(changes);
    Object.assign(this.#state, changes);
    this.#rows.ariaBusy = "true";
    try {
      await this.load();
    } catch (error) {
      if (error instanceof DOMException && error.name === "AbortError") return;
      fill(
        this.#rows,
        errorState(error, () => this.#change({})),
      );
      for (const stale of [this.#summary, this.#total, this.#pager]) fill(stale);
    }
    this.#rows.ariaBusy = null;
  }

  #showRows(/** @type {any} */ answer, /** @type {AbortSignal} */ signal) {
    const { columns, live } = this.#report;
    const choose = (/** @type {string} */ sort) =>
      this.#change({
        sort,
        order: sort === answer.sort && answer.order === "desc" ? "asc" : "desc",
        page: "",
      });
    /** @type {{ url: string }[]} */
    const rows = answer.rows;
    const element = table(columns, rows, { ...answer, choose });
    fill(this.#rows, element);
    if (!live) return;
    watchRatings(
      rows.map(({ url }) => url),
      signal,
      (ratings) => {
        for (const row of rows) Object.assign(row, ratings.get(row.url));
        patch(element.tBodies[0], tableRows(columns, rows));
      },
    );
  }

  #showPager(/** @type {number} */ page, /** @type {number} */ pages) {
    const step = (/** @type {string} */ name, /** @type {number} */ to) => {
      const possible = to !== page && to >= 1 && to <= pages;
      const onclick = async () => {
        if (!possible) return;
        await this.#change({ page: to > 1 ? String(to) : "" });
        if (this.element.getBoundingClientRect().top < 0) this.#total.scrollIntoView({ block: "start" });
      };
      // The `disabled` attribute would make the button lose the keyboard's focus.
      return h("button", { name, className: "button small", ariaDisabled: String(!possible), onclick }, name);
    };
    const place = h("span", "muted", `Page ${integer(page)} of ${integer(pages)}`);
    fill(
      this.#pager,
      pages > 1 && [
        step("First", 1),
        step("Previous", page - 1),
        place,
        step("Next", page + 1),
        step("Last", pages),
      ],
    );
  }
}
