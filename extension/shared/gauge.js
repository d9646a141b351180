// A gauge shows one rating, and how far it has moved since it was first shown.

import { h, setText, svg } from "./dom.js";

const ARC = "M16.7 83A50 50 0 1 1 103.3 83";

/** Make an empty gauge, for `showGauge` to fill in. */
export function createGauge(/** @type {string} */ label) {
  const dial = h(
    "div",
    { className: "dial", role: "meter", ariaLabel: label, ariaValueMin: "0", ariaValueMax: "100" },
    svg("0 0 120 92", { class: "track", d: ARC }, { class: "arc", d: ARC, pathLength: "100" }),
    h("b", "points"),
    h("span", "band"),
    h("span", { className: "move", title: "The change since you opened this view" }),
  );
  return h("div", "gauge", dial);
}

/**
 * @param {HTMLElement} gauge
 * @param {import("./rating.js").Score} score
 * @param {number | null} before The value when this page was first shown.
 */
export function showGauge(gauge, { value, text, band, colour }, before) {
  gauge.classList.toggle("blank", value === null);
  gauge.style.setProperty("--band", colour);
  gauge.style.setProperty("--value", String(value ?? 0));
  setText(gauge.querySelector(".points"), text);
  setText(gauge.querySelector(".band"), band);

  const dial = gauge.querySelector(".dial");
  dial?.setAttribute("aria-valuenow", String(value ?? 0));
  dial?.setAttribute("aria-valuetext", value === null ? band : `${text}, ${band}`);
  dial?.setAttribute("title", value === null ? band : `${value.toFixed(1)} of 100`);

  const move = (value ?? 0) - (before ?? 0);
  const label = gauge.querySelector(".move");
  label?.classList.toggle("down", move < 0);
  setText(label, move ? `${move < 0 ? "▼" : "▲"} ${Math.abs(move).toFixed(1)}` : "");
}
