// Answers the content scripts, which only read and draw pages. Privacy checks, lookups and wording happen here.

import { checkUrl } from "../lib/privacy.js";
import { whyUnrated } from "../lib/state.js";
import { fetchRatings } from "../shared/client.js";
import { count } from "../shared/format.js";
import { median, score, scores } from "../shared/rating.js";
import { toCsv } from "./csv.js";
import { destination } from "./wrappers.js";

/** @import { Settings } from "../lib/settings.js" */
/** @import { Rating, Score } from "../shared/rating.js" */

/** @typedef {{ href: string, displayed: string, title: string }} Result */
/** @typedef {{ name: "UR" | "DR", score: Score, note: string }} Figure */
/** @typedef {{ figures: Figure[], note: string }} Row */
/** @typedef {{ rows: Row[], summary: Row, csv: string }} RatedResults */

const STATUS_NOTES = { live: "", redirect: "Redirects", gone: "Deleted" };

/**
 * A finding is what is known of one address. `page` holds its rating if it has a UR, and `site` if it has a DR.
 * @typedef {{ url?: string, domain?: string, page?: Rating, site?: Rating, note: string }} Finding
 */

/**
 * @param {Settings} settings
 * @param {Result[]} results At least one.
 * @returns {Promise<RatedResults>}
 */
export async function rateResults(settings, results) {
  const targets = results.map(destination);
  const addresses = targets.map(({ address }) => address);
  /** @type {Finding[]} */
  const findings = (await lookUp(settings, addresses)).map((finding, index) => {
    const { address, exact } = targets[index];
    if (exact) return { ...finding, url: finding.url ?? address };
    return { domain: finding.domain, site: finding.site, note: "Address hidden by the search engine" };
  });
  const table = findings.map(({ url, domain, page, site, note }, index) => ({
    position: index + 1,
    title: results[index].title,
    url,
    domain,
    ur: page?.ur,
    dr: site?.dr,
    backlinks: page?.backlinks,
    ref_domains: page?.ref_domains,
    site_ref_domains: site?.site_ref_domains,
    note,
  }));
  const csv = toCsv([Object.keys(table[0]), ...table.map(Object.values)]);
  return { rows: findings.map(describe), summary: summarise(findings), csv };
}

/**
 * Return a row for each link's target, in order.
 * @param {Settings} settings
 * @param {string[]} addresses
 */
export async function rateLinks(settings, addresses) {
  return (await lookUp(settings, addresses)).map(describe);
}

/**
 * @param {Settings} settings
 * @param {string[]} addresses
 * @returns {Promise<Finding[]>}
 */
async function lookUp(settings, addresses) {
  const screened = addresses.map((address) => checkUrl(address, settings));
  const urls = screened.flatMap(({ url }) => url ?? []);
  const answers = urls.length ? await fetchRatings(settings, urls) : undefined;
  return screened.map(({ url, reason }) => {
    if (reason) return { note: whyUnrated({ kind: "withheld", reason }).title };
    const rating = answers?.get(url);
    if (!rating || "error" in rating) return { url, note: "Cannot be rated" };
    const { domain, status } = rating;
    const { ur, dr } = scores(rating);
    const site = dr.value === null ? undefined : rating;
    if (ur.value === null) return { url, domain, site, note: "Page not in the index" };
    return { url, domain, site, page: rating, note: STATUS_NOTES[status] };
  });
}

/** @returns {Row} */
function describe(/** @type {Finding} */ { domain, page, site, note }) {
  const figures = [
    figure("UR", page?.ur, refDomainsNote(page?.ref_domains)),
    figure("DR", site?.dr, refDomainsNote(site?.site_ref_domains)),
  ];
  return { figures: domain ? figures : [], note };
}

/**
 * Summarise the results. A page that the index lacks is not known to be weak, so it is left out.
 * @returns {Row}
 */
function summarise(/** @type {Finding[]} */ findings) {
  const urs = findings.flatMap(({ page }) => page?.ur ?? []);
  const drs = findings.flatMap(({ site }) => site?.dr ?? []);
  if (!drs.length)
    return { figures: [], note: "The index rates none of these sites. Import a ranking of domains." };
  const weakest = findings.findIndex(({ page }) => page?.ur === Math.min(...urs));
  return {
    figures: [
      ...(urs.length
        ? [figure("UR", median(urs), "median"), figure("UR", Math.min(...urs), `weakest (#${weakest + 1})`)]
        : []),
      figure("DR", median(drs), "median"),
    ],
    note: `${urs.length} of ${findings.length} with a UR`,
  };
}

/** @type {(name: Figure["name"], value: number | undefined, note: string) => Figure} */
const figure = (name, value, note) => ({ name, score: score(value ?? null), note });

function refDomainsNote(/** @type {number | undefined} */ domains) {
  return domains === undefined ? "" : `${count(domains)} ref. ${domains === 1 ? "domain" : "domains"}`;
}
