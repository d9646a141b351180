// A rating is shown as whole points in its band's colour, or as a dash if the index knows nothing.

/**
 * @typedef {object} Rating
 * @property {string} url
 * @property {string} domain
 * @property {boolean} known
 * @property {number} ur
 * @property {number} dr
 * @property {number | null} baseline
 * @property {number} backlinks
 * @property {number} internal_links
 * @property {number} ref_domains
 * @property {number} site_ref_domains
 * @property {"live" | "redirect" | "gone"} status
 * @property {string | null} redirects_to
 */

/**
 * @typedef {object} Score
 * @property {number | null} value Null where there is no rating.
 * @property {string} text
 * @property {string} band
 * @property {string} colour It is dark enough for white text, or "" where there is no rating.
 */

const BANDS = [
  { from: 61, band: "Very high", colour: "#7c3aed" },
  { from: 41, band: "Strong", colour: "#2563eb" },
  { from: 26, band: "Decent", colour: "#15803d" },
  { from: 11, band: "Growing", colour: "#b45309" },
  { from: 0, band: "New", colour: "#5b6b82" },
];

/** @returns {Score} */
export function score(/** @type {number | null} */ value) {
  if (value === null) return { value, text: "–", band: "No data", colour: "" };
  const points = Math.round(value);
  const { band, colour } = BANDS.find(({ from }) => points >= from) ?? BANDS[BANDS.length - 1];
  return { value, text: String(points), band, colour };
}

/**
 * Return a rating's UR and DR for display. An unknown page has a UR only if it is a home page that a baseline lifts,
 * and a DR only if a link or a baseline rates its site.
 */
export function scores(/** @type {Rating} */ rating) {
  const siteKnown = rating.known || rating.dr > 0 || rating.site_ref_domains > 0 || rating.baseline !== null;
  return {
    ur: score(rating.known || rating.ur > 0 ? rating.ur : null),
    dr: score(siteKnown ? rating.dr : null),
  };
}

/** `UR 15 · DR 42` */
export function caption(/** @type {{ ur: Score, dr: Score }} */ { ur, dr }) {
  return `UR ${ur.text} · DR ${dr.text}`;
}

export function median(/** @type {number[]} */ values) {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted.length ? (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2 : undefined;
}

/** Whether a DR equals its baseline. A served rating may be 0.1 off, so that much above it counts too. */
export const restsOnBaseline = (/** @type {Rating} */ { dr, baseline }) =>
  baseline !== null && dr < baseline + 0.11;
