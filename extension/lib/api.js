// Requests to the configured server. Nothing else in the extension makes one, but the watch's socket.

/** @import { Rating } from "./rating.js" */
/** @import { Settings } from "./settings.js" */

/** @typedef {{ title: string, detail: string }} Problem */
/** @typedef {Rating | { url: string, error: string }} Answer */

const BATCH_SIZE = 1000;
const TIMEOUT_MS = 8000;

class ServerError extends Error {
  /**
   * @param {string} title
   * @param {string} detail
   */
  constructor(title, detail) {
    super(detail);
    this.title = title;
  }
}

/** Anything thrown, in words that can be shown and sent between the extension's parts. */
export function problemOf(/** @type {unknown} */ error) {
  const title = error instanceof ServerError ? error.title : "Something went wrong";
  return { title, detail: error instanceof Error ? error.message : String(error) };
}

/**
 * GET a path, or POST a body to it, and give the answer's JSON.
 * @param {Settings} settings
 * @param {string} path
 * @param {object} [body]
 */
export async function request({ server, token }, path, body) {
  const response = await fetch(server + path, {
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    // A redirect would carry the addresses to another host, and the cache would keep them on disk.
    redirect: "error",
    cache: "no-store",
    credentials: "omit",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new ServerError(
      "Server unreachable",
      `Nothing answers at ${server}. Start it with “ripplerank serve”, or change the address in the options.`,
    );
  });
  if (response.status === 401) {
    const title = token ? "Token refused" : "Token needed";
    throw new ServerError(title, `Enter the read token of ${server} in the options.`);
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw typeof answer?.error === "string" ? new ServerError("Server error", answer.error) : stranger(server);
}

/**
 * The answers for addresses that passed `screen`, by address. With none, it tests the connection.
 * @param {Settings} settings
 * @param {string[]} urls
 * @returns {Promise<Map<string, Answer>>}
 */
export async function fetchRatings(settings, urls) {
  const unique = [...new Set(urls)];
  const answers = new Map();
  do {
    const { results } = await request(settings, "/v1/ratings", { urls: unique.splice(0, BATCH_SIZE) });
    if (!Array.isArray(results)) throw stranger(settings.server);
    for (const answer of results) answers.set(answer.url, answer);
  } while (unique.length);
  return answers;
}

/** The explorer's view of a page or a site. */
export const explorer = {
  /** @type {(server: string, url: string) => string} */
  page: (server, url) => `${server}/#/page?url=${encodeURIComponent(url)}`,
  /** @type {(server: string, domain: string) => string} */
  site: (server, domain) => `${server}/#/site?site=${encodeURIComponent(domain)}`,
};

function stranger(/** @type {string} */ server) {
  return new ServerError(
    "Not a Ripplerank server",
    `Something else answers at ${server}. Check the address and port in the options.`,
  );
}
