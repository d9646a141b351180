// This form replaces any view that the server refuses without a token.

import { reload } from "../lib/address.js";
import { forgetToken, saveToken, token } from "../lib/token.js";
import { createForm } from "../parts/forms.js";
import { sentence } from "../parts/notices.js";
import { h } from "../shared/dom.js";

/** Make a field for a token. It takes only ASCII, as a header does. */
export const tokenField = () =>
  h("input", { type: "password", required: true, pattern: "[ -~]+", autocomplete: "off" });

export function signIn() {
  const refused = token() !== "";
  forgetToken();
  const field = Object.assign(tokenField(), { className: "start" });
  const remember = h("input", { type: "checkbox" });
  const submit = () => {
    saveToken(field.value.trim(), remember.checked);
    reload();
  };
  return createForm(
    "card sign-in",
    submit,
    h("h1", "", "This server needs a token"),
    h(
      "p",
      "muted",
      sentence("Enter the one that it was given as `--read-token`. Whoever runs the server has it."),
    ),
    h("label", "field", "Read token", field),
    refused && h("p", { className: "down", role: "alert" }, "That token is not this server’s."),
    h("label", "toggle", remember, "Remember it in this browser"),
    h("button", "button primary", "Continue"),
  );
}
