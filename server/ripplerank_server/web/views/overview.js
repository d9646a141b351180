// The overview of a page or site. All of it updates as the index changes.

import { reload, viewHref } from "../lib/address.js";
import { api } from "../lib/api.js";
import { repeat } from "../lib/live.js";
import { pageLink } from "../parts/cells.js";
import { DOMAIN, DR, PAGE, PASSES, UR, urlColumn } from "../parts/columns.js";
import { figure, pageParts, siteParts } from "../parts/figures.js";
import { historyCard } from "../parts/history.js";
import { card, command, emptyState, errorText } from "../parts/notices.js";
import { tableOrText } from "../parts/table.js";
import { h, patch } from "../shared/dom.js";
import { count, ordinal, plural } from "../shared/format.js";
import { createGauge, showGauge } from "../shared/gauge.js";
import { restsOnBaseline } from "../shared/rating.js";
import { absoluteUrl } from "../shared/text.js";
import { GAIN } from "./opportunities.js";
import { crawlNotice } from "./subject.js";

/** @import { Column } from "../parts/table.js" */
/** @import { Child } from "../shared/dom.js" */
/** @import { Subject } from "./subject.js" */

// A rating can change many times a second, and reports cost the server more than lookups do.
const PAUSE_MS = 2000;
const SITE_MS = 10_000;
const PREVIEW_ROWS = 5;
const LOW_DR = 10;

export async function pageOverview(/** @type {Subject} */ subject) {
  const { href, rating } = subject;
  const overview = await api("/v1/overview", subject.query, subject);
  const parts = h("div");
  const draw = () => patch(parts, pageParts(overview.strength));
  draw();
  whenChanged(subject, async () => {
    Object.assign(overview, await api("/v1/overview", subject.query, subject));
    draw();
  });

  const ur = ratingCard(subject, "ur", () => [
    overview.place
      ? `${ordinal(overview.place)} of ${plural(overview.site.pages, "page")} on its site`
      : "Not in the index",
    figure("Backlinks", count(subject.rating.backlinks), "from other sites", href("/backlinks")),
    figure(
      "Ref. domains",
      count(subject.rating.ref_domains),
      "sites that pass it strength",
      href("/domains"),
    ),
    figure("Internal links", count(subject.rating.internal_links), "from its own site", href("/internal")),
    figure(
      "Click depth",
      String(overview.depth ?? "–"),
      overview.depth === null ? "not reachable from home" : "from the home page",
    ),
  ]);
  const site = (/** @type {string} */ tab) => viewHref(`/site${tab}`, { site: rating.domain });
  const dr = ratingCard(subject, "dr", () => siteFigures(subject, overview, site));
  subject.updates.addEventListener("change", () => {
    if (subject.rating.known !== rating.known || subject.rating.status !== rating.status) reload();
  });
  // A page with no UR gets no chart, since a line at zero would look like a rating.
  if (subject.scores().ur.value === null) return h("div", "overview", ur, dr);

  const links = preview(
    subject,
    "/v1/backlinks",
    { kind: "all" },
    [urlColumn("source", "From"), UR, PASSES],
    "Nothing links here yet",
  );
  const next = () =>
    preview(
      subject,
      "/v1/opportunities",
      {},
      [urlColumn("source", "Add a link on"), UR, GAIN],
      "No page is left to link from",
    );
  return h(
    "div",
    "overview",
    ur,
    dr,
    historyCard(subject, overview),
    card("Why it has this UR", null, parts),
    card("Strongest links to it", seeAll(href(rating.backlinks ? "/backlinks" : "/internal")), links),
    rating.status === "live" && card("Best links to add", seeAll(href("/opportunities")), next()),
  );
}

export async function siteOverview(/** @type {Subject} */ subject) {
  const { href, query } = subject;
  const load = () =>
    Promise.all([
      api("/v1/overview", query, subject),
      api("/v1/domains", { ...query, limit: PREVIEW_ROWS }, subject),
    ]);
  const [overview, referring] = await load();
  if (!overview.site.place) return unknownSite(subject);
  const [notice, health, parts, domains] = [
    h("div", "notices"),
    h("div", "stats"),
    h("div", "breakdown"),
    h("div", "rows"),
  ];
  const draw = (/** @type {any} */ answer) => {
    const unknown = "The index has no page of this site. Crawl it to rate its pages:";
    patch(notice, !overview.site.pages && crawlNotice(unknown, subject.rating.url));
    patch(health, healthFigures(subject, overview.site));
    patch(parts, siteParts(answer), hasLowDr(subject.rating) && lowDrNote());
    patch(domains, tableOrText([DOMAIN, DR, PASSES], answer.rows, "No other site links here yet"));
  };
  draw(referring);
  whenChanged(subject, async () => {
    const [fresh, answer] = await load();
    Object.assign(overview, fresh);
    draw(answer);
  });

  // A crawl can change much of a site, and leave the one rating that is watched as it was.
  repeat(SITE_MS, subject.signal, async () => subject.updates.dispatchEvent(new Event("change")));

  const home = overview.site.home && h("small", "home", pageLink(overview.site.home));
  const pages = preview(subject, "/v1/top", {}, [PAGE, UR], "No pages yet");
  return [
    notice,
    h(
      "div",
      "overview",
      ratingCard(subject, "dr", () => siteFigures(subject, overview, href)),
      card("Inside the site", home, health),
      historyCard(subject, overview),
      card("Why it has this DR", null, parts),
      card("Top pages", seeAll(href("/pages")), pages),
      card("Strongest referring domains", seeAll(href("/domains")), domains),
    ),
  ];
}

