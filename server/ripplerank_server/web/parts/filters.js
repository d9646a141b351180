// Filters narrow a table. Each sets one of the report's parameters, and "" leaves the parameter out.

import { h } from "../shared/dom.js";

/** @typedef {{ name: string, control: (value: string, set: (value: string) => void) => HTMLElement }} Filter */

const DEBOUNCE_MS = 250;

/**
 * Make a row of choices. They are radio buttons, so the arrow keys move between them.
 * @type {(name: string, label: string, valuesByText: Record<string, string>) => Filter}
 */
export const choice = (name, label, valuesByText) => ({
  name,
  control(chosen, set) {
    const radio = { type: "radio", name };
    const options = Object.entries(valuesByText).map(([text, value]) =>
      h("label", "", h("input", { ...radio, checked: value === chosen, onchange: () => set(value) }), text),
    );
    return h("div", { className: "segments", role: "radiogroup", ariaLabel: label }, options);
  },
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
    const placeholder = "Under a path, such as /blog/";
    const input = h("input", { type: "search", value, ariaLabel: "Path", placeholder, spellcheck: false });
    let timer = 0;
    input.oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(() => set(input.value.trim()), DEBOUNCE_MS);
    };
    return input;
  },
};
