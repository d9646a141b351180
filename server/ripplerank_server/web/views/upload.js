// Dropping a file on the page, and the importer's account of it.

import { ask } from "../lib/api.js";
import { addressField } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { command, explain, sentence } from "../parts/notices.js";
import { ApiError } from "../shared/client.js";
import { fill, h } from "../shared/dom.js";
import { some, whole } from "../shared/format.js";
import { tokenField } from "./sign-in.js";

/** @import { Child } from "../shared/dom.js" */

const MOST_MIB = 32;
const REJECTS_SHOWN = 5;
const COUNTS = {
  links_added: ["link added", "links added"],
  links_removed: ["link removed", "links removed"],
  links_known: ["already known", "already known"],
  redirects: ["redirect", "redirects"],
  pages_gone: ["deleted page", "deleted pages"],
  baselines: ["baseline", "baselines"],
  rejected: ["rejected", "rejected"],
};

/** While it is shown, the whole window takes a drop, so that a near miss does not open the file instead. */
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
    h("small", "muted", `CSV, Excel, gzip or zip, up to ${MOST_MIB} MiB`),
  );
  const reports = h("div", { className: "uploads", ariaLive: "polite" });
  // The write token is kept for this view alone.
  const access = { token: undefined };

  async function take(/** @type {FileList | null | undefined} */ list) {
    const jobs = [...(list ?? [])].map((file) => ({
      file,
      place: h("div", "notice", h("b", "clip", file.name), "Waiting"),
    }));
    picker.value = "";
    reports.prepend(...jobs.map(({ place }) => place));
    for (const { file, place } of jobs) await upload(file, place, access, {});
  }

  picker.onchange = () => take(picker.files);
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    const listener = (/** @type {DragEvent} */ event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") void take(event.dataTransfer.files);
    };
    addEventListener(type, listener, { signal });
  }
  return [zone, reports];
}

/**
 * Send a file, and tell in `place` how it went. What only the user can settle is asked there.
 * @param {File} file
 * @param {HTMLElement} place
 * @param {{ token?: string }} access
 * @param {Record<string, string>} options
 */
async function upload(file, place, access, options) {
  const tell = (/** @type {string} */ tone, /** @type {Child[]} */ ...content) => {
    place.className = `notice ${tone}`;
    fill(place, h("b", "clip", file.name), content);
  };
  const again = (more = {}) => upload(file, place, access, { ...options, ...more });
  if (file.size > MOST_MIB * 2 ** 20) {
    const words = `It is over ${MOST_MIB} MiB, which is the most that the page can send. The command takes any size:`;
    return tell("warn", h("p", "", words), command("import", `./${file.name}`));
  }
  tell("busy", h("p", "", "Importing…"), h("progress"));
  try {
    const report = await ask("/v1/import", options, { body: file, ...access });
    if (report.error)
      tell(
        /--(target|dates)/.test(report.error) ? "warn" : "bad",
        refusal(report.error, file, again),
        account(report),
      );
    else tell("good", account(report), h("a", { href: "#/sites?sort=pages" }, "See the sites"));
  } catch (error) {
    if (!(error instanceof ApiError && [401, 403].includes(error.status)))
      return tell("bad", h("p", "", explain(error)));
    const field = tokenField();
    const words = access.token ? "That is not the write token." : "Importing needs the server’s write token.";
    tell(
      "warn",
      h("p", "", words),
      question("Write token", field, () => {
        access.token = field.value.trim();
        void again();
      }),
    );
    field.focus();
  }
}

/** The importer's errors name the command's options. The commonest two are asked for here. */
function refusal(
  /** @type {string} */ error,
  /** @type {File} */ file,
  /** @type {(more: object) => unknown} */ again,
) {
  if (error.includes("--target")) {
    const field = addressField({ required: true, placeholder: "example.com/a-page" });
    return [
      h("p", "", "This file does not say which page its links lead to."),
      question("They link to", field, () => again({ target: field.value })),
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
      question("03/04 means", field, () => again({ dates: field.value })),
    ];
  }
  return [h("p", "", sentence(error)), / --\w/.test(error) && command("import", `./${file.name}`)];
}

/** @type {(label: string, field: HTMLElement, submit: () => void) => HTMLElement} */
function question(label, field, submit) {
  const form = h(
    "form",
    "buttons",
    h("label", "inline", label, field),
    h("button", "button primary", "Import"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return form;
}

function account(/** @type {any} */ report) {
  const counts = Object.entries(COUNTS).filter(
    ([name]) => report[name] || (name === "links_added" && !report.error && !report.baselines),
  );
  if (!counts.length) return null;
  /** @type {(word: string, tallies: Record<string, { count: number }>) => string[]} */
  const causes = (word, tallies) =>
    Object.entries(tallies).map(([cause, { count }]) => `${word} ${some(count, report.unit)}: ${cause}`);
  const remarks = [
    ...causes("Skipped", report.skipped),
    ...causes("Took part of", report.warnings),
    ...report.rejects
      .slice(0, REJECTS_SHOWN)
      .map((/** @type {any} */ { line, error }) => `Rejected ${report.unit} ${whole(line)}: ${error}`),
    ...(report.links_lacking
      ? [`Kept ${some(report.links_lacking, "known link")} that it does not list`]
      : []),
    ...(report.doubt ? [`It may be incomplete: ${report.doubt}`] : []),
    ...report.notes,
  ];
  return [
    h("p", "muted", `Read as ${report.format}: ${some(report.read, report.unit)}`),
    h(
      "p",
      "tally",
      counts.map(([name, [one, many]]) =>
        h("span", "", h("b", "", whole(report[name])), ` ${report[name] === 1 ? one : many}`),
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
