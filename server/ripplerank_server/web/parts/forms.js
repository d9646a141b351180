// Forms that the page handles itself.

import { h } from "../shared/dom.js";
import { whole } from "../shared/format.js";

/** @import { Child } from "../shared/dom.js" */

const VERBATIM = { spellcheck: false, autocapitalize: "off" };

/** A form in a card. Ctrl+Enter submits it from a field of many lines too. */
export function submitting(/** @type {() => void} */ submit, /** @type {Child[]} */ ...content) {
  const form = h("form", "card", content);
  form.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  };
  return form;
}

export const addressField = (/** @type {Partial<HTMLInputElement>} */ properties) =>
  h("input", { type: "text", inputMode: "url", ...VERBATIM, ...properties });

/** A field with one address a line, which refuses more than `most`. */
export function listField(
  /** @type {string[]} */ values,
  /** @type {number} */ most,
  /** @type {string} */ placeholder,
) {
  const field = h("textarea", {
    value: values.join("\n"),
    rows: 4,
    required: true,
    wrap: "off",
    placeholder,
    ...VERBATIM,
  });
  field.oninput = () => {
    const { length } = lines(field.value);
    field.setCustomValidity(
      length > most ? `That is ${whole(length)} lines, and ${whole(most)} is the most.` : "",
    );
  };
  return field;
}

/** The lines of pasted text that are not blank. */
export const lines = (/** @type {string} */ text) =>
  text.split(/[\r\n]/).flatMap((line) => line.trim() || []);
