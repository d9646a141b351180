// A tab's state is worked out by the worker, and shown by the icon and the popup.

/** @import { Rating } from "../shared/rating.js" */
/** @import { Reason } from "./privacy.js" */
/** @import { Problem } from "./problems.js" */

/**
 * @typedef {{ kind: "rated", rating: Rating }
 *   | { kind: "waiting" }
 *   | { kind: "withheld", reason: Reason }
 *   | { kind: "refused" | "failed", problem: Problem }} State
 * `refused` means that the server rejected this address, and `failed` that the server cannot be used.
 */

/** @typedef {{ tabId: number, address: string, state: State }} TabState */

/** @type {Record<Reason, Problem>} */
const WITHHELD = {
  "not-web": { title: "Not a web page", detail: "Open an http or https page to see its ratings." },
  "too-long": { title: "Address too long", detail: "Ripplerank rates addresses of up to 8 KiB." },
  ignored: {
    title: "Site ignored",
    detail: "Its addresses never leave this browser. To rate it, take it off the list in the options.",
  },
  private: {
    title: "Private address",
    detail:
      "Addresses on this machine or a private network stay in this browser, unless the options allow them.",
  },
};

/** Say why a tab has no rating. */
export function whyUnrated(/** @type {Exclude<State, { kind: "rated" }>} */ state) {
  if (state.kind === "waiting") return { title: "Looking up…", detail: "" };
  return state.kind === "withheld" ? WITHHELD[state.reason] : state.problem;
}
