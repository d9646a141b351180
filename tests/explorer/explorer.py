"""The explorer in a tab of its own, and ways to see what its user sees."""

import csv
import io
import re
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import expect

_SETTLED = "body:not(.loading, :has(.waiting, div[aria-busy])) #view > :first-child"
_FAILED_REQUEST = re.compile("Failed to load resource|WebSocket connection")
_ROWS = """(table) => [...table.tBodies[0].rows].map((row) => Object.fromEntries(
    [...row.cells].map((cell) => [cell.dataset.title, cell.textContent])))"""


class Explorer:
    """On leaving, it fails if the page logged or threw anything, opened a dialog, or spoke to another host.

    The browser logs each breach of the security policy. It logs failed requests too: a test that brings one
    about sets `requests_may_fail`.
    """

    def __init__(self, browser, service):
        self.url = service.url
        self.requests_may_fail = False
        self.requests, self._complaints = [], []
        self.page = page = browser.new_page()
        page.on("console", lambda message: self._complaints.append(message.text))
        page.on("pageerror", lambda error: self._complaints.append(error.stack))
        page.on("dialog", lambda dialog: (self._complaints.append(dialog.message), dialog.dismiss()))
        for event in ("request", "websocket"):
            page.on(event, lambda request: self.requests.append(request.url))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.page.close()
        excused = _FAILED_REQUEST.match if self.requests_may_fail else lambda _: False
        faults = [text for text in self._complaints if not excused(text)]
        faults += [url for url in self.requests if urlsplit(url).netloc != urlsplit(self.url).netloc]
        assert not faults, faults

    def open(self, path, /, **params):
        """Go to a view's address. After the first, that loads no new document."""
        address = f"{self.url}/#{path}" + (f"?{urlencode(params, doseq=True)}" if params else "")
        if self.page.url == "about:blank":
            self.page.goto(address)
        else:
            self.page.evaluate(
                """(address) => new Promise((changed) => {
                    addEventListener("hashchange", () => changed(), { once: true });
                    location.href = address;
                })""",
                address,
            )
        return self.settle()

    def settle(self):
        expect(self.page.locator(_SETTLED)).to_be_attached()
        return self.page

    def address(self):
        """The view's path and parameters."""
        view = urlsplit(self.page.evaluate("location.hash")[1:])
        return view.path, {name: values[-1] for name, values in parse_qs(view.query).items()}

    def card(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def figures(self, card):
        script = "(stats) => stats.map((stat) => [...stat.children].slice(0, 2).map((e) => e.textContent))"
        return dict(self.card(card).locator(".stat").evaluate_all(script))

    def rows(self, card=None):
        """A table's text, as a dict a row, by the columns' titles."""
        return (self.card(card) if card else self.page).locator("table").evaluate(_ROWS)

    def column(self, title, card=None):
        return [row[title] for row in self.rows(card)]

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def export(self):
        """The saved file's name and rows."""
        with self.page.expect_download() as download:
            self.press("Export CSV")
        text = download.value.path().read_text(encoding="utf-8")
        assert text.startswith("\ufeff")
        return download.value.suggested_filename, list(csv.DictReader(io.StringIO(text[1:])))


def shown(url):
    return url.removeprefix("https://")
