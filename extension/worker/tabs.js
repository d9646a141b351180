// Follows the active tab of each window, and keeps its icon and any open popup current.

import { checkUrl } from "../lib/privacy.js";
import { problemOf } from "../lib/problems.js";
import { loadSettings } from "../lib/settings.js";
import { Watch } from "../shared/watch.js";
import { showIcon } from "./icon.js";

/** @import { State, TabState } from "../lib/state.js" */

// The old numbers stay this long before a placeholder replaces them, so that a quick answer causes no blink.
const PLACEHOLDER_DELAY_MS = 150;

/** @type {chrome.tabs.Tab[]} */
let tabs = [];
/** @type {Set<chrome.runtime.Port>} */
const popups = new Set();
/** @type {ReturnType<typeof setTimeout> | undefined} */
let placeholderTimer;
let session = start();

async function start() {
  const settings = await loadSettings();
  return { settings, watch: new Watch(settings, show) };
}

/** Read the active tabs from the browser, and rate them. Background tabs are never looked up. */
export async function syncTabs() {
  await rate(await chrome.tabs.query({ active: true }));
}

/** Rate an active tab from its update event, since querying the browser is slow during a navigation. */
export async function updateTab(/** @type {chrome.tabs.Tab} */ tab) {
  if (!tabs.some(({ id }) => id === tab.id)) return syncTabs();
  await rate(tabs.map((old) => (old.id === tab.id ? tab : old)));
}

async function rate(/** @type {chrome.tabs.Tab[]} */ front) {
  tabs = front;
  const { settings, watch } = await session;
  watch.set(tabs.flatMap((tab) => checkUrl(tab.url ?? "", settings).url ?? []));
  await show();
}

/** Reconnect after the settings have changed. */
export async function restart() {
  const old = session;
  session = start();
  (await old).watch.close();
  await syncTabs();
}

/** Send a popup the state of its window's active tab as it changes. The port's name is the window's id. */
export async function connectPopup(/** @type {chrome.runtime.Port} */ popup) {
  popups.add(popup);
  popup.onDisconnect.addListener(() => popups.delete(popup));
  await syncTabs();
}

async function show(mayWait = true) {
  const { settings, watch } = await session;
  clearTimeout(placeholderTimer);
  for (const { id: tabId, windowId, url: address = "" } of tabs) {
    if (tabId === undefined) continue;
    const { url, reason } = checkUrl(address, settings);
    /** @type {TabState} */
    const tab = { tabId, address, state: reason ? { kind: "withheld", reason } : stateOf(watch, url) };
    if (mayWait && tab.state.kind === "waiting") {
      clearTimeout(placeholderTimer);
      placeholderTimer = setTimeout(show, PLACEHOLDER_DELAY_MS, false);
      continue;
    }
    showIcon(tabId, tab.state);
    for (const popup of popups) if (popup.name === String(windowId)) popup.postMessage(tab);
  }
}

/** @returns {State} */
function stateOf(/** @type {Watch} */ { answers, error }, /** @type {string} */ url) {
  if (error) return { kind: "failed", problem: problemOf(error) };
  const answer = answers.get(url);
  if (!answer) return { kind: "waiting" };
  if (!("error" in answer)) return { kind: "rated", rating: answer };
  return { kind: "refused", problem: { title: "Cannot be rated", detail: answer.error } };
}
