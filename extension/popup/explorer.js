// The addresses of the explorer's views, which the popup links to.

/** @type {(server: string, url: string) => string} */
export const pageView = (server, url) => `${server}/#/page?url=${encodeURIComponent(url)}`;

/** @type {(server: string, domain: string) => string} */
export const siteView = (server, domain) => `${server}/#/site?site=${encodeURIComponent(domain)}`;
