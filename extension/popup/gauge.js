// A dial for one rating, which also tells how far it has moved while the popup was open.

import { setText } from "../lib/dom.js";

/**
 * @param {HTMLElement} gauge
 * @param {import("../lib/rating.js").Score} score
 * @param {number | null} before The value when the popup first showed this page.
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
