// Keeps the ratings of a few addresses current over /v1/watch, and reconnects by itself.

import { fetchRatings } from "./client.js";

/** @import { Answer, Connection } from "./client.js" */

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 5000;
// The browser stops a worker after 30 s without a message, so the subscription is repeated. If no reply comes, sleep
// or a network change has broken the connection.
const KEEP_ALIVE_MS = 10_000;
const IDLE_TIMEOUT_MS = 25_000;

export class Watch {
  /** @type {Map<string, Answer>} The latest answer for each watched address. */
  answers = new Map();
  /** @type {unknown} While this is set, the server cannot be used and `answers` may be stale. */
  error;
  #connection;
  #onChange;
  /** @type {string[]} */
  #urls = [];
  /** @type {WebSocket | undefined} */
  #socket;
  #running = false;
  #closed = false;
  #retryMs = FIRST_RETRY_MS;
  #retryNow = () => {};

  /**
   * @param {Connection} connection
   * @param {() => void} onChange
   */
  constructor(connection, onChange) {
    this.#connection = connection;
    this.#onChange = onChange;
  }

  /** Replace the watched addresses. */
  set(/** @type {string[]} */ urls) {
    if (urls.join(" ") === this.#urls.join(" ")) return;
    this.#urls = urls;
    this.answers = new Map([...this.answers].filter(([url]) => urls.includes(url)));
    this.#subscribe();
    this.#retryNow();
    if (!this.#running) void this.#run();
  }

  close() {
    this.#closed = true;
    // Browsers log a warning if a socket is closed while it connects, so that one is closed when it opens.
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.close();
  }

  async #run() {
    this.#running = true;
    while (this.#urls.length && !this.#closed) {
      try {
        // Try HTTP first: a failed socket gives no cause, and browsers delay the next by up to a minute.
        this.answers = await fetchRatings(this.#connection, this.#urls);
        this.error = undefined;
        this.#onChange();
        if (!this.#closed) await this.#listen();
      } catch (error) {
        this.error = error;
        this.#onChange();
      }
      await new Promise((resolve) => {
        this.#retryNow = () => resolve(undefined);
        setTimeout(resolve, this.#retryMs);
      });
      this.#retryMs = Math.min(2 * this.#retryMs, MAX_RETRY_MS);
    }
    this.error = undefined;
    this.#running = false;
  }

  /** Receive answers on a new socket, until it closes or times out. */
  async #listen() {
    const socket = new WebSocket(`${this.#connection.server.replace(/^http/, "ws")}/v1/watch`);
    this.#socket = socket;
    const keepAlive = setInterval(() => this.#subscribe(), KEEP_ALIVE_MS);
    await new Promise((resolve) => {
      let idleTimer = setTimeout(resolve, IDLE_TIMEOUT_MS);
      socket.onopen = () => (this.#closed ? socket.close() : this.#subscribe());
      socket.onclose = resolve;
      socket.onmessage = ({ data }) => {
        clearTimeout(idleTimer);
        idleTimer = setTimeout(resolve, IDLE_TIMEOUT_MS);
        this.#receive(JSON.parse(data));
      };
    });
    clearInterval(keepAlive);
    socket.close();
  }

  #subscribe() {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#socket.send(JSON.stringify({ urls: this.#urls, token: this.#connection.token || undefined }));
  }

  #receive(/** @type {Answer} */ answer) {
    // The server refused the subscription. Each reconnection fetches the ratings, so this falls back to polling.
    if ("error" in answer && !answer.url) return this.#socket?.close();
    this.#retryMs = FIRST_RETRY_MS;
    if (this.#urls.includes(answer.url)) this.answers.set(answer.url, answer);
    // This runs even if nothing changed, since Firefox suspends a background page that calls none of its APIs.
    this.#onChange();
  }
}
