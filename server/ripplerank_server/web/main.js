// The explorer starts here. This sets up the top bar, and maps each address to its view.

import { currentView, navigate, reload } from "./lib/address.js";
import { forgetToken } from "./lib/token.js";
import { route } from "./router.js";
import { byId } from "./shared/dom.js";
import { shortUrl } from "./shared/text.js";
import { brokenBacklinks, brokenLinks, redirects } from "./views/broken.js";
import { changes } from "./views/changes.js";
import { compare } from "./views/compare.js";
import { gap } from "./views/gap.js";
import { home } from "./views/home.js";
import { importView } from "./views/import.js";
import { anchors, backlinks, domains, internalLinks } from "./views/links.js";
import { opportunities } from "./views/opportunities.js";
import { pageOverview, siteOverview } from "./views/overview.js";
import { subjectViews } from "./views/subject.js";
import { topPages, topSites } from "./views/top.js";
import { whatIf } from "./views/what-if.js";

const THEME = "ripplerank.theme";

const LINK_TABS = [backlinks, internalLinks, domains, anchors, changes];

const VIEWS = new Map([
  ["/", home],
  ["/sites", topSites],
  ["/compare", compare],
  ["/gap", gap],
  ["/what-if", whatIf],
  ["/import", importView],
  ...subjectViews("page", [{ path: "", title: "Overview", view: pageOverview }, ...LINK_TABS, opportunities]),
  ...subjectViews("site", [
    { path: "", title: "Overview", view: siteOverview },
    topPages,
    ...LINK_TABS,
    brokenBacklinks,
    brokenLinks,
    redirects,
  ]),
]);

function setUpSearch() {
  const input = byId("query", HTMLInputElement);
  byId("search").onsubmit = (event) => {
    event.preventDefault();
    const text = input.value.trim();
    if (/[/?]/.test(shortUrl(text))) navigate("/page", { url: text });
    else if (text) navigate("/site", { site: text });
  };
  addEventListener("keydown", (event) => {
    const typing =
      event.target instanceof Element && event.target.matches("textarea, select, input:read-write");
    if (event.key !== "/" || typing || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.select();
    input.focus();
  });
  const showSubject = () => {
    const { path, params } = currentView();
    const subject = params.get(path.startsWith("/page") ? "url" : "site");
    if (document.activeElement !== input) input.value = /^\/(page|site)\b/.test(path) ? (subject ?? "") : "";
  };
  addEventListener("hashchange", showSubject);
  showSubject();
}

/** Follow the system's theme until the user picks the other one. */
function setUpTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    document.documentElement.style.colorScheme = localStorage.getItem(THEME) ?? "";
    dispatchEvent(new Event("themechange"));
  };
  byId("theme").onclick = () => {
    const [same, other] = system.matches ? ["dark", "light"] : ["light", "dark"];
    if ((localStorage.getItem(THEME) ?? same) === same) localStorage.setItem(THEME, other);
    else localStorage.removeItem(THEME);
    apply();
  };
  system.onchange = apply;
  apply();
}

setUpTheme();
setUpSearch();
byId("skip").onclick = () => byId("view").focus();
byId("sign-out").onclick = () => {
  forgetToken();
  reload();
};
route(VIEWS);
