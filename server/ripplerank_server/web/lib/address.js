// A view's address looks like `#/page/backlinks?url=…`. It is in the fragment, so it reaches no server or proxy log.

/** @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query */

/** Values that are empty or false are left out, and a list repeats its name. */
export function withQuery(/** @type {string} */ path, /** @type {Query} */ query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value || value === 0 ? [[name, String(value)]] : [])),
  );
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export const viewHref = (/** @type {string} */ path, /** @type {Query} */ query = {}) =>
  `#${withQuery(path, query)}`;

export function currentView() {
  const [path, ...query] = location.hash.slice(1).split("?");
  return { path: path || "/", params: new URLSearchParams(query.join("?")) };
}

/** Open a view. If it is already shown, it is reloaded. */
export function navigate(/** @type {string} */ path, /** @type {Query} */ query = {}) {
  if (location.hash === viewHref(path, query)) reload();
  else location.hash = viewHref(path, query);
}

export const reload = () => void dispatchEvent(new HashChangeEvent("hashchange"));

/** Save a view's state in its address, without reloading it. */
export function updateQuery(/** @type {Query} */ changes) {
  const { path, params } = currentView();
  const kept = Object.fromEntries([...params.keys()].map((name) => [name, params.getAll(name)]));
  history.replaceState(null, "", viewHref(path, { ...kept, ...changes }));
}
