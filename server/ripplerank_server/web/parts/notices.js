// Builds cards, notices, lists, empty states, error messages and commands to copy.

import { SERVER } from "../lib/api.js";
import { token } from "../lib/token.js";
import { ApiError } from "../shared/client.js";
import { h } from "../shared/dom.js";
import { absoluteUrl, shellCommand } from "../shared/text.js";

/** @import { Child } from "../shared/dom.js" */

/** @type {(title: string, aside: Child, ...content: Child[]) => HTMLElement} */
export const card = (title, aside, ...content) =>
  h("section", { className: "card", ariaLabel: title }, h("header", "", h("h2", "", title), aside), content);

/** @type {(title: string, lead: string, level?: "h1" | "h2") => HTMLElement} */
export const heading = (title, lead, level = "h1") =>
  h("header", "heading", h(level, "", title), h("p", "muted", lead));

/** @type {(title: string, advice: Child, ...more: Child[]) => HTMLElement} */
export const emptyState = (title, advice, ...more) =>
  h("div", "nothing", h("h3", "", title), h("p", "muted", advice), more);

/** @type {(tone: "" | "good" | "warn", text: Child, ...more: Child[]) => HTMLElement} */
export const notice = (tone, text, ...more) => h("div", `notice ${tone}`, h("p", "", text), more);

/** @type {(tag: "ol" | "ul", className: string, items: Child[]) => HTMLElement} */
export const list = (tag, className, items) => h(tag, className, ...items.map((item) => h("li", "", item)));

/** Show one of the server's messages as a sentence, with the parts in backticks as code. */
export function sentence(/** @type {string} */ message) {
  const text = message.charAt(0).toUpperCase() + message.slice(1) + (/[.?!]$/.test(message) ? "" : ".");
  return text.split("`").map((part, index) => (index % 2 ? h("code", "", part) : part));
}

export const errorText = (/** @type {unknown} */ error) =>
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
 * @param {() => void} [retry]
 */
export function errorState(error, retry) {
  const status = error instanceof ApiError ? error.status : 500;
  const again = status !== 400 && h("button", { className: "button", onclick: retry }, "Try again");
  const element = emptyState(TITLES[status] ?? "That did not work", errorText(error), again);
  element.classList.add("failed");
  element.role = "alert";
  return element;
}

/** Show a command with a button that copies it. Browsers offer the clipboard only on secure pages. */
export function copyable(/** @type {string} */ text) {
  const button = h("button", { className: "button small", hidden: !navigator.clipboard }, "Copy");
  button.onclick = async () => {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
  return h("div", "command", h("code", "", text), button);
}

/** Show a `ripplerank` command that writes to this server. */
export function command(/** @type {string} */ name, /** @type {string} */ argument) {
  const access = token() ? ["--token", "WRITE_TOKEN"] : [];
  return copyable(shellCommand("ripplerank", name, "--server", SERVER, ...access, argument));
}

export const crawlCommand = (/** @type {string} */ url) => command("crawl", absoluteUrl(url));
