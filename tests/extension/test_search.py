import csv
import io
from pathlib import Path

import pytest

from tests.extension.graph import CAFE, GUIDE, ORPHAN, STRANGER, UNINDEXED, points
from tests.extension.toolbar import Overlay
from tests.support.browser import eventually
from tests.support.needs import shared

PAGES = Path(__file__).parent / "pages"
ADDRESSES = {
    "google": "https://www.google.com/search?q=pour+over",
    "bing": "https://www.bing.com/search?q=pour+over",
    "duckduckgo": "https://duckduckgo.com/?q=pour+over",
    "duckduckgo-html": "https://html.duckduckgo.com/html/?q=pour+over",
}
ENCODED_CAFE = "https://roast.example/caf%C3%A9"
HIDDEN = "Address hidden by the search engine"


@pytest.fixture
def search(toolbar, web):
    def search(engine, file=None):
        web.pages[ADDRESSES[engine]] = (file or PAGES / f"{engine}.html").read_text()
        return Overlay(toolbar.visit(ADDRESSES[engine]))

    return search


@pytest.fixture
def rows(service):
    """What is shown beside the two results that every page has."""
    guide, cafe = service.rating(GUIDE), service.rating(CAFE)
    return [
        f"UR {points(guide['ur'])} | 2 ref. domains | DR {points(guide['dr'])} | 2 ref. domains",
        f"UR {points(cafe['ur'])} | 0 ref. domains | DR 55 | 0 ref. domains",
    ]


def batches(toolbar):
    """The requests for results, as opposed to those for the search page's own icon."""
    requests = [message["urls"] for message in toolbar.sent() if message["to"] != "socket"]
    return [urls for urls in requests if not set(urls) <= set(ADDRESSES.values())]


def export(overlay):
    with overlay.page.expect_download() as download:
        overlay.click("Export CSV")
    assert download.value.suggested_filename == "ripplerank-pour-over.csv"
    text = download.value.path().read_text(encoding="utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("engine", ["bing", "duckduckgo", "duckduckgo-html"])
def test_organic_results_are_rated_from_one_request_and_none_to_the_engine(
    toolbar, web, search, rows, engine
):
    eventually(search(engine).rows, rows)
    assert batches(toolbar) == [[GUIDE, ENCODED_CAFE]]
    assert web.requests == [ADDRESSES[engine]]


def test_a_hidden_address_gets_its_displayed_sites_dr_and_no_ur(toolbar, web, search, rows):
    eventually(search("google").rows, [*rows, f"No UR | DR 90 | 0 ref. domains | {HIDDEN}", HIDDEN])
    assert batches(toolbar) == [[GUIDE, ENCODED_CAFE, "https://news.example/"]]
    assert web.requests == [ADDRESSES["google"]]


def test_results_that_load_later_are_rated_and_join_the_summary(toolbar, service, search, rows):
    overlay = search("duckduckgo")
    eventually(overlay.rows, rows)
    overlay.page.click("#more")
    later = [
        "No UR | DR 90 | 0 ref. domains | Page not in the index",
        "No UR | No DR | Page not in the index",
        "UR 0 | 0 ref. domains | DR 0 | 0 ref. domains",
    ]
    eventually(overlay.rows, rows + later)
    median_dr = points((service.rating(GUIDE)["dr"] + 55) / 2)
    assert overlay.summary() == [
        f"Ripplerank | UR {points(service.rating(CAFE)['ur'])} | median | UR 0 | weakest (#5)"
        f" | DR {median_dr} | median | 3 of 5 with a UR | Export CSV"
    ]
    assert batches(toolbar)[1:] == [[GUIDE, ENCODED_CAFE, UNINDEXED, STRANGER, ORPHAN]]


def test_a_result_that_the_page_redraws_or_points_elsewhere_is_rated_afresh(search, rows):
    overlay = search("duckduckgo")
    eventually(overlay.rows, rows)
    overlay.page.evaluate("document.querySelectorAll('a')[2].href = 'https://beans.example/guide'")
    eventually(overlay.rows, [rows[0], rows[0]])
    overlay.page.evaluate(
        "for (const box of document.querySelectorAll('article')) box.replaceChildren(box.firstChild)"
    )
    eventually(overlay.rows, [rows[0], rows[0]])


def test_the_export_has_every_result_and_no_formula(service, search):
    overlay = search("google")
    eventually(lambda: len(overlay.rows()), 4)
    table = export(overlay)
    assert [row["title"] for row in table] == ['\'=1+1, a "guide"', "Café", "News", "A video"]
    assert float(table[0]["ur"]) == service.rating(GUIDE)["ur"]
    assert (table[0]["url"], table[0]["backlinks"]) == (GUIDE, "3")
    assert list(table[2].values()) == ["3", "News", "", "news.example", "", "90", "", "", "0", HIDDEN]


@pytest.mark.parametrize("cell", ["=1", "+1", "-1", "@A1", " =1", "\t=1", "\r=1", "a;=1", 'a;"=1', "a\n=1"])
def test_no_cell_becomes_a_formula_whatever_a_spreadsheet_splits_on(browser, cell):
    text = browser.call("worker/csv", "toCsv", [[1, cell]])
    for delimiter in ",;\t":
        cells = [
            cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) for cell in row
        ]
        assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]


