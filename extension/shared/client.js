// The HTTP client. Every request to the server goes through it, except the WebSocket in watch.js.

/** @import { Rating } from "./rating.js" */

/** @typedef {{ server: string, token: string }} Connection */
/** @typedef {Rating | { url: string, error: string }} Answer */

const BATCH_SIZE = 1000;
const TIMEOUT_MS = 8000;
const NO_ANSWER = "the server does not answer; see that `ripplerank serve` is still running";

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status The HTTP status, or 0 if no usable answer arrived.
   * @param {Connection} connection
   * @param {boolean} foreign Whether something other than Ripplerank answered.
   */
  constructor(message, status, connection, foreign) {
    super(message);
    this.status = status;
    this.connection = connection;
    this.foreign = foreign;
  }
}

/**
 * GET a path, or POST a body to it, and read the whole answer. Throws `ApiError`, unless it is cancelled.
 * @param {Connection} connection
 * @param {string} path
 * @param {Omit<RequestInit, "body"> & { body?: object, as?: "json" | "blob" }} options
 * @returns {Promise<any>}
 */
export async function request(connection, path, { body, as = "json", ...options }) {
  const { server, token } = connection;
  const type = body instanceof Blob ? "application/octet-stream" : "application/json";
  try {
    const response = await fetch(server + path, {
      method: body ? "POST" : "GET",
      body: body instanceof Blob ? body : JSON.stringify(body),
      headers: { "Content-Type": type, ...(token && { Authorization: `Bearer ${token}` }) },
      ...options,
    });
    if (response.ok) return await response[as]();
    const { error } = (await response.json().catch(() => null)) ?? {};
    const foreign = typeof error !== "string";
    const message = foreign ? `the server answered ${response.status}` : error;
    throw new ApiError(message, response.status, connection, foreign);
  } catch (error) {
    if (error instanceof ApiError || options.signal?.reason?.name === "AbortError") throw error;
    throw new ApiError(NO_ANSWER, 0, connection, error instanceof SyntaxError);
  }
}

/**
 * Make a request that names pages which the user visits. It has a timeout, and sends no cookies.
 * @type {(connection: Connection, path: string, body?: object) => Promise<any>}
 */
export const privateRequest = (connection, path, body) =>
  request(connection, path, {
    body,
    // A redirect would carry the addresses to another host, and the cache would keep them on disk.
    redirect: "error",
    cache: "no-store",
    credentials: "omit",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });

/** Look up addresses, and return the answers by address. An empty list tests the connection. */
export async function fetchRatings(/** @type {Connection} */ connection, /** @type {string[]} */ urls) {
  const unique = [...new Set(urls)];
  /** @type {Map<string, Answer>} */
  const answers = new Map();
  do {
    const batch = await privateRequest(connection, "/v1/ratings", { urls: unique.splice(0, BATCH_SIZE) });
    if (!Array.isArray(batch?.results)) throw new ApiError(NO_ANSWER, 0, connection, true);
    for (const answer of batch.results) answers.set(answer.url, answer);
  } while (unique.length);
  return answers;
}
