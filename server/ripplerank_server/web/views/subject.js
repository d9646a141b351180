// The subject is the page or site that a view is about. Its views share a heading, live ratings and tabs.

import { viewHref } from "../lib/address.js";
import { api } from "../lib/api.js";
import { watchRatings } from "../lib/live.js";
import { chip, externalLink, pageLink, statusTag } from "../parts/cells.js";
import { crawlCommand, emptyState, heading, notice } from "../parts/notices.js";
import { reportTable } from "../parts/report.js";
import { h, patch } from "../shared/dom.js";
import { score, scores } from "../shared/rating.js";
import { shortUrl } from "../shared/text.js";
import { whatIfHref } from "./what-if.js";

/** @import { Report } from "../parts/report.js" */
/** @import { Context, View } from "../router.js" */
/** @import { Child } from "../shared/dom.js" */
/** @import { Rating } from "../shared/rating.js" */

/**
 * @typedef {object} About
 * @property {"page" | "site"} scope
 * @property {{ url: string } | { site: string }} query Names it in a request or an address.
 * @property {("ur" | "dr")[]} ratingNames The ratings that it has.
 * @property {Rating} rating Its latest rating. For a site, this is the rating of the address that was typed.
 * @property {() => ReturnType<typeof scores>} scores Its latest UR and DR, as they are shown.
 * @property {(tab: string, more?: import("../lib/address.js").Query) => string} href The address of one of its tabs.
 */

/** @typedef {Context & About} Subject */
/** @typedef {{ path: string, title: string, view: (subject: Subject) => Promise<Child> }} Tab */

/**
 * Make a tab that shows a report of the subject as a table, under its title and a `lead` sentence.
 * @type {(path: string, title: string, describe: (subject: Subject) => Report & { lead: string }) => Tab}
 */
export const reportTab = (path, title, describe) => ({
  path,
  title,
  async view(subject) {
    const { lead, query, ...report } = describe(subject);
    return [
      heading(title, lead, "h2"),
      await reportTable(subject, { ...report, query: { ...subject.query, ...query } }),
    ];
  },
});

/** @type {(scope: About["scope"], tabs: Tab[]) => [string, View][]} */
export const subjectViews = (scope, tabs) =>
  tabs.map((tab) => [`/${scope}${tab.path}`, (context) => subjectView(context, scope, tabs, tab)]);

/** @type {(context: Context, scope: About["scope"], tabs: Tab[], shown: Tab) => Promise<Child>} */
async function subjectView(context, scope, tabs, shown) {
  const name = context.params.get(scope === "page" ? "url" : "site");
  if (!name) return emptyState(`Which ${scope}?`, "Enter it in the search box above.");
  const query = scope === "page" ? { url: name } : { site: name };
  const rating = await api("/v1/rating", { url: name }, context);
  // A lookup cannot tell a site that nothing links to from one that the index lacks.
  const hasPages =
    scores(rating).dr.value === null && (await api("/v1/overview", { site: name }, context)).site.pages > 0;
  /** @type {Subject} */
  const subject = {
    ...context,
    scope,
    query,
    ratingNames: scope === "page" ? ["ur", "dr"] : ["dr"],
    rating,
    scores: () => ({ ...scores(subject.rating), ...(hasPages && { dr: score(subject.rating.dr) }) }),
    href: (tab, more) => viewHref(`/${scope}${tab}`, { ...query, ...more }),
  };
  const links = tabs.map(({ path, title }) =>
    h("a", { href: subject.href(path), ariaCurrent: path === shown.path ? "page" : null }, title),
  );
  const content = await shown.view(subject);
  const [header, notices] = [h("header", "subject"), h("div", "notices")];
  const draw = (/** @type {boolean} */ connected) => {
    patch(header, title(subject), liveRatings(subject, connected));
    patch(notices, scope === "page" && pageNotice(subject.rating));
  };
  draw(true);
  watchRatings([name], context.signal, (ratings) => {
    const [before, now] = [subject.rating, ratings.get(name)];
    subject.rating = now ?? before;
    draw(Boolean(now));
    if (JSON.stringify(before) !== JSON.stringify(subject.rating))
      context.updates.dispatchEvent(new Event("change"));
  });
  return [header, h("nav", { className: "tabs", ariaLabel: "Reports" }, links), notices, content];
}

function title(/** @type {Subject} */ { scope, rating }) {
  const { url, domain } = rating;
  const name = scope === "page" ? shortUrl(url) : domain;
  const link = (/** @type {string} */ path, /** @type {string} */ text) =>
    h("a", { href: viewHref(path, { site: domain }) }, text);
  const above =
    scope === "page"
      ? ["A page of ", link("/site", domain)]
      : ["The whole site, with its subdomains · ", link("/gap", "Link gap")];
  const address = [h("h1", { title: name }, name), externalLink(url), scope === "page" && statusTag(rating)];
  return h("div", "name", h("p", "muted", above), h("div", "address", address));
}

function liveRatings(/** @type {Subject} */ { scope, scores }, /** @type {boolean} */ connected) {
  const { ur, dr } = scores();
  const [className, text, title] = connected
    ? ["pulse", "Live", "The ratings change here as link events arrive"]
    : ["pulse off", "Reconnecting", "These are the last ratings received"];
  return h(
    "div",
    "standing",
    h("span", { className, title, role: "status" }, text),
    scope === "page" && h("span", "", "UR ", chip(ur.value)),
    h("span", "", "DR ", chip(dr.value)),
  );
}

function pageNotice(/** @type {Rating} */ { url, known, status, redirects_to }) {
  if (redirects_to)
    return notice("warn", "This page redirects, and passes what it receives to", pageLink(redirects_to));
  if (status === "gone") {
    const advice = h("a", { href: whatIfHref("redirect", url) }, "See what a redirect would reclaim.");
    return notice("warn", ["This page is deleted, so the links to it are broken. ", advice]);
  }
  const unknown = "The index has no link to or from this page. Crawl its site to rate it:";
  return !known && notice("", unknown, crawlCommand(url));
}
