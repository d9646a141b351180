// The popup shows what the worker knows about its window's active tab, for as long as it is open.

import { DEFAULTS, loadSettings, parseSites, saveSettings } from "../lib/settings.js";
import { whyUnrated } from "../lib/state.js";
import { byId, setText } from "../shared/dom.js";
import { count } from "../shared/format.js";
import { createGauge, showGauge } from "../shared/gauge.js";
import { caption, restsOnBaseline, scores } from "../shared/rating.js";
import { readableUrl, shellCommand, shortUrl } from "../shared/text.js";
import { showDetails } from "./details.js";
import { pageView, siteView } from "./explorer.js";

/** @import { TabState } from "../lib/state.js" */
/** @import { Rating } from "../shared/rating.js" */

const [settings, { id: windowId }] = await Promise.all([loadSettings(), chrome.windows.getCurrent()]);
/** @type {TabState} */
let tab;
/** @type {Rating | undefined} */
let firstSeen;
const urGauge = byId("ur").appendChild(createGauge("URL Rating"));
const drGauge = byId("dr").appendChild(createGauge("Domain Rating"));

connect();
byId("options").onclick = byId("open-options").onclick = () => chrome.runtime.openOptionsPage();
byId("ignore").onclick = async () => {
  const { ignored } = await loadSettings();
  await saveSettings({ ignored: [...new Set([...ignored, ...parseSites(new URL(tab.address).hostname)])] });
};
byId("copy").onclick = async () => {
  await navigator.clipboard.writeText(byId("command").textContent);
  setText(byId("copy"), "Copied");
};
byId("links").onclick = async () => {
  const files = ["/content/panel.js", "/content/links.js"];
  try {
    await chrome.scripting.executeScript({ target: { tabId: tab.tabId }, files });
    window.close();
  } catch {
    byId("links-problem").hidden = false;
  }
};

function connect() {
  const port = chrome.runtime.connect({ name: String(windowId) });
  port.onMessage.addListener(show);
  // Connecting starts a worker that was stopped.
  port.onDisconnect.addListener(() => setTimeout(connect, 250));
}

function show(/** @type {TabState} */ latest) {
  if (JSON.stringify(latest) === JSON.stringify(tab)) return;
  tab = latest;
  const { state } = tab;
  const page = /^https?:/.test(tab.address) ? new URL(tab.address) : undefined;
  setText(byId("host"), page?.host ?? "Ripplerank");
  setText(byId("path"), page ? readableUrl(page.pathname + page.search) : "");
  byId("ignore").hidden = state.kind === "withheld";
  byId("rated").hidden = state.kind !== "rated";
  byId("unrated").hidden = state.kind === "rated";
  if (state.kind === "rated") return showRating(state.rating);

  const { title, detail } = whyUnrated(state);
  setText(byId("problem"), title);
  setText(byId("fix"), detail);
  setText(byId("announcement"), title);
  byId("unrated").className = state.kind;
  byId("open-options").hidden = !detail.includes("options");
}

function showRating(/** @type {Rating} */ rating) {
  if (firstSeen?.url !== rating.url) firstSeen = rating;
  const { ur, dr } = scores(rating);
  showGauge(urGauge, ur, firstSeen.ur);
  showGauge(drGauge, dr, firstSeen.dr);
  setText(byId("announcement"), caption({ ur, dr }));

  setText(byId("backlinks"), rating.known ? count(rating.backlinks) : "–");
  setText(byId("ref-domains"), rating.known ? count(rating.ref_domains) : "–");
  setText(byId("internal-links"), rating.known ? count(rating.internal_links) : "–");
  setText(byId("site-ref-domains"), count(rating.site_ref_domains));
  setText(byId("baseline"), rating.baseline === null ? "none" : String(Math.round(rating.baseline)));
  setText(byId("basis"), restsOnBaseline(rating) ? "its baseline" : "its links");
  byId("page-counts").hidden = byId("site-counts").hidden = dr.value === null;

  byId("gone").hidden = rating.status !== "gone";
  byId("redirect").hidden = !rating.redirects_to;
  if (rating.redirects_to) {
    const target = byId("redirect-target", HTMLAnchorElement);
    setText(target, shortUrl(rating.redirects_to));
    target.href = pageView(settings.server, rating.redirects_to);
  }

  byId("unknown").hidden = rating.known;
  byId("import").hidden = dr.value !== null;
  setText(byId("command"), crawlCommand(new URL(rating.url).origin));

  byId("explore", HTMLAnchorElement).href = rating.known
    ? pageView(settings.server, rating.url)
    : siteView(settings.server, rating.domain);
  void showDetails(settings, rating);
}

function crawlCommand(/** @type {string} */ site) {
  const server = settings.server === DEFAULTS.server ? [] : ["--server", settings.server];
  return shellCommand("ripplerank", "crawl", site, ...server);
}
