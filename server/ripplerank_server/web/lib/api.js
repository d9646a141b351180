// Requests to the server that this page came from.

import { withQuery } from "./address.js";
import { token } from "./token.js";

/** @import { Query } from "./address.js" */
/** @typedef {{ body?: object, signal?: AbortSignal, token?: string }} Options A body makes it a POST. */

export const SERVER = new URL(".", location.href).href.slice(0, -1);

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if the server could not be reached.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * A request's JSON answer. Throws `ApiError`, or the signal's reason.
 * @param {string} path
 * @param {Query} [query]
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export const ask = (path, query, options) => send(path, query, options, (response) => response.json());

/**
 * A request's whole answer as a file. One that breaks off throws, so that no part is taken for the whole.
 * @param {string} path
 * @param {Query} query
 * @param {Options} [options]
 */
export const fetchFile = (path, query, options) => send(path, query, options, (response) => response.blob());

/**
 * @template T
 * @param {string} path
 * @param {Query | undefined} query
 * @param {Options | undefined} options
 * @param {(response: Response) => Promise<T>} read
 */
async function send(path, query, options, read) {
  const { body, signal, token: secret = token() } = options ?? {};
  try {
    const response = await fetch(SERVER + withQuery(path, query), {
      method: body ? "POST" : "GET",
      body: body instanceof Blob ? body : JSON.stringify(body),
      headers: secret ? { Authorization: `Bearer ${secret}` } : {},
      signal,
    });
    if (response.ok) return await read(response);
    const refusal = await response.json().catch(() => null);
    throw new ApiError(refusal?.error ?? `the server answered ${response.status}`, response.status);
  } catch (error) {
    if (error instanceof ApiError || signal?.aborted) throw error;
    throw new ApiError("the server does not answer; see that `ripplerank serve` is still running", 0);
  }
}
