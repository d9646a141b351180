// Draws the toolbar icon, with UR above DR, each on its band's colour.

import { whyUnrated } from "../lib/state.js";
import { caption, scores } from "../shared/rating.js";

/** @import { State } from "../lib/state.js" */
/** @import { Score } from "../shared/rating.js" */

// No font is legible at six pixels, so the digits are bitmaps. Each hex digit is a row of four pixels.
/** @type {Record<string, string>} */
const GLYPHS = {
  0: "699996",
  1: "262227",
  2: "69124f",
  3: "e1611e",
  4: "26aaf2",
  5: "f8e11e",
  6: "68e996",
  7: "f12444",
  8: "696996",
  9: "699716",
  "–": "000f00",
};
const BLANK = { fill: "#dde3ea", ink: "#334155" };
const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(48, 48).getContext("2d", { willReadFrequently: true })
);

/**
 * @param {number} tabId
 * @param {State} state
 */
export function showIcon(tabId, state) {
  const title =
    state.kind === "rated" ? caption(scores(state.rating)) : `Ripplerank: ${whyUnrated(state).title}`;
  const imageData = Object.fromEntries([16, 32, 48].map((size) => [size, drawIcon(state, size)]));
  // These fail only for a tab that has just closed.
  void Promise.allSettled([
    chrome.action.setIcon({ tabId, imageData }),
    chrome.action.setTitle({ tabId, title }),
  ]);
}

/**
 * @param {State} state
 * @param {number} size In pixels. It is a multiple of 16, as the drawing is 16 units wide.
 */
function drawIcon(state, size) {
  context.reset();
  context.scale(size / 16, size / 16);
  if (state.kind === "rated") {
    const { ur, dr } = scores(state.rating);
    drawScore(ur, 0, size);
    drawScore(dr, 8, size);
    if (size > 16) context.clearRect(0, 8 - 16 / size, 16, 16 / size);
  } else if (state.kind === "failed") {
    drawWarning();
  } else {
    drawRipple();
  }
  return context.getImageData(0, 0, size, size);
}

/**
 * @param {Score} score
 * @param {number} top
 * @param {number} size
 */
function drawScore({ text, colour }, top, size) {
  context.fillStyle = colour || BLANK.fill;
  context.beginPath();
  context.roundRect(0, top, 16, 8, top ? [0, 0, 2, 2] : [2, 2, 0, 0]);
  context.fill();
  context.fillStyle = colour ? "#fff" : BLANK.ink;
  if (size > 16) {
    context.font = "bold 8px Arial, sans-serif";
    context.textAlign = "center";
    context.fillText(text, 8, top ? 15 : 6.5);
    return;
  }
  const left = 8 - Math.floor((5 * text.length - 1) / 2);
  for (const [place, character] of [...text].entries()) {
    for (const [y, row] of [...GLYPHS[character]].entries()) {
      for (let x = 0; x < 4; x++) {
        if (parseInt(row, 16) & (8 >> x)) context.fillRect(left + 5 * place + x, top + 1 + y, 1, 1);
      }
    }
  }
}

function drawWarning() {
  context.fillStyle = "#dc2626";
  context.arc(8, 8, 7.5, 0, 2 * Math.PI);
  context.fill();
  context.fillStyle = "#fff";
  context.fillRect(7, 3, 2, 6);
  context.fillRect(7, 11, 2, 2);
}

function drawRipple() {
  context.strokeStyle = "#8792a2";
  for (const [radius, width] of [
    [0.9, 1.8],
    [4, 1.3],
    [7, 0.9],
  ]) {
    context.lineWidth = width;
    context.beginPath();
    context.arc(8, 8, radius, 0, 2 * Math.PI);
    context.stroke();
  }
}
