// Makes requests to the server that this page came from.

import { request } from "../shared/client.js";
import { withQuery } from "./address.js";
import { token } from "./token.js";

/** @import { Query } from "./address.js" */
/** @typedef {{ body?: object, signal?: AbortSignal, token?: string, as?: "blob" }} RequestOptions */

export const SERVER = new URL(".", location.href).href.slice(0, -1);

/**
 * Return a request's answer as JSON or, if `as` says so, as a blob. A body makes the request a POST.
 * @type {(path: string, query?: Query, options?: RequestOptions) => Promise<any>}
 */
export const api = (path, query, { body, signal, as, token: secret = token() } = {}) =>
  request({ server: SERVER, token: secret }, withQuery(path, query), { body, signal, as });
