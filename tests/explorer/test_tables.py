from playwright.sync_api import expect

from tests.explorer.explorer import shown
from tests.explorer.graph import HOME, SITE
from tests.support.browser import eventually


def pages(explorer):
    return explorer.page.locator("td.wide .address > a:first-child").all_text_contents()


def top(service, **params):
    return [shown(row["url"]) for row in service.get("/v1/top", site=SITE, **params)["rows"]]


def test_a_heading_sorts_the_whole_report_one_way_and_then_the_other(explorer, service):
    page = explorer.open("/site/pages", site=SITE)
    for order, spoken in [("desc", "descending"), ("asc", "ascending")]:
        explorer.press("Links out")
        expect(page.get_by_role("columnheader", name="Links out")).to_have_attribute("aria-sort", spoken)
        assert pages(explorer) == top(service, sort="links", order=order)
        expect(page.get_by_role("button", name="Links out")).to_be_focused()


def test_the_page_sort_and_filter_are_in_the_address_and_outlast_a_reload(explorer, service):
    page = explorer.open("/site/pages", site=SITE)
    page.get_by_label("Path").fill("/beans/")
    expect(page.locator(".total")).to_have_text("61 pages")
    explorer.press("Depth")
    expect(page.get_by_role("columnheader", name="Depth")).to_have_attribute("aria-sort", "descending")
    explorer.press("Next")
    second = top(service, path="/beans/", sort="depth", order="desc", offset=50)
    eventually(lambda: pages(explorer), second)
    state = {"site": SITE, "path": "/beans/", "sort": "depth", "order": "desc", "page": "2"}
    assert explorer.address() == ("/site/pages", state)
    page.reload()
    expect(page.locator(".pager")).to_contain_text("Page 2 of 2")
    assert pages(explorer) == second
    expect(page.get_by_label("Path")).to_have_value("/beans/")


def test_a_page_past_the_end_shows_the_last_and_a_filter_may_leave_none(explorer):
    page = explorer.open("/site/pages", site=SITE, page=99)
    expect(page.locator(".pager")).to_contain_text("Page 2 of 2")
    page.get_by_label("Path").fill("/nothing/")
    expect(page.get_by_role("heading", name="No pages match")).to_be_visible()
    expect(page.get_by_role("button", name="Export CSV")).to_be_disabled()


def test_the_export_has_every_page_of_the_table_as_it_is_filtered_and_sorted(explorer, service):
    view = {"path": "/beans/", "sort": "links", "order": "asc"}
    explorer.open("/site/pages", site=SITE, page=2, **view)
    name, rows = explorer.export()
    assert name == "ripplerank-top-beans.example.csv"
    assert [shown(row["url"]) for row in rows] == top(service, limit=1000, **view)
    assert len(rows) == 61 and rows[-1]["url"] == f"{HOME}beans/"
