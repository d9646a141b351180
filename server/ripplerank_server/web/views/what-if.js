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

const LINK = { source: "On the page", target: "To the page" };
/** Each kind of change has a name, an event type, and the event's fields with their labels. */
const KINDS = {
  add: { name: "Add a link", type: "link_added", fields: LINK },
  remove: { name: "Remove a link", type: "link_removed", fields: LINK },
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
  const list = h("ol", "changes", given.length ? given.map(changeRow) : changeRow(["add"]));
  const result = h("div", { className: "report", ariaLive: "polite" });
  const watched = addressField({ value: context.params.get("watch") ?? "", placeholder: "Optional" });

  let latest = new AbortController();
  async function run() {
    latest.abort();
    latest = new AbortController();
    const signal = AbortSignal.any([context.signal, latest.signal]);
    const changes = [...list.children].map(readChange);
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

  function another() {
    const row = list.appendChild(changeRow(["add"]));
    row.querySelector("select")?.focus();
  }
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
  const values = Object.keys(fields).map((field, index) => [field, addresses[index]]);
  return { type, ...Object.fromEntries(values) };
}

/** A row shows only the fields that its kind of change takes, so its controls in order are the change. */
function readChange(/** @type {Element} */ row) {
  const controls = [...row.querySelectorAll("select"), ...row.querySelectorAll("input")];
  return /** @type {Change} */ (controls.map(({ value }) => value.trim()));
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
  const draw = () => {
    const labels = Object.values(KINDS[/** @type {Kind} */ (select.value)].fields);
    fields.replaceChildren(...labels.map((label, index) => h("label", "field", label, inputs[index])));
  };
  select.onchange = draw;
  draw();

  const title = "Drop this change";
  const drop = h("button", { type: "button", className: "icon", ariaLabel: title, title }, icon("remove"));
  const element = h("li", "", h("label", "field", "Change", select), fields, drop);
  drop.onclick = () => {
    (element.nextElementSibling ?? element.previousElementSibling)?.querySelector("select")?.focus();
    element.remove();
  };
  return element;
}
