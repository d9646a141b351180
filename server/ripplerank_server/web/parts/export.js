// Saves a report as CSV. A plain download link cannot be used, since it cannot carry the token.

import { api } from "../lib/api.js";
import { fill, h } from "../shared/dom.js";
import { shortUrl } from "../shared/text.js";
import { icon } from "./icons.js";
import { errorText } from "./notices.js";

/** @import { Query } from "../lib/address.js" */

const REVOKE_AFTER_MS = 60_000;

/**
 * @param {() => { path: string, query?: Query, body?: object }} request Gives the report as it is shown.
 * @param {Element} status Shows the error if the export fails.
 */
export function exportButton(request, status) {
  const button = h("button", "button", icon("download"), "Export CSV");
  button.onclick = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    const { path, query = {}, body } = request();
    try {
      const words = `ripplerank ${path.split("/").at(-1)} ${shortUrl(String(query.url ?? query.site ?? ""))}`;
      const name = words
        .slice(0, 100)
        .match(/[\p{L}\p{N}.]+/gu)
        ?.join("-");
      save(await api(path, { ...query, format: "csv" }, { body, as: "blob" }), `${name}.csv`);
    } catch (error) {
      fill(status, h("span", "down", "The export failed. ", errorText(error)));
    }
    button.ariaBusy = null;
  };
  return button;
}

/** The byte order mark makes Excel read the file as UTF-8. */
function save(/** @type {Blob} */ csv, /** @type {string} */ name) {
  const href = URL.createObjectURL(new Blob(["\ufeff", csv], { type: "text/csv" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_AFTER_MS);
}
