// This view lists the sites that link to competitors and not to the user's site.

import { navigate } from "../lib/address.js";
import { countColumn, strengthColumn } from "../parts/columns.js";
import { DOMAIN, DR } from "../parts/common-columns.js";
import { addressField, createForm, lines, listField } from "../parts/forms.js";
import { command, errorState, heading } from "../parts/notices.js";
import { reportTable } from "../parts/report.js";
import { ApiError } from "../shared/client.js";
import { h } from "../shared/dom.js";

/** @import { Context } from "../router.js" */

const MAX_COMPETITORS = 100;

export async function gap(/** @type {Context} */ context) {
  const [site, competitors] = [context.params.get("site") ?? "", context.params.getAll("competitor")];
  const mine = addressField({ value: site, required: true, placeholder: "your-site.example" });
  const theirs = listField(competitors, MAX_COMPETITORS, "a-rival.example\nanother-rival.example");
  const form = createForm(
    "card",
    () => navigate("/gap", { site: mine.value.trim(), competitor: lines(theirs.value) }),
    h(
      "div",
      "pair",
      h("label", "field", "Your site", mine),
      h("label", "field", "Competitors, one a line", theirs),
    ),
    h("div", "buttons", h("button", "button primary", "Find the gap")),
  );
  return [
    heading(
      "Link gap",
      "Sites that link to your competitors and not to you. They already write about your field.",
    ),
    form,
    site && competitors.length > 0 && (await results(context, site, competitors).catch(inputError)),
  ];
}

/** The error for a mistyped name is shown under the form, where the name can be fixed. */
function inputError(/** @type {unknown} */ error) {
  if (!(error instanceof ApiError && error.status === 400)) throw error;
  return errorState(error);
}

/** @type {(context: Context, site: string, competitors: string[]) => Promise<HTMLElement>} */
const results = (context, site, competitors) =>
  reportTable(context, {
    path: "/v1/gap",
    body: { site, competitors },
    noun: "domain",
    empty: [
      "No gap that the index can see",
      "It knows of no site that links to them and not to you. Import their backlinks to learn more.",
      command("import", "their-backlinks.csv"),
    ],
    columns: [
      DOMAIN,
      DR,
      countColumn("competitors", "Competitors", "How many of your competitors it links to."),
      {
        title: "Links to",
        kind: "text",
        cell: ({ links_to }) =>
          h("span", { className: "clip muted", title: links_to.join("\n") }, links_to.join(", ")),
      },
      strengthColumn("would_pass", "Would pass", "The vote that your site would get from one followed link."),
    ],
  });
