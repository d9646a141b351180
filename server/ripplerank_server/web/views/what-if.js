// This view shows ratings before and after trial changes. Its address holds each as `change=add SOURCE TARGET`.

import { updateQuery, viewHref } from "../lib/address.js";
import { api } from "../lib/api.js";
import { addressField, createForm } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { errorState, heading } from "../parts/notices.js";
import { ApiError } from "../shared/client.js";
import { fill, h } from "../shared/dom.js";
import { outcome } from "./what-if-outcome.js";

/** @import { Context } from "../router.js" */

/** Each kind of change has a name, an event type, and the event's fields with their labels. */
const KINDS = {
  add: { name: "Add a link", type: "link_added", fields: { source: "On the page", target: "To the page" } },
  remove: {
    name: "Remove a link",
    type: "link_removed",
    fields: { source: "On the page", target: "To the page" },
  },
  redirect: {
    name: "Redirect a page",
    type: "page_redirected",
    fields: { url: "The page", target: "To the page" },
  },
  delete: { name: "Delete a page", type: "page_deleted", fields: { url: "The page" } },
};

/** @typedef {keyof typeof KINDS} Kind */
/** @typedef {[Kind, ...string[]]} Change */

const encodeChange = (/** @type {Change} */ change) =>
  change.map((word) => word.replaceAll(" ", "%20")).join(" ");

/** Return this view's address with one change filled in. */
export const whatIfHref = (/** @type {Change} */ ...change) =>
  viewHref("/what-if", { change: encodeChange(change) });

export async function whatIf(/** @type {Context} */ context) {
  const given = /** @type {Change[]} */ (
    context.params
      .getAll("change")
      .map((text) => text.split(" "))
      .filter(([kind]) => Object.hasOwn(KINDS, kind))
  );
  /** @type {Map<Element, () => Change>} */
  const readers = new Map();
  const list = h("ol", "changes");
  const result = h("div", { className: "report", ariaLive: "polite" });
  const watched = addressField({ value: context.params.get("watch") ?? "", placeholder: "Optional" });

  function add(/** @type {Change} */ change) {
    const { element, read } = changeRow(change);
    readers.set(element, read);
    list.append(element);
    return element;
  }

  let latest = new AbortController();
  async function run() {
    latest.abort();
    latest = new AbortController();
    const signal = AbortSignal.any([context.signal, latest.signal]);
    const changes = [...list.children].flatMap((element) => readers.get(element) ?? []).map((read) => read());
    const watch = watched.value.trim();
    updateQuery({ change: changes.map(encodeChange), watch });
    const body = { events: changes.map(eventOf), urls: watch ? [watch] : [], limit: 10 };
    result.ariaBusy = "true";
    try {
      fill(result, outcome(await api("/v1/what-if", {}, { body, signal }), body));
    } catch (error) {
      if (signal.aborted) return;
      if (!form.isConnected && error instanceof ApiError && error.status === 401) throw error;
      fill(result, errorState(error, run));
    }
    result.ariaBusy = null;
  }

  (given.length ? given : [/** @type {Change} */ (["add"])]).forEach(add);
  const another = () => add(["add"]).querySelector("select")?.focus();
  const form = createForm(
    "card",
    run,
    list,
    h(
      "div",
      "buttons",
      h("button", "button primary", "See what happens"),
      h("button", { type: "button", className: "button", onclick: another }, "Another change"),
      h("label", "inline muted", "Also show the page", watched),
    ),
  );
  const missing = form.querySelector("input:invalid");
  if (missing) missing.classList.toggle("start", given.length > 0);
  else await run();
  return [
    heading(
      "What if",
      "Try a change before you make it. The real scorer runs it and takes it back, so nobody else sees it.",
    ),
    form,
    result,
  ];
}

function eventOf(/** @type {Change} */ [kind, ...addresses]) {
  const { type, fields } = KINDS[kind];
  return {
    type,
    ...Object.fromEntries(Object.keys(fields).map((field, index) => [field, addresses[index]])),
  };
}

function changeRow(/** @type {Change} */ [kind, ...addresses]) {
  const options = Object.entries(KINDS).map(([value, { name }]) =>
    h("option", { value, selected: value === kind }, name),
  );
  const select = h("select", "", options);
  const inputs = [0, 1].map((index) =>
    addressField({ value: addresses[index] ?? "", required: true, placeholder: "example.com/a-page" }),
  );
  const fields = h("div", "pair");
  const chosen = () => /** @type {Kind} */ (select.value);
  const labels = () => Object.values(KINDS[chosen()].fields);
  const draw = () =>
    fill(
      fields,
      labels().map((label, index) => h("label", "field", label, inputs[index])),
    );
  select.onchange = draw;
  draw();

  const drop = h(
    "button",
    { type: "button", className: "icon", ariaLabel: "Drop this change", title: "Drop this change" },
    icon("remove"),
  );
  const element = h("li", "", h("label", "field", "Change", select), fields, drop);
  drop.onclick = () => {
    (element.nextElementSibling ?? element.previousElementSibling)?.querySelector("select")?.focus();
    element.remove();
  };
  /** @returns {Change} */
  const read = () => [chosen(), ...labels().map((_, index) => inputs[index].value.trim())];
  return { element, read };
}
