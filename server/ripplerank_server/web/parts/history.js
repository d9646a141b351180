// The overview's chart shows ratings by day, or by the second while the view is open.

import { repeat } from "../lib/live.js";
import { fill, h } from "../shared/dom.js";
import { DAY_MS } from "../shared/format.js";
import { Chart, pointsOf } from "./chart.js";
import { choice } from "./filters.js";
import { card } from "./notices.js";

/** @import { Subject } from "../views/subject.js" */
/** @import { Point } from "./chart.js" */

const LIVE_MS = 10 * 60_000;
const PERIODS = choice("period", "Period", { Live: "live", "30 days": "30", "1 year": "365" });

/**
 * @param {Subject} subject
 * @param {{ history: { day: string, ur: number, dr: number }[] }} overview It is read again at each redraw.
 */
export function historyCard(subject, overview) {
  const chart = new Chart(subject.ratingNames, subject.signal);
  const note = h("p", "note muted");
  /** @type {Point[]} */
  let live = [];
  let period = overview.history.length > 1 ? "365" : "live";

  function draw() {
    const now = Date.now();
    live = [
      ...live.filter(({ time }) => now - LIVE_MS < time && time < now),
      { ...subject.rating, time: now },
    ];
    if (period === "live") {
      chart.show(live, "seconds");
      fill(note, "Since you opened this view. The line moves as link events arrive.");
    } else {
      chart.show(lastDays(pointsOf(overview.history), Number(period)), "days");
      const firstDay = "History by day starts today, and gains a point on each day that a rating moves.";
      fill(note, overview.history.length > 1 ? "The ratings at the end of each day, in UTC." : firstDay);
    }
  }

  draw();
  subject.updates.addEventListener("change", draw);
  repeat(1000, subject.signal, async () => draw());
  const periods = PERIODS.control(period, (chosen) => {
    period = chosen;
    draw();
  });
  return card("History", periods, chart.element, note);
}

/** Return the points of the last `days`, starting with the values that held when that period began. */
function lastDays(/** @type {Point[]} */ points, /** @type {number} */ days) {
  const start = points[points.length - 1].time - days * DAY_MS;
  const earlier = points.findLast(({ time }) => time <= start);
  return [...(earlier ? [{ ...earlier, time: start }] : []), ...points.filter(({ time }) => time > start)];
}
