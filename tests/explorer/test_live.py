from playwright.sync_api import expect

from tests.support.browser import eventually
from tests.support.local import baseline, crawled, link, unlink

SOURCE = "https://famous.example/"


def chips(page):
    return page.locator(".standing .chip")


def test_an_open_overview_fills_when_its_page_is_found_then_rises_and_falls(explorer, service):
    url = "https://rising.example/a"
    page = explorer.open("/page", url=url)
    expect(chips(page)).to_have_text(["–", "–"])
    expect(page.locator(".command")).to_contain_text(f"ripplerank crawl --server {service.url} {url}")
    expect(explorer.card("History")).to_have_count(0)

    service.send([crawled(url), baseline("famous.example", 10)])
    expect(explorer.card("Strongest links to it")).to_contain_text("Nothing links here yet")
    service.send([link(SOURCE, url)])
    risen = service.rating(url)
    expect(chips(page)).to_have_text([f"{risen['ur']:.1f}", f"{risen['dr']:.1f}"])
    expect(explorer.card("URL Rating").locator(".move")).to_have_text(f"▲ {risen['ur']:.1f}")
    assert explorer.column("From", "Strongest links to it") == ["famous.example/"]

    service.send([unlink(SOURCE, url)])
    expect(chips(page)).to_have_text(["0.0", "0.0"])


def test_an_unknown_site_fills_when_it_is_crawled_and_is_then_rated_zero(explorer, service):
    page = explorer.open("/site", site="lonely.example")
    expect(page.get_by_role("heading", name="The index knows nothing of this site")).to_be_visible()
    service.send([crawled("https://docs.lonely.example/", "https://docs.lonely.example/a")])
    expect(explorer.card("Why it has this DR")).to_contain_text("only the links that this index has seen")
    expect(chips(page)).to_have_text(["0.0"])


def test_rows_change_in_place_and_are_reordered_only_on_request(explorer, service):
    home, deep = "https://busy.example/", "https://busy.example/deep"
    service.send([crawled(home), crawled(deep), link("https://fan.example/", home)])
    page = explorer.open("/site/pages", site="busy.example")
    service.send([link(f"https://fan{number}.example/", deep) for number in range(5)])
    urs = [f"{service.rating(url)['ur']:.1f}" for url in (home, deep)]
    eventually(lambda: explorer.column("UR"), urs)
    page.get_by_role("button", name="Refresh").click()
    eventually(lambda: explorer.column("UR"), urs[::-1])


def test_a_view_that_is_left_closes_its_sockets(explorer):
    with explorer.page.expect_websocket() as opened:
        explorer.open("/page/anchors", url="https://quiet.example/")
    with opened.value.expect_event("close"):
        explorer.open("/import")
    assert opened.value.is_closed()
