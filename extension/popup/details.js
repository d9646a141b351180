// Loads the popup's history and strongest backlinks, which need requests of their own.

import { privateRequest } from "../shared/client.js";
import { byId, setText } from "../shared/dom.js";
import { score } from "../shared/rating.js";
import { shortUrl } from "../shared/text.js";
import { pageView } from "./explorer.js";
import { showHistory } from "./history.js";

/** @import { Settings } from "../lib/settings.js" */
/** @typedef {{ source: string, ur: number, dr: number, anchor: string | null, passes: number }} Backlink */

// A page's rating can change many times a second, and reports cost the server more than lookups do.
const PAUSE_MS = 1000;

/** @type {{ settings: Settings, url: string, internal: boolean } | undefined} */
let wanted;
let shownUrl = "";
let loading = false;

/**
 * Load and show a page's details. If that fails, the rest of the popup still works.
 * @param {Settings} settings
 * @param {import("../shared/rating.js").Rating} rating
 */
export async function showDetails(settings, { url, known, backlinks }) {
  if (!known || url !== shownUrl) byId("history").hidden = byId("strongest").hidden = true;
  shownUrl = known ? url : "";
  wanted = known ? { settings, url, internal: !backlinks } : undefined;
  if (loading) return;
  loading = true;
  while (wanted) {
    const page = wanted;
    wanted = undefined;
    const query = `url=${encodeURIComponent(page.url)}`;
    const kind = page.internal ? "internal" : "external";
    const [overview, links] = await Promise.all(
      [`/v1/overview?${query}`, `/v1/backlinks?${query}&kind=${kind}&limit=3`].map((path) =>
        privateRequest(page.settings, path).catch(() => null),
      ),
    );
    if (page.url !== shownUrl) continue;
    showHistory(overview?.history ?? []);
    setText(byId("strongest-title"), page.internal ? "Strongest internal links" : "Strongest backlinks");
    showBacklinks(page.settings.server, links?.rows ?? []);
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  loading = false;
}

/**
 * @param {string} server
 * @param {Backlink[]} backlinks
 */
function showBacklinks(server, backlinks) {
  byId("strongest").hidden = !backlinks.length;
  // Rows are reused, so that a live change does not take the keyboard's focus away.
  const list = byId("sources");
  while (list.children.length > backlinks.length) list.lastElementChild?.remove();
  for (const [index, backlink] of backlinks.entries()) {
    if (!list.children[index]) list.append(byId("source", HTMLTemplateElement).content.cloneNode(true));
    const row = list.children[index];
    const link = row.querySelector("a");
    link?.setAttribute("href", pageView(server, backlink.source));
    link?.setAttribute("title", backlink.source);
    setText(link, shortUrl(backlink.source));
    setText(row.querySelector("bdi"), backlink.anchor ? `“${backlink.anchor}”` : "");
    for (const [column, name] of /** @type {const} */ (["ur", "dr"]).entries()) {
      const cell = row.querySelectorAll("b")[column];
      const { text, colour } = score(backlink[name]);
      setText(cell, text);
      cell.ariaLabel = `${name.toUpperCase()} ${text}`;
      cell.style.setProperty("--band", colour);
    }
  }
}
