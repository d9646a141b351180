// What the views of one page or site share: its name, its live ratings and the tabs.

import { viewOf } from "../lib/address.js";
import { ask } from "../lib/api.js";
import { watchRatings } from "../lib/live.js";
import { chip, outside, pageLink, statusTag } from "../parts/cells.js";
import { command, nothing } from "../parts/notices.js";
import { h, refill } from "../shared/dom.js";
import { score, scores } from "../shared/rating.js";
import { absolute, bare } from "../shared/text.js";
import { tryOut } from "./what-if.js";

/** @import { Context, View } from "../router.js" */
/** @import { Child } from "../shared/dom.js" */
/** @import { Rating } from "../shared/rating.js" */

/**
 * @typedef {object} About
 * @property {"page" | "site"} scope
 * @property {{ url: string } | { site: string }} query What names it in a request or an address.
 * @property {Rating} rating The latest. A site has that of the address that named it.
 * @property {() => ReturnType<typeof scores>} scores Its latest UR and DR, as they are shown.
 * @property {(tab: string, more?: import("../lib/address.js").Query) => string} href The address of one of its tabs.
 */

/** @typedef {Context & About} Subject */
/** @typedef {{ path: string, title: string, view: (subject: Subject) => Promise<Child> }} Tab */

/** @type {(scope: About["scope"], tabs: Tab[]) => [string, View][]} */
export const subjectViews = (scope, tabs) =>
  tabs.map((tab) => [`/${scope}${tab.path}`, (context) => frame(context, scope, tabs, tab)]);

/** @type {(context: Context, scope: About["scope"], tabs: Tab[], shown: Tab) => Promise<Child>} */
async function frame(context, scope, tabs, shown) {
  const name = context.params.get(scope === "page" ? "url" : "site");
  if (!name) return nothing(`Which ${scope}?`, "Enter it in the search box above.");
  const query = scope === "page" ? { url: name } : { site: name };
  const rating = await ask("/v1/rating", { url: name }, context);
  // A lookup cannot tell a site that nothing links to from one that the index lacks.
  const hasPages =
    scores(rating).dr.value === null && (await ask("/v1/overview", { site: name }, context)).site.pages > 0;
  /** @type {Subject} */
  const subject = {
    ...context,
    scope,
    query,
    rating,
    scores: () => ({ ...scores(subject.rating), ...(hasPages && { dr: score(subject.rating.dr) }) }),
    href: (tab, more) => viewOf(`/${scope}${tab}`, { ...query, ...more }),
  };
  const links = tabs.map(({ path, title }) =>
    h("a", { href: subject.href(path), ariaCurrent: path === shown.path ? "page" : null }, title),
  );
  const content = await shown.view(subject);
  const [header, notice] = [h("header", "subject"), h("div", "notices")];
  const draw = (/** @type {boolean} */ connected) => {
    refill(header, title(subject), standing(subject, connected));
    refill(notice, scope === "page" && pageNotice(subject.rating));
  };
  draw(true);
  watchRatings([name], context.signal, (ratings) => {
    const [before, now] = [subject.rating, ratings.get(name)];
    subject.rating = now ?? before;
    draw(Boolean(now));
    if (JSON.stringify(before) !== JSON.stringify(subject.rating))
      context.news.dispatchEvent(new Event("change"));
  });
  return [header, h("nav", { className: "tabs", ariaLabel: "Reports" }, links), notice, content];
}

function title(/** @type {Subject} */ { scope, rating }) {
  const { url, domain } = rating;
  const [name, above] =
    scope === "page"
      ? [bare(url), ["A page of ", h("a", { href: viewOf("/site", { site: domain }) }, domain)]]
      : [
          domain,
          [
            "The whole site, with its subdomains · ",
            h("a", { href: viewOf("/gap", { site: domain }) }, "Link gap"),
          ],
        ];
  return h(
    "div",
    "name",
    h("p", "muted", above),
    h("div", "address", h("h1", { title: name }, name), outside(url), scope === "page" && statusTag(rating)),
  );
}

function standing(/** @type {Subject} */ { scope, scores }, /** @type {boolean} */ connected) {
  const { ur, dr } = scores();
  return h(
    "div",
    "standing",
    connected
      ? h(
          "span",
          { className: "pulse", role: "status", title: "The ratings change here as link events arrive" },
          "Live",
        )
      : h(
          "span",
          { className: "pulse off", role: "status", title: "These are the last ratings heard" },
          "Reconnecting",
        ),
    scope === "page" && h("span", "", "UR ", chip(ur.value)),
    h("span", "", "DR ", chip(dr.value)),
  );
}

function pageNotice(/** @type {Rating} */ { url, known, status, redirects_to }) {
  if (redirects_to)
    return h(
      "div",
      "notice warn",
      h("p", "", "This page redirects, and passes what it receives to"),
      pageLink(redirects_to),
    );
  if (status === "gone") {
    const advice = h("a", { href: tryOut("redirect", url) }, "See what a redirect would reclaim.");
    return h(
      "div",
      "notice warn",
      h("p", "", "This page is deleted, so the links to it are broken. ", advice),
    );
  }
  return !known && crawlNotice("The index has no link to or from this page. Crawl its site to rate it:", url);
}

export const crawlNotice = (/** @type {string} */ text, /** @type {string} */ url) =>
  h("div", "notice", h("p", "", text), command("crawl", absolute(url)));
