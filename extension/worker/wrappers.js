// Where a search result leads, worked out from the page alone.

// A whole host name, then a path, a breadcrumb or nothing: not "1.2K views", nor a name cut short by dots.
const DISPLAYED_SITE = /^(?:https?:\/\/)?((?:[\p{L}\p{N}-]+\.)+(?:\p{L}{2,}|xn--[a-z\d-]+))(?:\s*›|\/|$)/u;

/** Each engine's redirect, and how to read the target out of its query. */
const WRAPPERS = [
  {
    at: /^www\.google\.[a-z.]+\/(url|goto)$/,
    target: (/** @type {URLSearchParams} */ query) => query.get("url") || query.get("q"),
  },
  {
    at: /^[a-z]+\.bing\.com\/ck\/a$/,
    target: (/** @type {URLSearchParams} */ query) => fromBase64(query.get("u")?.slice("a1".length) ?? ""),
  },
  {
    at: /^(html\.)?duckduckgo\.com\/l\/$/,
    target: (/** @type {URLSearchParams} */ query) => query.get("uddg"),
  },
];

/**
 * A result's address. Where the engine encrypts it, this is the displayed site's home page and `exact` is
 * false. Where no site is displayed either, the address is "".
 * @param {{ href: string, displayed: string }} result
 */
export function destination({ href, displayed }) {
  const link = URL.parse(href);
  const wrapper = link && WRAPPERS.find(({ at }) => at.test(link.host + link.pathname));
  const address = wrapper ? wrapper.target(link.searchParams) : href;
  if (address && URL.canParse(address)) return { address, exact: true };
  const site = DISPLAYED_SITE.exec(displayed.trim())?.[1];
  return { address: site ? `https://${site}/` : "", exact: false };
}

function fromBase64(/** @type {string} */ text) {
  try {
    const bytes = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
    return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
  } catch {
    return null;
  }
}
