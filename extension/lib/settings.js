// Stores the user's settings, and parses what is typed into the options page.

import { isPrivateHost } from "./privacy.js";

/** @typedef {typeof DEFAULTS} Settings */

export const DEFAULTS = {
  /** The server's address, with no final slash. */
  server: "http://127.0.0.1:8714",
  /** The read token, or "". */
  token: "",
  /** @type {string[]} Host names. Each stands for its subdomains too. */
  ignored: [],
  /** Whether to look up pages on local and private-network hosts. */
  privateHosts: false,
  /** Whether to rate search results. */
  overlay: true,
};

// Synced storage would send the token and the ignored sites to the browser's vendor.
const storage = chrome.storage.local;

/** @returns {Promise<Settings>} */
export const loadSettings = () => storage.get({ ...DEFAULTS });

/** @param {Partial<Settings>} changes */
export const saveSettings = (changes) => storage.set(changes);

/** Return the host permission that a server needs. Firefox's patterns cannot name a port. */
export function accessTo(/** @type {string} */ server) {
  const { protocol, hostname } = new URL(server);
  return { origins: [`${protocol}//${hostname}/*`] };
}

/** Parse a server's address. Throws an error that says how to fix it. */
export function parseServer(/** @type {string} */ typed) {
  const text = typed.trim() || DEFAULTS.server;
  const hasScheme = text.includes("://");
  const url = URL.parse(hasScheme ? text : `http://${text}`);
  if (!url || !/^https?:$/.test(url.protocol) || /[%*]/.test(url.hostname)) {
    throw new Error(`“${text}” is not a server address. Write it like ${DEFAULTS.server}.`);
  }
  if (url.username || url.password) {
    throw new Error("Leave the user name and password out of the address, and fill in the token instead.");
  }
  if (!hasScheme && !isPrivateHost(url.hostname)) return parseServer(`https://${text}`);
  return url.origin + url.pathname.replace(/(?<!\/)\/+$/, "");
}

/** Parse a token. Throws an error that says how to fix it. */
export function parseToken(/** @type {string} */ typed) {
  const token = typed.trim();
  if (/[^ -~]/.test(token)) {
    throw new Error("The token has a character that is not plain ASCII. Copy it again from the server.");
  }
  return token;
}

/** Parse names, wildcards and URLs into host names. Throws an error that says how to fix a bad one. */
export function parseSites(/** @type {string} */ typed) {
  const hosts = (typed.match(/[^\s,;]+/g) ?? []).map((site) => {
    const bare = site.replace(/^(https?:\/\/)?(\*?\.)?/i, "");
    const host = URL.parse(`http://${bare}`)?.hostname;
    if (!host || /[%*]/.test(host) || /^[^/]+:\/\//.test(bare)) {
      throw new Error(`“${site}” is not a site. Write one on each line, like bank.example.`);
    }
    return host.replace(/\.$/, "").replace(/^www\.(?=.*\.)/, "");
  });
  return [...new Set(hosts)];
}
