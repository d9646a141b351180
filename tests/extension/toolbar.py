"""The packed extension, installed in Chromium, and ways to see what its user sees."""

import io
import tempfile
import zipfile
from contextlib import contextmanager
from urllib.parse import urlsplit

from ripplerank_server.extension_zip import build_zip
from tests.support.browser import chromium, eventually

# Nothing can read an icon back, or list a worker's socket messages. The recorded calls still go through.
RECORD = """() => {
    self.sent = [];
    self.icons = {};
    if (self.recording) return;
    self.recording = true;
    const record = (owner, name, note) => {
        const real = owner[name];
        owner[name] = function (...args) { note(...args); return real.apply(this, args); };
    };
    record(WebSocket.prototype, "send", (text) => sent.push({ to: "socket", ...JSON.parse(text) }));
    record(self, "fetch", (to, init) => init && sent.push({ to, ...JSON.parse(init.body) }));
    record(chrome.action, "setIcon", ({ tabId, imageData }) => { icons[tabId] = [...imageData[16].data]; });
}"""
FRONT_TAB = "(await chrome.tabs.query({ active: true }))[0].id"


@contextmanager
def installed(server, web, **options):
    """A `Toolbar` with no setting made: the browser's resolver sends the default address to `server`."""
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(build_zip("chrome"))).extractall(folder)
        with chromium(
            extension=folder,
            hosts={"127.0.0.1:8714": urlsplit(server).port, "*:443": web.server_port},
            args=[
                "--ignore-certificate-errors",
                "--enable-unsafe-extension-debugging",
                # A page that counted as local could reach the server, which no real page can.
                f"--ip-address-space-overrides=127.0.0.1:{web.server_port}=public",
            ],
            **options,
        ) as context:
            yield Toolbar(context)


class Toolbar:
    def __init__(self, context):
        self.context = context
        self.worker = next(iter(context.service_workers), None) or context.wait_for_event("serviceworker")
        self.id = urlsplit(self.worker.url).netloc
        # Unlike the worker, a page of the extension is always there to call the browser from.
        self.control = context.pages[0]
        self.control.goto(f"chrome-extension://{self.id}/options/options.html")

    def reset(self):
        """Close the tabs, forget the settings and start a new record of what the worker does."""
        for page in self.context.pages:
            if page is not self.control:
                page.close()
        self.control.evaluate("chrome.storage.local.clear()")
        self.worker.evaluate(RECORD)

    def stop_worker(self):
        session = self.context.new_cdp_session(self.control)
        session.send("ServiceWorker.enable")
        session.send("ServiceWorker.stopAllWorkers")

    def visit(self, url):
        page = self.context.new_page()
        page.goto(url)
        return page

    def configure(self, **settings):
        self.control.evaluate("(settings) => chrome.storage.local.set(settings)", settings)

    def call(self, module, function, *args):
        script = "async ([module, name, args]) => (await import(module))[name](...args)"
        return self.control.evaluate(script, [f"/{module}.js", function, args])

    def tooltip(self):
        return self.control.evaluate(f"async () => chrome.action.getTitle({{ tabId: {FRONT_TAB} }})")

    def shows(self, tooltip):
        eventually(self.tooltip, tooltip)

    def icon(self):
        """The front tab's icon, as 16 rows of 16 colours."""
        data = bytes(self.worker.evaluate(f"async () => icons[{FRONT_TAB}]"))
        return tuple(
            tuple(data[at : at + 4].hex() for at in range(row, row + 64, 4)) for row in range(0, 1024, 64)
        )

    def sent(self):
        """The worker's requests and socket messages since the reset."""
        return self.worker.evaluate("sent")

    def sent_urls(self):
        return {url for message in self.sent() for url in message["urls"]}

    def options(self):
        return self.visit(f"chrome-extension://{self.id}/options/options.html")

    def popup(self, page):
        """The popup's page in a tab behind `page`, since Playwright cannot attach to a popup's window."""
        popup = self.visit(f"chrome-extension://{self.id}/popup/popup.html")
        page.bring_to_front()
        return popup

    def press_icon(self, page):
        """Click the toolbar's icon, which is what lets the extension into that tab."""
        browser = self.context.browser.new_browser_cdp_session()
        tabs = browser.send("Target.getTargets", {"filter": [{"type": "tab"}]})["targetInfos"]
        tab = next(tab for tab in tabs if tab["url"] == page.url)
        browser.send("Extensions.triggerAction", {"id": self.id, "targetId": tab["targetId"]})

    def in_open_popup(self, script):
        """Evaluate an expression of `popup`, the window that `press_icon` opened, or undefined."""
        return self.control.evaluate(
            f"() => {{ const [popup] = chrome.extension.getViews({{ type: 'popup' }}); return {script}; }}"
        )


class Overlay:
    """Reads and clicks what the extension drew on a page as a screen reader does: no script can get in."""

    def __init__(self, page):
        self.page = page
        self.session = page.context.new_cdp_session(page)

    def _nodes(self):
        return {node["nodeId"]: node for node in self.session.send("Accessibility.getFullAXTree")["nodes"]}

    def _find(self, wanted):
        """Each wanted node with what is read out for it, in the page's order."""
        nodes = self._nodes()

        def walk(node):
            yield node
            if _role(node) != "image":
                for child in node.get("childIds", []):
                    if child in nodes:
                        yield from walk(nodes[child])

        return [
            (node, " | ".join(_name(part) for part in walk(node) if _role(part) in ("image", "StaticText")))
            for node in walk(next(iter(nodes.values())))
            if wanted(node)
        ]

    def groups(self, name):
        return [text for _, text in self._find(lambda node: (_role(node), _name(node)) == ("group", name))]

    def rows(self):
        return self.groups("Ripplerank ratings")

    def summary(self):
        return self.groups("Ripplerank summary")

    def chips(self):
        return [text for _, text in self._find(lambda node: _role(node) == "image")]

    def click(self, name):
        [(node, _)] = self._find(lambda node: _role(node) in ("button", "checkbox") and _name(node) == name)
        self.session.send("DOM.scrollIntoViewIfNeeded", {"backendNodeId": node["backendDOMNodeId"]})
        box = self.session.send("DOM.getBoxModel", {"backendNodeId": node["backendDOMNodeId"]})["model"]
        self.page.mouse.click(box["content"][0] + 2, box["content"][1] + 2)


def _role(node):
    return node.get("role", {}).get("value")


def _name(node):
    return node.get("name", {}).get("value", "").strip()
