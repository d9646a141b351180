// Formats URLs for display, and commands for a shell.

const ESCAPED_CHARACTER = /%[c-f][\da-f](%[89ab][\da-f])+/gi;

/** Decode escaped letters of any alphabet. Controls and spaces could mislead, so they stay escaped. */
export const readableUrl = (/** @type {string} */ text) =>
  text.replace(ESCAPED_CHARACTER, (escaped) => {
    const character = new URLSearchParams(`c=${escaped}`).get("c") ?? "";
    return /^(?!\p{DI})[\p{L}\p{M}\p{N}]$/u.test(character) ? character : escaped;
  });

/** Make a URL readable, and drop its scheme and `www.`, which do not change which page it is. */
export const shortUrl = (/** @type {string} */ url) => readableUrl(url.replace(/^https?:\/\/(www\.)?/i, ""));

/** Add the scheme that a lookup assumes, if the URL has none. */
export const absoluteUrl = (/** @type {string} */ url) =>
  /^https?:\/\//i.test(url) ? url : `https://${url}`;

/** Quote and join words for a POSIX shell. Even a host name may hold $, ; and quotes. */
export const shellCommand = (/** @type {string[]} */ ...words) =>
  words
    .map((word) => (/^[\w:/.@%+=,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
