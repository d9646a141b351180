// Imports the files that are dropped on the page, and shows the importer's report for each.

import { api } from "../lib/api.js";
import { addressField, createForm } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { command, errorText, list, sentence } from "../parts/notices.js";
import { ApiError } from "../shared/client.js";
import { fill, h } from "../shared/dom.js";
import { integer, plural } from "../shared/format.js";
import { tokenField } from "./sign-in.js";

/** @import { Child } from "../shared/dom.js" */
/** @typedef {HTMLInputElement | HTMLSelectElement} Field */

const MAX_MIB = 32;
const MAX_REJECTS_SHOWN = 5;
const COUNTS = {
  links_added: ["link added", "links added"],
  links_removed: ["link removed", "links removed"],
  links_known: ["already known", "already known"],
  redirects: ["redirect", "redirects"],
  pages_gone: ["deleted page", "deleted pages"],
  baselines: ["baseline", "baselines"],
  rejected: ["rejected", "rejected"],
};

/** The whole window accepts drops, so that the browser does not open a file that just misses the zone. */
export function dropZone(/** @type {AbortSignal} */ signal) {
  const picker = h("input", { type: "file", multiple: true, className: "unseen" });
  const zone = h(
    "label",
    "drop",
    picker,
    icon("upload"),
    h("b", "", "Drop an export here, or choose a file"),
    h(
      "span",
      "muted",
      "Screaming Frog, Ahrefs, Semrush, Majestic, Search Console, any table of links, a ranking of domains, events or a WARC",
    ),
    h("small", "muted", `CSV, Excel, gzip or zip, up to ${MAX_MIB} MiB`),
  );
  const reports = h("div", { className: "uploads", ariaLive: "polite" });
  // The write token is kept for this view alone.
  const access = { token: undefined };

  async function uploadAll(/** @type {FileList | null | undefined} */ list) {
    const jobs = [...(list ?? [])].map((file) => ({
      file,
      notice: h("div", "notice", h("b", "clip", file.name), "Waiting"),
    }));
    picker.value = "";
    reports.prepend(...jobs.map(({ notice }) => notice));
    for (const { file, notice } of jobs) await upload(file, notice, access, {});
  }

  picker.onchange = () => uploadAll(picker.files);
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    const listener = (/** @type {DragEvent} */ event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") void uploadAll(event.dataTransfer.files);
    };
    addEventListener(type, listener, { signal });
  }
  return [zone, reports];
}

/**
 * Upload a file, and show the result in `notice`, with a question if the import needs an answer.
 * @param {File} file
 * @param {HTMLElement} notice
 * @param {{ token?: string }} access
 * @param {Record<string, string>} options
 */
async function upload(file, notice, access, options) {
  const show = (/** @type {string} */ tone, /** @type {Child[]} */ ...content) => {
    notice.className = `notice ${tone}`;
    fill(notice, h("b", "clip", file.name), content);
  };
  const retry = (more = {}) => upload(file, notice, access, { ...options, ...more });
  if (file.size > MAX_MIB * 2 ** 20) {
    const message = `It is over ${MAX_MIB} MiB, the limit for an upload. The command takes any size:`;
    return show("warn", h("p", "", message), command("import", `./${file.name}`));
  }
  show("busy", h("p", "", "Importing…"), h("progress"));
  try {
    const report = await api("/v1/import", options, { body: file, ...access });
    const tone = /--(target|dates)/.test(report.error) ? "warn" : "bad";
    if (report.error) show(tone, errorContent(report.error, file, retry), summary(report));
    else show("good", summary(report), h("a", { href: "#/sites?sort=pages" }, "See the sites"));
  } catch (error) {
    if (!(error instanceof ApiError && [401, 403].includes(error.status)))
      return show("bad", h("p", "", errorText(error)));
    const field = tokenField();
    const why = access.token ? "That is not the write token." : "Importing needs the server’s write token.";
    const form = question(why, "Write token", field, (token) => {
      access.token = token.trim();
      void retry();
    });
    show("warn", form);
    field.focus();
  }
}

/** The importer's errors name the command's options. For the two commonest, show a field instead. */
function errorContent(
  /** @type {string} */ error,
  /** @type {File} */ file,
  /** @type {(more: object) => unknown} */ retry,
) {
  if (error.includes("--target")) {
    const field = addressField({ required: true, placeholder: "example.com/a-page" });
    const why = "This file does not say which page its links lead to.";
    return question(why, "They link to", field, (target) => retry({ target }));
  }
  if (error.includes("--dates")) {
    const field = h("select", "", new Option("3 April", "day-first"), new Option("March 4", "month-first"));
    return question("Its dates can be read in two ways.", "03/04 means", field, (dates) => retry({ dates }));
  }
  return [h("p", "", sentence(error)), / --\w/.test(error) && command("import", `./${file.name}`)];
}

/** @type {(why: string, label: string, field: Field, answer: (value: string) => void) => Child} */
function question(why, label, field, answer) {
  const controls = [h("label", "inline", label, field), h("button", "button primary", "Import")];
  return [h("p", "", why), createForm("buttons", () => answer(field.value), controls)];
}

function summary(/** @type {any} */ report) {
  const counts = Object.entries(COUNTS).filter(
    ([name]) => report[name] || (name === "links_added" && !report.error && !report.baselines),
  );
  if (!counts.length) return null;
  /** @type {(word: string, tallies: Record<string, { count: number }>) => string[]} */
  const causes = (word, tallies) =>
    Object.entries(tallies).map(([cause, { count }]) => `${word} ${plural(count, report.unit)}: ${cause}`);
  const remarks = [
    ...causes("Skipped", report.skipped),
    ...causes("Took part of", report.warnings),
    ...report.rejects
      .slice(0, MAX_REJECTS_SHOWN)
      .map((/** @type {any} */ { line, error }) => `Rejected ${report.unit} ${integer(line)}: ${error}`),
    report.links_lacking && `Kept ${plural(report.links_lacking, "known link")} that it does not list`,
    report.doubt && `It may be incomplete: ${report.doubt}`,
    ...report.notes,
  ].filter(Boolean);
  const tally = counts.map(([name, [one, many]]) =>
    h("span", "", h("b", "", integer(report[name])), ` ${report[name] === 1 ? one : many}`),
  );
  return [
    h("p", "muted", `Read as ${report.format}: ${plural(report.read, report.unit)}`),
    h("p", "tally", tally),
    remarks.length > 0 && list("ul", "muted", remarks.map(sentence)),
  ];
}
