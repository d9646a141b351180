// Formats numbers and days for display.

export const DAY_MS = 86_400_000;

const format = (/** @type {Intl.NumberFormatOptions} */ options) => {
  const formatter = new Intl.NumberFormat("en", options);
  return (/** @type {number} */ number) => formatter.format(number).replace("-", "−");
};

export const integer = format({ maximumFractionDigits: 0 });
export const signed = format({
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
  signDisplay: "exceptZero",
});
export const percent = format({ style: "percent" });
const hundredths = format({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const compact = format({ notation: "compact", maximumSignificantDigits: 3 });

/** `1,234`, `56.7K` */
export const count = (/** @type {number} */ number) => (number < 10_000 ? integer : compact)(number);

/** Format a strength, which may be anything from a thousandth to millions. */
export function strength(/** @type {number} */ value) {
  const size = Math.abs(value);
  if (size > 0 && size < 0.005) return value < 0 ? "−0.00" : "<0.01";
  return size >= 1000 ? integer(value) : hundredths(value);
}

/** `1 page`, `1,200 pages` */
export const plural = (/** @type {number} */ number, /** @type {string} */ noun) =>
  `${integer(number)} ${noun}${number === 1 ? "" : "s"}`;

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
/** @type {Record<string, string>} */
const SUFFIXES = { one: "st", two: "nd", few: "rd", other: "th" };

export const ordinal = (/** @type {number} */ place) => integer(place) + SUFFIXES[ORDINALS.select(place)];

const DAYS = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

/** Format a day in UTC, given as `2027-01-02` or in milliseconds. */
export const day = (/** @type {string | number} */ when) => DAYS.format(new Date(when));
