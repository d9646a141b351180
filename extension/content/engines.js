// Finds the organic results on each search engine's page.

/* exported findResults */

/**
 * @typedef {object} Engine
 * @property {RegExp} host
 * @property {string} list Holds the results. The summary goes before it.
 * @property {string} title A result's title, in or around its link. It matches no advertisement.
 * @property {string} result The nearest such ancestor of a title is the result's box.
 * @property {string} displayed The address as the result displays it.
 */

/** @type {Engine[]} */
const ENGINES = [
  {
    host: /^www\.google\./,
    list: "#rso, #botstuff",
    title: "a[href] h3:not(:is([data-text-ad], .related-question-pair, g-scrolling-carousel, table) *)",
    result: "[data-hveid], .g",
    displayed: "cite",
  },
  {
    host: /\.bing\.com$/,
    list: "#b_results",
    title: "li.b_algo h2",
    result: "li.b_algo",
    displayed: "cite",
  },
  {
    host: /^duckduckgo\.com$/,
    list: ".react-results--main",
    title: "[data-layout=organic] [data-testid=result-title-a]",
    result: "article",
    displayed: "[data-testid=result-extras-url-link]",
  },
  {
    host: /^html\.duckduckgo\.com$/,
    list: "#links",
    title: ".result:not(.result--ad) .result__a",
    result: ".result__body",
    displayed: ".result__url",
  },
];

/** Return the list's element, and a map from each organic result's element to its data, in page order. */
function findResults() {
  /** @type {Map<Element, import("../worker/overlays.js").Result>} */
  const results = new Map();
  const engine = ENGINES.find(({ host }) => host.test(location.hostname));
  if (!engine) return { list: null, results };
  const lists = [...document.querySelectorAll(engine.list)];
  for (const title of lists.flatMap((list) => [...list.querySelectorAll(engine.title)])) {
    const link = title.closest("a") ?? title.querySelector("a");
    const box = link?.parentElement?.closest(engine.result);
    if (!link || !box || results.has(box)) continue;
    // A heading such as "Images for coffee" leads to another search.
    if (link.host === location.host && link.pathname === location.pathname) continue;
    results.set(box, {
      href: link.href,
      displayed: box.querySelector(engine.displayed)?.textContent ?? "",
      title: title.textContent.trim(),
    });
  }
  return { list: lists.at(0), results };
}
