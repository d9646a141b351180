/** @typedef {string | number | null | undefined} Cell */

// A spreadsheet that splits on semicolons or tabs ignores our quotes, and starts a cell after each of those and each
// line end. The text allowed before a formula's sign excludes them, so nothing is scanned twice. The server's
// tables.py has the same rule.
const FORMULA_START = /^(?=[\t\r\n])|(?<![^;\t\r\n])(?=[[\s\p{Cc}"]--[\t\r\n]]*[\-=+@＝＋－＠])/gv;

/** Make a CSV file that spreadsheets open as UTF-8, and in which no text can become a formula. */
export function toCsv(/** @type {Cell[][]} */ rows) {
  return `\ufeff${rows.map((row) => `${row.map(quote).join(",")}\r\n`).join("")}`;
}

function quote(/** @type {Cell} */ cell) {
  if (typeof cell !== "string") return String(cell ?? "");
  const safe = cell.replace(FORMULA_START, "'");
  return `"${safe.replaceAll('"', '""')}"`;
}
