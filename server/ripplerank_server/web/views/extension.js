// This card offers the extension for download, with the steps to install it.

import { SERVER } from "../lib/api.js";
import { token } from "../lib/token.js";
import { icon } from "../parts/icons.js";
import { card, list } from "../parts/notices.js";
import { h } from "../shared/dom.js";

/** @import { Child } from "../shared/dom.js" */

const DEFAULT_SERVER = /^http:\/\/(127\.0\.0\.1|localhost):8714$/;

const code = (/** @type {string} */ text) => h("code", "", text);
const bold = (/** @type {string} */ text) => h("b", "", text);

/** @type {(name: string, file: string, steps: Child[]) => HTMLElement} */
function browser(name, file, steps) {
  const link = { className: "button", href: `extension/${file}.zip`, download: "" };
  return h(
    "div",
    "browser",
    h("a", link, icon("download"), `Download for ${name}`),
    list("ol", "steps", steps),
  );
}

export function extensionCard() {
  const setting = token()
    ? ["Then enter ", code(SERVER), " and the read token in its options."]
    : !DEFAULT_SERVER.test(SERVER) && ["Then enter ", code(SERVER), " in its options."];
  return card(
    "Get the toolbar",
    h("span", "muted", "UR and DR on every page, and in search results"),
    h(
      "div",
      "pair",
      browser("Chrome, Edge or Brave", "chrome", [
        "Unzip it into a folder that you will keep.",
        ["Open ", code("chrome://extensions"), " and turn on ", bold("Developer mode"), "."],
        ["Choose ", bold("Load unpacked"), ", pick the folder, and pin the icon."],
      ]),
      browser("Firefox", "firefox", [
        ["Open ", code("about:debugging#/runtime/this-firefox"), "."],
        ["Choose ", bold("Load Temporary Add-on"), " and pick the zip."],
        "Pin the icon. It stays until Firefox closes, as the zip is not signed.",
      ]),
    ),
    setting && h("p", "note muted", setting),
  );
}
