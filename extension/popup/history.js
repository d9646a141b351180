// Draws a small chart of each rating's history, under its gauge.

import { byId, setText } from "../shared/dom.js";
import { DAY_MS } from "../shared/format.js";
import { score } from "../shared/rating.js";

// These are in SVG units. The line runs on past `today`, so that the last value can be seen.
const CHART = { today: 152, right: 160, middle: 16, swing: 28, bottom: 36 };
// Without a minimum range, a change of a point or two would fill the chart and look large.
const MIN_RANGE = 5;

/** @param {{ day: string, ur: number, dr: number }[]} history Oldest first, and ending today. */
export function showHistory(history) {
  byId("history").hidden = history.length < 2;
  if (history.length < 2) return;
  const offsets = history.map(({ day }) => (Date.parse(day) - Date.parse(history[0].day)) / DAY_MS);
  const days = offsets[offsets.length - 1];
  const period = days === 1 ? "since yesterday" : `last ${days} days`;

  for (const name of /** @type {const} */ (["ur", "dr"])) {
    const values = history.map((point) => point[name]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const scale = CHART.swing / Math.max(high - low, MIN_RANGE);
    const centre = Math.max((low + high) / 2, MIN_RANGE / 2);
    const ys = values.map((value) => CHART.middle - scale * (value - centre));
    // A rating holds its value until the next point, so the line steps.
    const steps = ys.map((y, index) => `H${(offsets[index] / days) * CHART.today}V${y}`);
    const line = `M0 ${ys[0]}${steps.join("")}H${CHART.right}`;

    const figure = byId(`${name}-trend`);
    const label = name.toUpperCase();
    const [first, last] = [score(values[0]), score(values[values.length - 1])];
    const move = Number(last.text) - Number(first.text);
    figure.style.setProperty("--band", last.colour);
    setText(figure.querySelector("span"), `${label}, ${period}`);
    setText(figure.querySelector("b"), move ? `${move < 0 ? "−" : "+"}${Math.abs(move)}` : "±0");
    figure
      .querySelector("svg")
      ?.setAttribute("aria-label", `${label} went from ${first.text} to ${last.text}`);
    figure.querySelector(".line")?.setAttribute("d", line);
    figure.querySelector(".area")?.setAttribute("d", `${line}V${CHART.bottom}H0z`);
  }
}
