// The home view shows what the index holds, how to fill it, and the extension.

import { api } from "../lib/api.js";
import { repeat } from "../lib/live.js";
import { primaryLink } from "../parts/cells.js";
import { DOMAIN, DR } from "../parts/common-columns.js";
import { figure } from "../parts/figures.js";
import { card, heading, notice } from "../parts/notices.js";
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
  const loadStatus = () => api("/v1/status", {}, context);
  const status = await loadStatus();
  const notices = h("div", "notices", statusWarning(status));
  if (status.loaded && !status.sites) {
    repeat(STATUS_MS, context.signal, async () => {
      const now = await loadStatus();
      patch(notices, statusWarning(now), now.sites > 0 && firstSites(now));
    });
    const lead =
      "It rates pages and sites by their links, and starts with none. Give it some in any of these ways.";
    return [heading("Welcome to Ripplerank", lead), notices, importCards(context, status), extensionCard()];
  }

  const figures = h("div", "stats row large", counts(status));
  repeat(STATUS_MS, context.signal, async () => {
    const now = await loadStatus().catch(() => null);
    if (now) patch(figures, counts(now));
    patch(notices, statusWarning(now));
  });
  const rows = h("div", "rows", h("div", "waiting"));
  const showSites = async () => {
    const sites = await api("/v1/sites", { limit: 8, sort: "pages" }, context);
    patch(rows, table([DOMAIN, DR, PAGES], sites.rows));
  };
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
    notices,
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

/** @type {typeof notice} */
const statusNotice = (...content) => Object.assign(notice(...content), { role: "status" });
const warning = (/** @type {string} */ text) => statusNotice("warn", text);

function statusWarning(/** @type {any} */ status) {
  if (!status) return warning("The server does not answer. These are the last figures received.");
  const { loaded, ready, topic, broker_connected, lag } = status;
  if (!loaded) return warning("The server is still loading its links. Reports follow once that is done.");
  if (broker_connected === false)
    return warning(`Kafka is unreachable, so the ratings are not changing. The topic is “${topic}”.`);
  return !ready && warning(`Catching up with the topic “${topic}”: ${plural(lag, "message")} to go.`);
}

function firstSites(/** @type {any} */ { sites, pages, links }) {
  const held = `${plural(sites, "site")}, ${plural(pages, "page")} and ${plural(links, "link")}`;
  return statusNotice(
    "good",
    `The index now holds ${held}.`,
    primaryLink("Explore them", "#/sites?sort=pages"),
  );
}
