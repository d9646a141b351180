// What the explorer takes from the extension. routes/web.py must serve each of these, and what they import.

export { byId } from "../../../../extension/lib/dom.js";
export { count, median, score, scores } from "../../../../extension/lib/rating.js";
export { bare, shellCommand } from "../../../../extension/lib/text.js";
export { showGauge } from "../../../../extension/popup/gauge.js";
export { Watch } from "../../../../extension/worker/watch.js";

/** @typedef {import("../../../../extension/lib/rating.js").Rating} Rating */
/** @typedef {import("../../../../extension/lib/settings.js").Settings} Settings */
