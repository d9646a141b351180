import pytest
from playwright.sync_api import expect

from tests.explorer.explorer import Explorer, shown
from tests.explorer.graph import GONE, GUIDE, HOME, ORPHAN, RIVAL, SITE
from tests.support.browser import eventually

PAGE, WHOLE = {"url": GUIDE}, {"site": SITE}
# A view and its parameters, its report and the parameters that it adds, and some columns with their fields.
TABLES = [
    ("/sites", {}, "sites", {}, {"Domain": "domain", "DR": "dr", "Pages": "pages"}),
    ("/site/pages", WHOLE, "top", {}, {"UR": "ur", "Depth": "depth", "Internal": "internal_links"}),
    ("/site/broken", WHOLE, "broken", {}, {"Deleted page": "url", "Reclaims": "reclaims"}),
    ("/site/broken-links", WHOLE, "broken-links", {}, {"Page to edit": "source", "Passes": "passes"}),
    ("/site/redirects", WHOLE, "redirects", {}, {"Hops": "hops", "UR": "ur"}),
    ("/page/opportunities", PAGE, "opportunities", {}, {"Add a link on": "source", "UR gain": "gain"}),
    *(
        (f"/{scope}/{view}", subject, report, more, columns)
        for scope, subject in [("page", PAGE), ("site", WHOLE)]
        for view, report, more, columns in [
            ("backlinks", "backlinks", {}, {"Linking page": "source", "DR": "dr", "Passes": "passes"}),
            ("internal", "backlinks", {"kind": "internal"}, {"Linking page": "source", "UR": "ur"}),
            ("domains", "domains", {}, {"Domain": "domain", "Passes": "passes"}),
            ("anchors", "anchors", {}, {"Links": "links", "Followed": "followed"}),
            ("changes", "changes", {}, {"Linking page": "source", "Strength": "passes"}),
        ]
    ),
]
OTHERS = [
    ("/", {}),
    ("/page", PAGE),
    ("/site", WHOLE),
    ("/import", {}),
    ("/compare", {"url": [GUIDE, RIVAL]}),
    ("/gap", {"site": SITE, "competitor": RIVAL}),
    ("/what-if", {"change": f"add {HOME} {ORPHAN}"}),
]


@pytest.fixture(scope="module")
def tab(browser, service):
    """One tab for many views, which are quicker to reach from one another than to load."""
    with Explorer(browser, service) as explorer:
        yield explorer


def agrees(text, value):
    if isinstance(value, str):
        return text == shown(value)
    if value is None:
        return text == "–"
    return float(text.replace("−", "-").replace(",", "").lstrip("<")) == pytest.approx(value, abs=0.011)


@pytest.mark.parametrize(
    ("view", "params", "report", "more", "columns"), TABLES, ids=[row[0] for row in TABLES]
)
def test_a_table_shows_its_reports_rows(tab, service, view, params, report, more, columns):
    tab.open(view, **params)
    expected = service.get(f"/v1/{report}", **params, **more)["rows"]
    assert expected
    for row, answer in zip(tab.rows(), expected, strict=True):
        assert all(agrees(row[title], answer[field]) for title, field in columns.items()), (row, answer)


def test_every_view_fits_a_phone_in_the_dark(explorer):
    explorer.page.set_viewport_size({"width": 360, "height": 700})
    explorer.page.emulate_media(color_scheme="dark")
    for view, params, *_ in TABLES + OTHERS:
        page = explorer.open(view, **params)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
        expect(page.locator("h1")).to_have_count(1)
        expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 19, 26)")


def test_the_first_view_counts_the_index_and_offers_the_extension(tab, service):
    page, status = tab.open("/"), service.get("/v1/status")
    assert tab.figures("The index")["Links"] == f"{status['links']:,}"
    assert tab.column("Domain", "Largest sites")[0] == SITE
    with page.expect_download() as download:
        page.get_by_role("link", name="Download for Firefox").click()
    assert download.value.suggested_filename == "ripplerank-firefox.zip"
    assert download.value.path().read_bytes() == service.request("GET", "/extension/firefox.zip").body


def test_a_pages_overview_has_its_place_its_history_and_the_parts_of_its_strength(tab, service):
    overview = service.get("/v1/overview", **PAGE)
    page = tab.open("/page", **PAGE)
    expect(page.get_by_role("meter", name="URL Rating")).to_have_attribute(
        "aria-valuenow", str(overview["ur"])
    )
    expect(tab.card("URL Rating")).to_contain_text(f"1st of {overview['site']['pages']} pages")
    assert tab.figures("URL Rating") == {
        "Backlinks": str(overview["backlinks"]),
        "Ref. domains": str(overview["ref_domains"]),
        "Internal links": str(overview["internal_links"]),
        "Click depth": "2",
    }
    parts = [f"{overview['strength'][part]:.2f}" for part in ("external", "internal", "base", "total")]
    expect(tab.card("Why it has this UR").locator("li b")).to_have_text(parts)
    story = f"UR from {overview['history'][0]['ur']:g} to {overview['ur']:g}"
    expect(tab.card("History").get_by_role("img", name=story).locator("canvas")).to_be_visible()
    assert len(tab.rows("Strongest links to it")) == len(tab.rows("Best links to add")) == 5


def test_a_sites_overview_leads_to_the_rows_behind_each_figure(tab):
    page = tab.open("/site", **WHOLE)
    assert tab.figures("Inside the site").items() >= {
        ("Orphans", "1"),
        ("Deleted pages", "1"),
        ("Redirects", "2"),
    }
    page.get_by_role("link", name="Orphans").click()
    expect(page.get_by_label("Orphans only")).to_be_checked()
    assert tab.column("Page") == [shown(ORPHAN)]


def test_what_changed_sums_up_the_chosen_period(tab, service):
    page = tab.open("/page/changes", **PAGE)
    page.get_by_label("90 days").check()
    answer = service.get("/v1/changes", days=90, **PAGE)
    moves = {name.upper(): f"{answer['now'][name] - answer['before'][name]:+.1f}" for name in ("ur", "dr")}
    counts = {"Links won": str(answer["won"]), "Links lost": str(answer["lost"])}
    eventually(lambda: tab.figures("The move"), moves | counts)


def test_a_deleted_page_is_offered_a_redirect_and_no_new_links(tab):
    page = tab.open("/page", url=GONE)
    expect(tab.card("Strongest links to it")).to_be_visible()
    expect(tab.card("Best links to add")).to_have_count(0)
    page.get_by_role("link", name="See what a redirect would reclaim").click()
    expect(page.get_by_label("The page", exact=True)).to_have_value(GONE)
    expect(page.get_by_label("To the page")).to_be_focused()
