// Imports the files that are dropped on the page, and shows the importer's report for each.

import { api } from "../lib/api.js";
import { addressField, createForm } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { command, errorText, sentence } from "../parts/notices.js";
import { ApiError } from "../shared/client.js";
import { fill, h } from "../shared/dom.js";
import { integer, plural } from "../shared/format.js";
import { tokenField } from "./sign-in.js";

/** @import { Child } from "../shared/dom.js" */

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
    if (report.error)
      show(
        /--(target|dates)/.test(report.error) ? "warn" : "bad",
        errorContent(report.error, file, retry),
        summary(report),
      );
    else show("good", summary(report), h("a", { href: "#/sites?sort=pages" }, "See the sites"));
  } catch (error) {
    if (!(error instanceof ApiError && [401, 403].includes(error.status)))
      return show("bad", h("p", "", errorText(error)));
    const field = tokenField();
    const message = access.token
      ? "That is not the write token."
      : "Importing needs the server’s write token.";
    show(
      "warn",
      h("p", "", message),
      question("Write token", field, () => {
        access.token = field.value.trim();
        void retry();
      }),
    );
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
    return [
      h("p", "", "This file does not say which page its links lead to."),
      question("They link to", field, () => retry({ target: field.value })),
    ];
  }
  if (error.includes("--dates")) {
    const field = h(
      "select",
      "",
      h("option", { value: "day-first" }, "3 April"),
      h("option", { value: "month-first" }, "March 4"),
    );
    return [
      h("p", "", "Its dates can be read in two ways."),
      question("03/04 means", field, () => retry({ dates: field.value })),
    ];
  }
  return [h("p", "", sentence(error)), / --\w/.test(error) && command("import", `./${file.name}`)];
}

/** @type {(label: string, field: HTMLElement, submit: () => void) => HTMLElement} */
const question = (label, field, submit) =>
  createForm("buttons", submit, h("label", "inline", label, field), h("button", "button primary", "Import"));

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
    ...(report.links_lacking
      ? [`Kept ${plural(report.links_lacking, "known link")} that it does not list`]
      : []),
    ...(report.doubt ? [`It may be incomplete: ${report.doubt}`] : []),
    ...report.notes,
  ];
  return [
    h("p", "muted", `Read as ${report.format}: ${plural(report.read, report.unit)}`),
    h(
      "p",
      "tally",
      counts.map(([name, [one, many]]) =>
        h("span", "", h("b", "", integer(report[name])), ` ${report[name] === 1 ? one : many}`),
      ),
    ),
    remarks.length > 0 &&
      h(
        "ul",
        "muted",
        remarks.map((remark) => h("li", "", sentence(remark))),
      ),
  ];
}
