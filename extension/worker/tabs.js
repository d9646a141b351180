// Follows the front tab of each window, and keeps its icon and any open popup current.

import { screen } from "../lib/privacy.js";
import { problemOf } from "../lib/problems.js";
import { loadSettings } from "../lib/settings.js";
import { Watch } from "../shared/watch.js";
import { showIcon } from "./icon.js";

/** @import { State, TabState } from "../lib/state.js" */

// A quick answer replaces the old numbers without a blink. A slow one must not leave them on another page.
const PATIENCE_MS = 150;

/** @type {chrome.tabs.Tab[]} */
let tabs = [];
/** @type {Set<chrome.runtime.Port>} */
const popups = new Set();
/** @type {ReturnType<typeof setTimeout> | undefined} */
let patience;
let session = start();

async function start() {
  const settings = await loadSettings();
  return { settings, watch: new Watch(settings, show) };
}

/** Catch up with the browser's tabs. Tabs in the background are never looked up. */
export async function follow() {
  await rate(await chrome.tabs.query({ active: true }));
}

/** Take the news of a front tab as it comes. During a navigation the browser is busy, and slow to be asked. */
export async function update(/** @type {chrome.tabs.Tab} */ tab) {
  if (!tabs.some(({ id }) => id === tab.id)) return follow();
  await rate(tabs.map((old) => (old.id === tab.id ? tab : old)));
}

async function rate(/** @type {chrome.tabs.Tab[]} */ front) {
  tabs = front;
  const { settings, watch } = await session;
  watch.set(tabs.flatMap((tab) => screen(tab.url ?? "", settings).url ?? []));
  await show();
}

/** Start again under changed settings. */
export async function restart() {
  const old = session;
  session = start();
  (await old).watch.close();
  await follow();
}

/** Keep a popup told about the front tab of the window whose id is the port's name. */
export async function serve(/** @type {chrome.runtime.Port} */ popup) {
  popups.add(popup);
  popup.onDisconnect.addListener(() => popups.delete(popup));
  await follow();
}

async function show(patient = true) {
  const { settings, watch } = await session;
  clearTimeout(patience);
  for (const { id: tabId, windowId, url: address = "" } of tabs) {
    if (tabId === undefined) continue;
    const { url, reason } = screen(address, settings);
    /** @type {TabState} */
    const tab = { tabId, address, state: reason ? { kind: "withheld", reason } : stateOf(watch, url) };
    if (patient && tab.state.kind === "waiting") {
      clearTimeout(patience);
      patience = setTimeout(show, PATIENCE_MS, false);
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
