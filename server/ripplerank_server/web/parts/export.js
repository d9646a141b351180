// Saving a report as CSV. A plain link would not do, since it cannot carry the token.

import { ask } from "../lib/api.js";
import { fill, h } from "../shared/dom.js";
import { bare } from "../shared/text.js";
import { icon } from "./icons.js";
import { explain } from "./notices.js";

/** @import { Query } from "../lib/address.js" */

const KEEP_MS = 60_000;

/**
 * @param {() => { path: string, query?: Query, body?: object }} request Gives the report as it is shown.
 * @param {Element} status Where a failure is told.
 */
export function exportButton(request, status) {
  const button = h("button", "button", icon("download"), "Export CSV");
  button.onclick = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    const { path, query = {}, body } = request();
    try {
      const words = `ripplerank ${path.split("/").at(-1)} ${bare(String(query.url ?? query.site ?? ""))}`;
      const name = words
        .slice(0, 100)
        .match(/[\p{L}\p{N}.]+/gu)
        ?.join("-");
      save(await ask(path, { ...query, format: "csv" }, { body, as: "blob" }), `${name}.csv`);
    } catch (error) {
      fill(status, h("span", "down", "The export failed. ", explain(error)));
    }
    button.ariaBusy = null;
  };
  return button;
}

/** Without the byte order mark, Excel would not read it as UTF-8. */
function save(/** @type {Blob} */ csv, /** @type {string} */ name) {
  const href = URL.createObjectURL(new Blob(["\ufeff", csv], { type: "text/csv" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}
