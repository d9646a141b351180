// The explorer's icons.

import { svg } from "../shared/dom.js";

const ICONS = {
  open: "M8 4.5H4.5v11h11V12M11 4h5v5M16 4l-7 7",
  download: "M10 3.5v9M6.5 9.5 10 13l3.5-3.5M4 16.5h12",
  upload: "M10 13V4M6.5 7 10 3.5 13.5 7M4 16.5h12",
  remove: "M5.5 5.5l9 9M14.5 5.5l-9 9",
};

export const icon = (/** @type {keyof typeof ICONS} */ name) => svg("0 0 20 20", { d: ICONS[name] });
