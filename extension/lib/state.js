// What the toolbar knows about a tab. The worker decides it; the icon and the popup show it.

/** @import { Rating } from "../shared/rating.js" */
/** @import { Reason } from "./privacy.js" */
/** @import { Problem } from "./problems.js" */

/**
 * @typedef {{ kind: "rated", rating: Rating }
 *   | { kind: "waiting" }
 *   | { kind: "withheld", reason: Reason }
 *   | { kind: "refused" | "failed", problem: Problem }} State
 * `refused` is the server's verdict on one address, `failed` is trouble with the server itself.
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

/** Why a tab has no rating. */
export function explain(/** @type {Exclude<State, { kind: "rated" }>} */ state) {
  if (state.kind === "waiting") return { title: "Looking up…", detail: "" };
  return state.kind === "withheld" ? WITHHELD[state.reason] : state.problem;
}
