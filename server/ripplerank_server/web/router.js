// Shows the view that the address names. The previous view stays until the next is ready, so nothing flickers.

import { currentView, reload } from "./lib/address.js";
import { token } from "./lib/token.js";
import { emptyState, errorState } from "./parts/notices.js";
import { ApiError } from "./shared/client.js";
import { byId, fill, h } from "./shared/dom.js";
import { signIn } from "./views/sign-in.js";

/** @import { Child } from "./shared/dom.js" */

/**
 * @typedef {object} Context
 * @property {string} path
 * @property {URLSearchParams} params
 * @property {AbortSignal} signal Aborts when the user moves on.
 * @property {EventTarget} updates Fires `change` when the shown page or site changes in the index.
 */

/** @typedef {(context: Context) => Child | Promise<Child>} View */

const RETRY_MS = 2000;
const RETRY_STATUSES = [0, 429, 503];

/** @type {View} */
const notFound = () =>
  emptyState(
    "There is no such view",
    "Search for a site or page above.",
    h("a", { className: "button", href: "#/" }, "Go to the start"),
  );

export function route(/** @type {Map<string, View>} */ views) {
  let shown = new AbortController();
  let address = location.hash;

  async function show() {
    shown.abort();
    shown = new AbortController();
    const context = { ...currentView(), signal: shown.signal, updates: new EventTarget() };
    document.body.classList.add("loading");
    const content = await render(views.get(context.path) ?? notFound, context);
    if (context.signal.aborted) return;
    document.body.classList.remove("loading");
    present(content, context, address !== location.hash);
    address = location.hash;
  }

  addEventListener("hashchange", show);
  void show();
}

async function render(/** @type {View} */ view, /** @type {Context} */ context) {
  try {
    return await view(context);
  } catch (error) {
    if (context.signal.aborted) return null;
    if (!(error instanceof ApiError)) reportError(error);
    else if (error.status === 401) return signIn();
    else if (RETRY_STATUSES.includes(error.status))
      setTimeout(() => context.signal.aborted || reload(), RETRY_MS);
    return errorState(error, reload);
  }
}

/** @type {(content: Child, context: Context, moved: boolean) => void} */
function present(content, { path }, moved) {
  const main = byId("view");
  const [wasInside, wasOnTab] = [main.matches(":focus-within"), main.querySelector(".tabs :focus")];
  fill(main, content);

  const tab = main.querySelector(".tabs [aria-current]");
  const titles = [tab?.textContent, main.querySelector("h1")?.textContent];
  document.title = [...(path === "/" ? [] : titles), "Ripplerank"].filter(Boolean).join(" · ");
  for (const link of byId("tools").querySelectorAll("a"))
    link.ariaCurrent = link.hash === `#${path}` ? "page" : null;
  byId("sign-out").hidden = !token();

  tab?.scrollIntoView({ block: "nearest", inline: "center" });
  if (moved) scrollTo(0, 0);
  // `autofocus` works only once in a document, so a view marks its first field as `start`.
  const next = main.querySelector(".start") ?? (wasOnTab && tab) ?? ((moved || wasInside) && main);
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}
