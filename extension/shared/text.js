// Addresses as people read them, and words as a shell reads them.

const ESCAPED_CHARACTER = /%[c-f][\da-f](%[89ab][\da-f])+/gi;

/** With the escaped letters of any alphabet spelled out. Controls and spaces, which could mislead, stay escaped. */
export const readable = (/** @type {string} */ text) =>
  text.replace(ESCAPED_CHARACTER, (escaped) => {
    const character = new URLSearchParams(`c=${escaped}`).get("c") ?? "";
    return /^(?!\p{DI})[\p{L}\p{M}\p{N}]$/u.test(character) ? character : escaped;
  });

/** A readable address, without the parts that make no difference to which page it is. */
export const bare = (/** @type {string} */ url) => readable(url.replace(/^https?:\/\/(www\.)?/i, ""));

/** The address with the scheme that a lookup assumes. */
export const absolute = (/** @type {string} */ url) => (/^https?:\/\//i.test(url) ? url : `https://${url}`);

/** A command that a POSIX shell splits into just these words. A host name may hold $, ; and quotes. */
export const shellCommand = (/** @type {string[]} */ ...words) =>
  words
    .map((word) => (/^[\w:/.@%+=,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
