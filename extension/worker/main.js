// The background worker. The browser may stop it at any time, and any listener here starts it again.

import { checkUrl } from "../lib/privacy.js";
import { problemOf } from "../lib/problems.js";
import { loadSettings } from "../lib/settings.js";
import { rateLinks, rateResults } from "./overlays.js";
import { connectPopup, restart, syncTabs, updateTab } from "./tabs.js";

/** @import { Result } from "./overlays.js" */
/** @typedef {{ ask: "styles" } | { ask: "results", results: Result[] } | { ask: "links", addresses: string[] }} Question */

chrome.runtime.onStartup.addListener(syncTabs);
chrome.tabs.onActivated.addListener(syncTabs);
chrome.tabs.onRemoved.addListener(syncTabs);
chrome.tabs.onUpdated.addListener((_id, change, tab) => {
  // A reload keeps the address, but the browser wipes the tab's icon.
  if (tab.active && (change.url || change.status)) void updateTab(tab);
});
chrome.storage.onChanged.addListener(restart);
chrome.runtime.onConnect.addListener(connectPopup);
chrome.runtime.onMessage.addListener((question, sender, reply) => {
  answer(question, sender.url ?? "").then(
    (value) => reply({ value }),
    (error) => reply({ problem: problemOf(error) }),
  );
  return true;
});

// The alarm restarts a stopped worker. Otherwise the icon would go stale while the user reads one page.
chrome.alarms.onAlarm.addListener(syncTabs);
void chrome.alarms.create("wake", { periodInMinutes: 0.5 });

void syncTabs();

/**
 * Answer a content script, with null if the user wants nothing shown on its page.
 * @param {Question} question
 * @param {string} page
 */
async function answer(question, page) {
  if (question.ask === "styles") return (await fetch(chrome.runtime.getURL("content/overlay.css"))).text();
  const settings = await loadSettings();
  if (checkUrl(page, settings).reason) return null;
  if (question.ask === "links") return rateLinks(settings, question.addresses);
  return settings.overlay ? rateResults(settings, question.results) : null;
}
