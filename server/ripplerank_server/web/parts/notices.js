// Cards, empty states, failures and commands to copy.

import { SERVER } from "../lib/api.js";
import { token } from "../lib/token.js";
import { ApiError } from "../shared/client.js";
import { h } from "../shared/dom.js";
import { shellCommand } from "../shared/text.js";

/** @import { Child } from "../shared/dom.js" */

/** @type {(title: string, aside: Child, ...content: Child[]) => HTMLElement} */
export const card = (title, aside, ...content) =>
  h("section", { className: "card", ariaLabel: title }, h("header", "", h("h2", "", title), aside), content);

/** @type {(title: string, lead: string, level?: "h1" | "h2") => HTMLElement} */
export const heading = (title, lead, level = "h1") =>
  h("header", "heading", h(level, "", title), h("p", "muted", lead));

/** @type {(title: string, advice: Child, ...more: Child[]) => HTMLElement} */
export const nothing = (title, advice, ...more) =>
  h("div", "nothing", h("h3", "", title), h("p", "muted", advice), more);

/** One of the server's messages as a sentence, with what it puts in backticks as code. */
export function sentence(/** @type {string} */ message) {
  const text = message.charAt(0).toUpperCase() + message.slice(1) + (/[.?!]$/.test(message) ? "" : ".");
  return text.split("`").map((part, index) => (index % 2 ? h("code", "", part) : part));
}

export const explain = (/** @type {unknown} */ error) =>
  sentence(error instanceof Error ? error.message : String(error));

/** @type {Record<number, string>} */
const TITLES = {
  0: "Server unreachable",
  400: "That cannot be looked up",
  429: "The server is busy",
  503: "Not ready yet",
};

/**
 * @param {unknown} error
 * @param {() => void} retry
 */
export function failure(error, retry) {
  const status = error instanceof ApiError ? error.status : 500;
  const again = status !== 400 && h("button", { className: "button", onclick: retry }, "Try again");
  const element = nothing(TITLES[status] ?? "That did not work", explain(error), again);
  element.classList.add("failed");
  element.role = "alert";
  return element;
}

/** Text for a terminal, with a button that copies it. Browsers offer the clipboard on secure pages only. */
export function copyable(/** @type {string} */ text) {
  const button = h("button", { className: "button small", hidden: !navigator.clipboard }, "Copy");
  button.onclick = async () => {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
  return h("div", "command", h("code", "", text), button);
}

/** A `ripplerank` command that writes to this server. */
export function command(/** @type {string} */ name, /** @type {string} */ argument) {
  const access = token() ? ["--token", "WRITE_TOKEN"] : [];
  return copyable(shellCommand("ripplerank", name, "--server", SERVER, ...access, argument));
}