def test_the_page_keeps_its_columns_and_its_scripts_cannot_read_the_ratings(toolbar, search, rows):
    toolbar.configure(overlay=False)
    overlay = search("bing")
    survey = """() => [document.body.innerText, document.styleSheets.length, Object.keys(window),
        ...[...document.querySelectorAll('li, h2, a')].map((node) => [node.offsetLeft, node.offsetWidth])]"""
    before, markup = overlay.page.evaluate(survey), overlay.page.content()
    assert batches(toolbar) == []

    toolbar.configure(overlay=True)
    eventually(overlay.rows, rows)
    assert overlay.page.evaluate(survey) == before
    assert overlay.page.evaluate("document.querySelector('ripplerank-panel').shadowRoot") is None

    toolbar.configure(overlay=False)
    eventually(overlay.page.content, markup)


def test_ignored_results_and_ignored_engines_are_not_sent(toolbar, search, rows):
    toolbar.configure(ignored=["roast.example"])
    overlay = search("bing")
    eventually(overlay.rows, [rows[0], "Site ignored"])
    toolbar.configure(ignored=["bing.com"])
    eventually(overlay.summary, [])
    assert batches(toolbar) == [[GUIDE]]


def test_without_a_server_the_strip_says_why_and_no_result_is_rated(toolbar, web, search):
    toolbar.configure(server=f"http://127.0.0.1:{web.server_port}")  # That port speaks only TLS.
    overlay = search("bing")
    eventually(lambda: "Server unreachable" in "".join(overlay.summary()), True)
    assert overlay.rows() == []


@pytest.mark.parametrize(
    ("displayed", "address"),
    [
        ("https://www.a.example › b", "https://www.a.example/"),
        ("a.example/b", "https://a.example/"),
        ("https://a-very-long.exam...", ""),
        ("372.260 Aufrufe · vor 2 Jahren", ""),
        ("Node.js · 40 comments", ""),
    ],
)
def test_only_a_whole_displayed_host_stands_in_for_a_hidden_address(browser, displayed, address):
    for href in ["https://www.google.de/goto?url=CAES", "https://www.bing.com/ck/a?u=a1!"]:
        found = browser.call("worker/wrappers", "destination", {"href": href, "displayed": displayed})
        assert found == {"address": address, "exact": False}


@pytest.mark.parametrize(
    ("engine", "file", "third"),
    [
        ("bing", "bing_full_2026-04.html", "https://www.w3schools.com/js/js_intro.asp"),
        ("duckduckgo", "duckduckgo_openserp.html", "http://test.test/"),
        ("google", "google_openserp.html", "http://test.test/"),
    ],
)
def test_a_real_saved_page_has_ten_rated_results(search, engine, file, third):
    overlay = search(engine, shared(f"data/search-pages/{file}"))
    eventually(overlay.rows, ["No UR | No DR | Page not in the index"] * 10)
    assert "The index rates none of these sites" in overlay.summary()[0]
    assert export(overlay)[2]["url"] == third
