// The home view shows what the index holds, how to fill it, and the extension.

import { api } from "../lib/api.js";
import { repeat } from "../lib/live.js";
import { DOMAIN, DR } from "../parts/columns.js";
import { figure } from "../parts/figures.js";
import { card, heading } from "../parts/notices.js";
import { table } from "../parts/table.js";
import { h, patch } from "../shared/dom.js";
import { integer, plural } from "../shared/format.js";
import { extensionCard } from "./extension.js";
import { importCards } from "./import.js";
import { PAGES } from "./top.js";

/** @import { Context } from "../router.js" */

const STATUS_MS = 1000;
const SITES_MS = 5000;

const TOOLS = [
  ["#/what-if", "What if", "Try a link, a redirect or a deletion before you make it."],
  ["#/compare", "Compare", "Put the pages that rank for a keyword side by side."],
  ["#/gap", "Link gap", "Find the sites that link to your competitors and not to you."],
  ["#/import", "Import", "Add a crawl, a backlink export or a ranking of domains."],
];

export async function home(/** @type {Context} */ context) {
  const status = await api("/v1/status", {}, context);
  const sites = () => api("/v1/sites", { limit: 8, sort: "pages" }, context);
  if (status.loaded && !status.sites) return emptyIndex(context, status);

  const [figures, notice, rows] = [
    h("div", "stats row large"),
    h("div", "notices"),
    h("div", "rows", h("div", "waiting")),
  ];
  const showStatus = (/** @type {any} */ now) => {
    patch(figures, counts(now));
    patch(notice, statusWarning(now));
  };
  const showSites = async () => patch(rows, table([DOMAIN, DR, PAGES], (await sites()).rows));
  showStatus(status);
  repeat(STATUS_MS, context.signal, () =>
    api("/v1/status", {}, context).then(showStatus, () =>
      patch(notice, warning("The server does not answer. These are the last figures received.")),
    ),
  );
  showSites().catch(() => {});
  repeat(SITES_MS, context.signal, showSites);

  const tools = TOOLS.map(([href, name, description]) =>
    h("a", { className: "tool", href }, h("b", "", name), h("span", "muted", description)),
  );
  return [
    heading(
      "See why a page has its rating",
      "Search for a domain or a page to see its links, what changed, and which link to add next.",
    ),
    notice,
    h("section", { className: "card", ariaLabel: "The index" }, figures),
    h(
      "div",
      "pair lead",
      card("Largest sites", h("a", { href: "#/sites?sort=pages" }, "See all"), rows),
      card("Tools", null, h("div", "toolbox", tools)),
    ),
    extensionCard(),
  ];
}

function counts(/** @type {any} */ status) {
  const shown = (/** @type {string} */ name) => (status.loaded ? integer(status[name]) : "–");
  return [
    figure("Sites", shown("sites"), "with pages or a baseline", "#/sites"),
    figure("Pages", shown("pages"), "crawled or linked to"),
    figure("Links", shown("links"), "between those pages"),
    figure(
      "Links added",
      shown("links_added"),
      `and ${shown("links_removed")} removed, since the server started`,
    ),
  ];
}

const warning = (/** @type {string} */ text) =>
  h("div", { className: "notice warn", role: "status" }, h("p", "", text));

function statusWarning(/** @type {any} */ { loaded, ready, topic, broker_connected, lag }) {
  if (!loaded) return warning("The server is still loading its links. Reports follow once that is done.");
  if (broker_connected === false)
    return warning(`Kafka is unreachable, so the ratings are not changing. The topic is “${topic}”.`);
  return !ready && warning(`Catching up with the topic “${topic}”: ${plural(lag, "message")} to go.`);
}

/** @type {(context: Context, status: any) => import("../shared/dom.js").Child} */
function emptyIndex(context, status) {
  const notice = h("div", "notices", statusWarning(status));
  repeat(STATUS_MS, context.signal, async () => {
    const now = await api("/v1/status", {}, context);
    const held = h(
      "p",
      "",
      `The index now holds ${plural(now.sites, "site")}, ${plural(now.pages, "page")} and ${plural(now.links, "link")}.`,
    );
    const explore = h("a", { className: "button primary", href: "#/sites?sort=pages" }, "Explore them");
    patch(
      notice,
      statusWarning(now),
      now.sites > 0 && h("div", { className: "notice good", role: "status" }, held, explore),
    );
  });
  return [
    heading(
      "Welcome to Ripplerank",
      "It rates pages and sites by their links, and starts with none. Give it some in any of these ways.",
    ),
    notice,
    importCards(context, status),
    extensionCard(),
  ];
}
