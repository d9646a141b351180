// The overview of a page or site. All of it updates as the index changes.

import { reload, viewHref } from "../lib/address.js";
import { api } from "../lib/api.js";
import { repeat } from "../lib/live.js";
import { pageLink } from "../parts/cells.js";
import { urlColumn } from "../parts/columns.js";
import { DOMAIN, DR, PAGE, PASSES, UR } from "../parts/common-columns.js";
import { figure, pageParts, siteParts } from "../parts/figures.js";
import { historyCard } from "../parts/history.js";
import { card, crawlCommand, emptyState, errorText, notice } from "../parts/notices.js";
import { tableOrText } from "../parts/table.js";
import { h, patch } from "../shared/dom.js";
import { count, ordinal, plural } from "../shared/format.js";
import { createGauge, showGauge } from "../shared/gauge.js";
import { restsOnBaseline } from "../shared/rating.js";
import { GAIN } from "./opportunities.js";

/** @import { Query } from "../lib/address.js" */
/** @import { Column } from "../parts/table.js" */
/** @import { Child } from "../shared/dom.js" */
/** @import { Subject } from "./subject.js" */

// A rating can change many times a second, and reports cost the server more than lookups do.
const PAUSE_MS = 2000;
const SITE_MS = 10_000;
const PREVIEW_ROWS = 5;
const LOW_DR = 10;
const LINKS = [urlColumn("source", "From"), UR, PASSES];
const OPPORTUNITIES = [urlColumn("source", "Add a link on"), UR, GAIN];

export async function pageOverview(/** @type {Subject} */ subject) {
  const { href, rating } = subject;
  const overview = await liveReport(subject, "/v1/overview");
  const siteHref = (/** @type {string} */ tab) => viewHref(`/site${tab}`, { site: rating.domain });
  const ratings = [
    ratingCard(subject, "ur", () => pageFigures(subject, overview)),
    ratingCard(subject, "dr", () => siteFigures(subject, overview, siteHref)),
  ];
  subject.updates.addEventListener("change", () => {
    if (subject.rating.known !== rating.known || subject.rating.status !== rating.status) reload();
  });
  // A page with no UR gets no chart, since a line at zero would look like a rating.
  if (subject.scores().ur.value === null) return h("div", "overview", ratings);

  const parts = redrawn(subject, "", () => pageParts(overview.strength));
  const links = preview(subject, "/v1/backlinks", LINKS, "Nothing links here yet", { kind: "all" });
  const next =
    rating.status === "live" &&
    preview(subject, "/v1/opportunities", OPPORTUNITIES, "No page is left to link from");
  return h(
    "div",
    "overview",
    ratings,
    historyCard(subject, overview),
    card("Why it has this UR", null, parts),
    card("Strongest links to it", seeAll(href(rating.backlinks ? "/backlinks" : "/internal")), links),
    next && card("Best links to add", seeAll(href("/opportunities")), next),
  );
}

export async function siteOverview(/** @type {Subject} */ subject) {
  const { href } = subject;
  const [overview, referring] = await Promise.all([
    liveReport(subject, "/v1/overview"),
    liveReport(subject, "/v1/domains", { limit: PREVIEW_ROWS }),
  ]);
  if (!overview.site.place) return unknownSite(subject);
  // A crawl can change much of a site, and leave the one rating that is watched as it was.
  repeat(SITE_MS, subject.signal, async () => subject.updates.dispatchEvent(new Event("change")));

  const noPages = "The index has no page of this site. Crawl it to rate its pages:";
  const home = overview.site.home && h("small", "home", pageLink(overview.site.home));
  const health = redrawn(subject, "stats", () => healthFigures(subject, overview.site));
  const parts = redrawn(subject, "breakdown", () => [siteParts(referring), lowDrNote(subject.rating)]);
  const pages = preview(subject, "/v1/top", [PAGE, UR], "No pages yet");
  const domains = redrawn(subject, "rows", () =>
    tableOrText([DOMAIN, DR, PASSES], referring.rows, "No other site links here yet"),
  );
  return [
    redrawn(
      subject,
      "notices",
      () => !overview.site.pages && notice("", noPages, crawlCommand(subject.rating.url)),
    ),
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
  const ways = [
    crawlCommand(subject.rating.url),
    h("a", { className: "button", href: "#/import" }, "Import a file"),
  ];
  return h("section", "card", emptyState("The index knows nothing of this site", advice, ways));
}

/** @type {(subject: Subject, overview: any) => [string, ...Child[]]} */
function pageFigures({ rating, href }, { place, depth, site }) {
  const reach = depth === null ? "not reachable from home" : "from the home page";
  return [
    place ? `${ordinal(place)} of ${plural(site.pages, "page")} on its site` : "Not in the index",
    figure("Backlinks", count(rating.backlinks), "from other sites", href("/backlinks")),
    figure("Ref. domains", count(rating.ref_domains), "sites that pass it strength", href("/domains")),
    figure("Internal links", count(rating.internal_links), "from its own site", href("/internal")),
    figure("Click depth", String(depth ?? "–"), reach),
  ];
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
 * @type {(subject: Subject, path: string, columns: Column[], empty: string, query?: Query) => HTMLElement}
 */
function preview(subject, path, columns, empty, query) {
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
function lowDrNote(/** @type {Subject["rating"]} */ { dr, baseline }) {
  if (baseline !== null || dr >= LOW_DR) return null;
  const link = h("a", { href: "#/import" }, "Import backlinks or a ranking of domains");
  return h("p", "note muted", "It counts only the links that this index has seen. ", link, " for the rest.");
}

const seeAll = (/** @type {string} */ href) => h("a", { href }, "See all");

/**
 * Return a report's answer. The object is updated in place after each change of the subject.
 * @type {(subject: Subject, path: string, query?: Query) => Promise<any>}
 */
async function liveReport(subject, path, query) {
  const load = () => api(path, { ...subject.query, ...query }, subject);
  const answer = await load();
  whenChanged(subject, async () => Object.assign(answer, await load()));
  return answer;
}

/**
 * Make an element whose content is drawn again whenever a report has been reloaded.
 * @type {(subject: Subject, className: string, content: () => Child) => HTMLElement}
 */
function redrawn({ updates }, className, content) {
  const element = h("div", className, content());
  updates.addEventListener("loaded", () => patch(element, content()));
  return element;
}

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
