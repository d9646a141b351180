// This view shows the ways to fill the index.

import { api, SERVER } from "../lib/api.js";
import { token } from "../lib/token.js";
import { card, copyable, crawlCommand, heading } from "../parts/notices.js";
import { h } from "../shared/dom.js";
import { shellCommand } from "../shared/text.js";
import { dropZone } from "./upload.js";

/** @import { Context } from "../router.js" */

const EVENT = '{"type":"link_added","source":"https://a.example/","target":"https://b.example/"}';

export const importView = async (/** @type {Context} */ context) => [
  heading("Import", "Add links or baselines to the index. Importing the same file twice changes nothing."),
  importCards(context, await api("/v1/status", {}, context)),
];

export function importCards(
  /** @type {Context} */ { signal },
  /** @type {{ topic: string | null }} */ { topic },
) {
  const access = token() ? ["-H", "Authorization: Bearer WRITE_TOKEN"] : [];
  const post = shellCommand("curl", `${SERVER}/v1/events`, ...access, "-d", EVENT);
  const stream = topic
    ? `Produce JSON events to the Kafka topic “${topic}”, or post them.`
    : "Post JSON events, or serve with --kafka to follow a topic.";
  const crawl = "Finds its pages, links, redirects and dead ends.";
  const commands = [
    card("Crawl a site", null, h("p", "muted", crawl), crawlCommand("your-site.example")),
    card("Stream events", null, h("p", "muted", stream), copyable(post)),
  ];
  return h("div", "pair lead", card("Import a file", null, dropZone(signal)), h("div", "report", commands));
}
