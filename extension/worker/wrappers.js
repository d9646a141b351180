// Works out where a search result leads, from the page alone.

// This matches a whole host name before a path, a breadcrumb or the end, but not "1.2K views" or a truncated name.
const DISPLAYED_SITE = /^(?:https?:\/\/)?((?:[\p{L}\p{N}-]+\.)+(?:\p{L}{2,}|xn--[a-z\d-]+))(?:\s*›|\/|$)/u;

/**
 * Each entry matches one engine's redirect, and reads the target from its query.
 * @type {{ at: RegExp, target: (query: URLSearchParams) => string | null }[]}
 */
const WRAPPERS = [
  { at: /^www\.google\.[a-z.]+\/(url|goto)$/, target: (query) => query.get("url") || query.get("q") },
  {
    at: /^[a-z]+\.bing\.com\/ck\/a$/,
    target: (query) => fromBase64(query.get("u")?.slice("a1".length) ?? ""),
  },
  { at: /^(html\.)?duckduckgo\.com\/l\/$/, target: (query) => query.get("uddg") },
];

/**
 * Return a result's address. If the engine encrypts it, return the displayed site's home page with `exact` false. If
 * no site is displayed either, the address is "".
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