function unknownSite(/** @type {Subject} */ subject) {
  repeat(PAUSE_MS, subject.signal, async () => {
    if ((await api("/v1/overview", subject.query, subject)).site.place) reload();
  });
  const advice =
    "Crawl it to rate its pages, and import a backlink export to rate the site. This view fills as they arrive.";
  return h(
    "section",
    "card",
    emptyState(
      "The index knows nothing of this site",
      advice,
      command("crawl", absoluteUrl(subject.rating.url)),
      h("a", { className: "button", href: "#/import" }, "Import a file"),
    ),
  );
}

/** @type {(subject: Subject, overview: any, href: (tab: string) => string) => [string, ...Child[]]} */
function siteFigures({ rating }, { site }, href) {
  const { baseline } = rating;
  const basis = restsOnBaseline(rating) ? "the DR rests on this" : "its links lift it higher";
  return [
    site.place ? `${ordinal(site.place)} of ${plural(site.sites, "site")} in the index` : "Not in the index",
    figure("Backlinks", count(site.backlinks), "to the whole site", href("/backlinks")),
    figure("Ref. domains", count(rating.site_ref_domains), "sites that vote for it", href("/domains")),
    figure("Pages", count(site.pages), "known to the index", href("/pages")),
    figure("Baseline", baseline?.toFixed(1) ?? "–", baseline === null ? "no outside ranking" : basis),
  ];
}

/** @type {(subject: Subject, site: any) => Child} */
const healthFigures = ({ href }, site) => [
  figure("Internal links", count(site.internal_links), "between its own pages", href("/internal")),
  figure(
    "Orphans",
    count(site.orphans),
    "no page of the site links to them",
    href("/pages", { orphans: true }),
  ),
  figure("Deleted pages", count(site.gone), "links to them are broken", href("/broken")),
  figure("Redirects", count(site.redirects), "each costs about a point", href("/redirects", { all: true })),
];

/**
 * Make a card with a gauge and its figures.
 * @param {Subject} subject
 * @param {"ur" | "dr"} name
 * @param {() => [string, ...Child[]]} describe Gives its place among others, and the figures.
 */
function ratingCard(subject, name, describe) {
  const title = name === "ur" ? "URL Rating" : "Domain Rating";
  const [dial, place, figures] = [createGauge(title), h("span", "muted"), h("div", "stats")];
  const first = subject.scores()[name].value;
  const draw = () => {
    const [position, ...rest] = describe();
    showGauge(dial, subject.scores()[name], first);
    patch(place, position);
    patch(figures, rest);
  };
  draw();
  for (const event of ["change", "loaded"]) subject.updates.addEventListener(event, draw);
  return card(title, place, h("div", "rating", dial, figures));
}

/**
 * Show a report's first rows. The rest of the view does not wait for them.
 * @param {Subject} subject
 * @param {string} path
 * @param {Record<string, string>} query
 * @param {Column[]} columns
 * @param {string} empty
 */
function preview(subject, path, query, columns, empty) {
  const element = h("div", "rows", h("div", "waiting"));
  const load = async () => {
    const { rows } = await api(path, { ...subject.query, ...query, limit: PREVIEW_ROWS }, subject);
    patch(element, tableOrText(columns, rows, empty));
  };
  load().catch(
    (error) => subject.signal.aborted || patch(element, emptyState("That did not work", errorText(error))),
  );
  whenChanged(subject, load);
  return element;
}

/** A well-known site may have DR 0 in a small index, so a low DR gets an explanation. */
const hasLowDr = (/** @type {Subject["rating"]} */ { dr, baseline }) => baseline === null && dr < LOW_DR;

const lowDrNote = () =>
  h(
    "p",
    "note muted",
    "It counts only the links that this index has seen. ",
    h("a", { href: "#/import" }, "Import backlinks or a ranking of domains"),
    " for the rest.",
  );

const seeAll = (/** @type {string} */ href) => h("a", { href }, "See all");

/** Call `load` after each change, at most once in `PAUSE_MS`, and retry until it succeeds. */
function whenChanged(/** @type {Subject} */ { updates, signal }, /** @type {() => Promise<void>} */ load) {
  let [changes, shown] = [0, 0];
  updates.addEventListener("change", () => changes++);
  repeat(PAUSE_MS, signal, async () => {
    const seen = changes;
    if (seen === shown) return;
    await load();
    shown = seen;
    updates.dispatchEvent(new Event("loaded"));
  });
}
