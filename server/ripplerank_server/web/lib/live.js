// Keeps a view current for as long as it is shown.

import { Watch } from "../shared/watch.js";
import { SERVER } from "./api.js";
import { token } from "./token.js";

/** @import { Rating } from "../shared/rating.js" */

/**
 * Call `listener` with the ratings of these addresses, now and as they change, at most once a frame. While the server
 * is unreachable, the map is empty.
 * @param {string[]} urls
 * @param {AbortSignal} signal
 * @param {(ratings: Map<string, Rating>) => void} listener
 */
export function watchRatings(urls, signal, listener) {
  if (signal.aborted) return;
  let frame = 0;
  const notify = () => {
    frame = 0;
    const ratings = new Map();
    for (const [url, answer] of watch.error ? [] : watch.answers)
      if (!("error" in answer)) ratings.set(url, answer);
    if (!signal.aborted) listener(ratings);
  };
  const connection = { server: SERVER, token: token() };
  const watch = new Watch(connection, () => (frame ||= requestAnimationFrame(notify)));
  watch.set(urls);
  signal.addEventListener("abort", () => watch.close());
}

/**
 * Run `task` repeatedly, with a pause between runs, while the tab is visible. Failures are ignored.
 * @param {number} pauseMs
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} task
 */
export function repeat(pauseMs, signal, task) {
  setTimeout(async () => {
    if (signal.aborted) return;
    if (!document.hidden) await task().catch(() => {});
    repeat(pauseMs, signal, task);
  }, pauseMs);
}
