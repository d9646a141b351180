// Turns errors into text that can be shown, and sent between the extension's parts.

import { ApiError } from "../shared/client.js";

/** @typedef {{ title: string, detail: string }} Problem */

/** @returns {Problem} */
export function problemOf(/** @type {unknown} */ error) {
  const detail = error instanceof Error ? error.message : String(error);
  if (!(error instanceof ApiError)) return { title: "Something went wrong", detail };
  const { server, token } = error.connection;
  if (error.status === 401) {
    const title = token ? "Token refused" : "Token needed";
    return { title, detail: `Enter the read token of ${server} in the options.` };
  }
  if (error.foreign) {
    const detail = `Something else answers at ${server}. Check the address and port in the options.`;
    return { title: "Not a Ripplerank server", detail };
  }
  if (error.status) return { title: "Server error", detail };
  const advice = "Start it with “ripplerank serve”, or change the address in the options.";
  return { title: "Server unreachable", detail: `Nothing answers at ${server}. ${advice}` };
}
