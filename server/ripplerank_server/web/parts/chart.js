// Charts ratings over time. A rating holds until its next point, so the lines are steps.

/* global uPlot */

import { h, patch } from "../shared/dom.js";
import { day, DAY_MS } from "../shared/format.js";

/** @typedef {{ time: number, ur: number, dr: number }} Point `time` is in milliseconds. */
/** @typedef {"ur" | "dr"} Name */

const HEIGHT = 190;
const MINUTE_MS = 60_000;
// Without a minimum range, a change of a tenth would fill the chart and look large.
const MIN_RANGE = 4;
const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const DAY_AND_MONTH = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
const STEPS = {
  days: [1, 2, 7, 14, 28, 56, 91, 182].map((days) => days * DAY_MS),
  seconds: [1, 2, 5, 10, 15, 30, 60, 120, 300, 600].map((seconds) => seconds * 1000),
};

export const pointsOf = (/** @type {{ day: string, ur: number, dr: number }[]} */ history) =>
  history.map(({ day, ur, dr }) => ({ time: Date.parse(day), ur, dr }));

export class Chart {
  /** @type {Point[]} */
  #points = [];
  /** @type {keyof typeof STEPS} */
  #unit = "days";
  #names;
  #key = h("p", "key");
  #canvas = h("div", { role: "img" });
  #plot;
  element = h("div", "chart", this.#key, this.#canvas);

  /**
   * @param {Name[]} names The first is drawn as the main one.
   * @param {AbortSignal} signal
   */
  constructor(names, signal) {
    this.#names = names;
    this.#plot = new uPlot(this.#options(), [[], ...names.map(() => [])], this.#canvas);
    const sizes = new ResizeObserver(([{ contentRect }]) =>
      this.#plot.setSize({ width: contentRect.width, height: HEIGHT }),
    );
    sizes.observe(this.#canvas);
    addEventListener("themechange", () => this.#plot.redraw(false), { signal });
    signal.addEventListener("abort", () => {
      sizes.disconnect();
      // The old view stays visible until the next has loaded.
      setTimeout(() => this.#plot.destroy(), 5000);
    });
  }

  /**
   * @param {Point[]} points Oldest first, and at least one.
   * @param {keyof typeof STEPS} unit
   */
  show(points, unit) {
    [this.#points, this.#unit] = [points, unit];
    const column = (/** @type {keyof Point} */ name) => points.map((point) => point[name]);
    this.#plot.setData([column("time"), ...this.#names.map(column)]);
    const describe = (/** @type {Name} */ name) =>
      `${name.toUpperCase()} from ${points[0][name]} to ${points.at(-1)?.[name]}`;
    this.#canvas.ariaLabel = this.#names.map(describe).join(", ");
  }

  /**
   * Return the times at the axis's ends. A live chart spans at least a minute, so its axis starts out still.
   * @returns {[number, number]}
   */
  #period() {
    const [first, last] = [this.#points.at(0)?.time ?? 0, this.#points.at(-1)?.time ?? 0];
    return this.#unit === "days"
      ? [Math.min(first, last - DAY_MS), last]
      : [first, Math.max(last, first + MINUTE_MS)];
  }

  /** Show the values under the pointer, or else the latest ones. */
  #showKey(/** @type {uPlot} */ plot) {
    const point = this.#points.at(plot.cursor.idx ?? -1);
    if (!point) return;
    const when = this.#unit === "days" ? day(point.time) : CLOCK.format(point.time);
    const values = this.#names.map((name) =>
      h("span", "", h("i", name), `${name.toUpperCase()} `, h("b", "", point[name].toFixed(1))),
    );
    patch(this.#key, values, h("span", "muted", when));
  }

  /** A canvas cannot read CSS variables, so the styles put each colour on a property that resolves it. */
  #colour(/** @type {Name | "line" | "muted"} */ name, opacity = 1) {
    const property = /** @type {const} */ ({ ur: "fill", dr: "stroke", line: "borderColor", muted: "color" })[
      name
    ];
    return () => `rgb(from ${getComputedStyle(this.#canvas)[property] || "gray"} r g b / ${opacity})`;
  }

  /** @returns {uPlot.Options} */
  #options() {
    const axis = {
      stroke: this.#colour("muted"),
      font: "11px Inter, system-ui, sans-serif",
      ticks: { show: false },
    };
    const tick = (/** @type {number} */ time) => (this.#unit === "days" ? DAY_AND_MONTH : CLOCK).format(time);
    return {
      width: 0,
      height: HEIGHT,
      padding: [12, 24, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false } },
      hooks: { setCursor: [(plot) => this.#showKey(plot)], draw: [(plot) => this.#showKey(plot)] },
      scales: {
        x: { time: false, range: () => this.#period() },
        y: { range: (_, low, high) => padded(low, high) },
      },
      axes: [
        {
          ...axis,
          size: 24,
          space: 64,
          grid: { show: false },
          incrs: () => STEPS[this.#unit],
          values: (_, times) => times.map(tick),
        },
        {
          ...axis,
          size: 32,
          incrs: [1, 2, 5, 10, 20, 25, 50],
          grid: { stroke: this.#colour("line"), width: 1 },
        },
      ],
      series: [
        {},
        ...this.#names.map((name, index) => ({
          stroke: this.#colour(name),
          fill: index ? undefined : this.#colour(name, 0.1),
          width: 2,
          paths: uPlot.paths.stepped?.({ align: 1 }),
          points: { show: true, size: 7, fill: this.#colour(name), filter: () => [this.#points.length - 1] },
        })),
      ],
    };
  }
}

/** @returns {[number, number]} */
function padded(/** @type {number} */ low, /** @type {number} */ high) {
  const margin = Math.max((MIN_RANGE - (high - low)) / 2, (high - low) / 8);
  return [Math.max(0, Math.floor(low - margin)), Math.min(100, Math.ceil(high + margin))];
}
