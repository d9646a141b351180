// Every address is checked here before it is sent to the server.

/** @import { Settings } from "./settings.js" */

/** @typedef {"not-web" | "too-long" | "ignored" | "private"} Reason */

const MAX_URL_BYTES = 8 * 1024;
const PRIVATE_NAME = /^[^.]*$|\.(localhost|local|localdomain|internal|intranet|lan|home|corp|arpa|onion)$/;
// This matches unspecified, loopback, IPv4-mapped, unique local, link-local and site-local addresses.
const PRIVATE_IPV6 = /^\[(::1?\]|::ffff:|f[cd][\da-f]{2}:|fe[89a-f][\da-f]:)/;

/**
 * Return the part of an address that may be sent, or the reason why none may.
 * @param {string} address
 * @param {Settings} settings
 * @returns {{ url: string, reason?: undefined } | { url?: undefined, reason: Reason }}
 */
export function checkUrl(address, settings) {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) return { reason: "not-web" };
  const host = url.hostname.replace(/(?<!\.)\.+$/, "");
  if (settings.ignored.some((site) => host === site || host.endsWith(`.${site}`))) {
    return { reason: "ignored" };
  }
  if (!settings.privateHosts && isPrivateHost(host)) return { reason: "private" };
  url.username = url.password = url.hash = "";
  return url.href.length > MAX_URL_BYTES ? { reason: "too-long" } : { url: url.href };
}

/** Whether a host, in the form that `URL` gives, is this machine or on a private network. */
export function isPrivateHost(/** @type {string} */ host) {
  if (host.startsWith("[")) return PRIVATE_IPV6.test(host);
  if (!/^[\d.]+$/.test(host)) return PRIVATE_NAME.test(host);
  const [a, b] = host.split(".").map(Number);
  return (
    [0, 10, 127].includes(a) ||
    (a === 100 && b >= 64 && b < 128) ||
    (a === 169 && b === 254) ||
    (a === 172 && b >= 16 && b < 32) ||
    (a === 192 && b === 168)
  );
}
