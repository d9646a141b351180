// The address of a view: `#/page/backlinks?url=…`. It is in the fragment, so it reaches no server or proxy log.

/** @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query */

/** Values that are empty or false are left out, and a list repeats its name. */
export function withQuery(/** @type {string} */ path, /** @type {Query} */ query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value || value === 0 ? [[name, String(value)]] : [])),
  );
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export const viewOf = (/** @type {string} */ path, /** @type {Query} */ query = {}) =>
  `#${withQuery(path, query)}`;

export function current() {
  const [path, ...query] = location.hash.slice(1).split("?");
  return { path: path || "/", params: new URLSearchParams(query.join("?")) };
}

/** Open a view. Opening the one that is shown loads it afresh. */
export function go(/** @type {string} */ path, /** @type {Query} */ query = {}) {
  if (location.hash === viewOf(path, query)) reload();
  else location.hash = viewOf(path, query);
}

export const reload = () => void dispatchEvent(new HashChangeEvent("hashchange"));

/** Note a view's state in its address, without loading it again. */
export function amend(/** @type {Query} */ changes) {
  const { path, params } = current();
  const kept = Object.fromEntries([...params.keys()].map((name) => [name, params.getAll(name)]));
  history.replaceState(null, "", viewOf(path, { ...kept, ...changes }));
}
