// Filters narrow a table. Each sets one of the report's parameters, and "" leaves the parameter out.

import { h } from "../shared/dom.js";

/** @typedef {{ name: string, control: (value: string, set: (value: string) => void) => HTMLElement }} Filter */

const DEBOUNCE_MS = 250;
let groups = 0;

/**
 * Make a row of choices. They are radio buttons, so the arrow keys move between them.
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} chosen
 * @param {(value: string) => void} set
 */
export function segments(label, options, chosen, set) {
  const name = `choice-${++groups}`;
  return h(
    "div",
    { className: "segments", role: "radiogroup", ariaLabel: label },
    options.map(([value, text]) =>
      h(
        "label",
        "",
        h("input", { type: "radio", name, checked: value === chosen, onchange: () => set(value) }),
        text,
      ),
    ),
  );
}

/** @type {(name: string, label: string, options: [string, string][]) => Filter} */
export const choice = (name, label, options) => ({
  name,
  control: (value, set) => segments(label, options, value, set),
});

/** @type {(name: string, label: string) => Filter} */
export const toggle = (name, label) => ({
  name,
  control(value, set) {
    const box = h("input", { type: "checkbox", checked: value === "true" });
    box.onchange = () => set(box.checked ? "true" : "");
    return h("label", "toggle", box, label);
  },
});

/** @type {Filter} */
export const PATH = {
  name: "path",
  control(value, set) {
    const input = h("input", {
      type: "search",
      value,
      ariaLabel: "Path",
      placeholder: "Under a path, such as /blog/",
    });
    input.spellcheck = false;
    let timer = 0;
    input.oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(() => set(input.value.trim()), DEBOUNCE_MS);
    };
    return input;
  },
};
