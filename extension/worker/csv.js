/** @typedef {string | number | null | undefined} Cell */

/** A CSV file that spreadsheets open as UTF-8, and in which no text can become a formula. */
export function toCsv(/** @type {Cell[][]} */ rows) {
  return `\ufeff${rows.map((row) => `${row.map(quote).join(",")}\r\n`).join("")}`;
}

function quote(/** @type {Cell} */ cell) {
  if (typeof cell !== "string") return String(cell ?? "");
  // A spreadsheet set to split on semicolons or tabs ignores our quotes, and starts a cell after each.
  const inert = cell.replace(/(?<=^|[;\t\r\n])(?=[\s"]*[=+\-@])/g, "'");
  return `"${inert.replaceAll('"', '""')}"`;
}
