// Builds the forms that the page submits by script.

import { h } from "../shared/dom.js";
import { integer } from "../shared/format.js";

/** @import { Child } from "../shared/dom.js" */

const VERBATIM = { spellcheck: false, autocapitalize: "off" };

/**
 * Make a form that calls `submit`. Ctrl+Enter submits it, even from a text area.
 * @type {(className: string, submit: () => void, ...content: Child[]) => HTMLFormElement}
 */
export function createForm(className, submit, ...content) {
  const form = h("form", className, content);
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

/** Make a field for one address a line, which is invalid with more than `maxLines`. */
export function listField(
  /** @type {string[]} */ values,
  /** @type {number} */ maxLines,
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
      length > maxLines ? `That is ${integer(length)} lines, and the limit is ${integer(maxLines)}.` : "",
    );
  };
  return field;
}

/** Return the lines that are not blank, trimmed. */
export const lines = (/** @type {string} */ text) =>
  text.split(/[\r\n]/).flatMap((line) => line.trim() || []);
