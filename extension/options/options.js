// Switches apply at once. Typed values are checked first, and a refused one leaves the old setting in force.

import { isPrivateHost } from "../lib/privacy.js";
import { problemOf } from "../lib/problems.js";
import {
  accessTo,
  DEFAULTS,
  loadSettings,
  parseServer,
  parseSites,
  parseToken,
  saveSettings,
} from "../lib/settings.js";
import { fetchRatings } from "../shared/client.js";
import { byId } from "../shared/dom.js";
import { plural } from "../shared/format.js";

const server = byId("server", HTMLInputElement);
const token = byId("token", HTMLInputElement);
const ignored = byId("ignored", HTMLTextAreaElement);

const saved = await loadSettings();
server.placeholder = DEFAULTS.server;
server.value = saved.server;
token.value = saved.token;
ignored.value = saved.ignored.join("\n");
for (const name of /** @type {const} */ (["overlay", "privateHosts"])) {
  const box = byId(name, HTMLInputElement);
  box.checked = saved[name];
  box.onchange = () => saveSettings({ [name]: box.checked });
}

// The popup adds to the list too, and saving an older copy of it would undo that.
chrome.storage.onChanged.addListener(async (changes) => {
  if (changes.ignored) ignored.value = (await loadSettings()).ignored.join("\n");
});
ignored.onchange = () => byId("privacy", HTMLFormElement).requestSubmit();

onSubmit("privacy", async () => {
  const sites = parseSites(ignored.value);
  await saveSettings({ ignored: sites });
  return `Saved. Ignoring ${plural(sites.length, "site")}.`;
});

onSubmit("connection", async () => {
  const changes = { server: parseServer(server.value), token: parseToken(token.value) };
  server.value = changes.server;
  const access = accessTo(changes.server);
  // Firefox shows its prompt only if nothing was awaited since the click.
  if (!(await chrome.permissions.request(access))) {
    throw new Error(`Not saved. Save again, and allow the extension to reach ${changes.server}.`);
  }
  const old = await loadSettings();
  await saveSettings(changes);
  const [oldOrigin] = accessTo(old.server).origins;
  if (![...access.origins, ...accessTo(DEFAULTS.server).origins].includes(oldOrigin)) {
    await chrome.permissions.remove({ origins: [oldOrigin] });
  }

  const start = performance.now();
  await fetchRatings({ ...old, ...changes }, []).catch((error) => {
    const { title, detail } = problemOf(error);
    throw new Error(`Saved, but the test failed. ${title}. ${detail.replace(" in the options", " above")}`);
  });
  const { protocol, hostname } = new URL(changes.server);
  const exposed = protocol === "http:" && !isPrivateHost(hostname);
  const warning = exposed ? " Others on the network can read what is sent: use https." : "";
  return `Connected in ${Math.ceil(performance.now() - start)} ms.${warning}`;
});

/**
 * Run an action when a form is submitted, and show its message or error beside the button.
 * @param {string} form
 * @param {() => Promise<string>} action
 */
function onSubmit(form, action) {
  const status = byId(`${form}-status`);
  byId(form).onsubmit = async (event) => {
    event.preventDefault();
    Object.assign(status, { className: "muted", textContent: "Saving…" });
    try {
      Object.assign(status, { textContent: await action(), className: "good" });
    } catch (error) {
      Object.assign(status, { textContent: problemOf(error).detail, className: "bad" });
    }
  };
}
