import pytest
from playwright.sync_api import Error, expect

from tests.explorer.graph import FORMULA, HOSTILE, MARKUP, TARGETED


def test_hostile_anchors_and_addresses_stay_text_in_every_view_that_shows_them(explorer):
    for view in ("/page/backlinks", "/page/anchors", "/page/changes"):
        page = explorer.open(view, url=TARGETED)
        assert {MARKUP, FORMULA} <= set(page.locator("td bdi").all_text_contents())
        expect(page.locator("#view :is(img, script)")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(explorer.open("/page", url=HOSTILE).locator("h1")).to_have_text(HOSTILE.removeprefix("https://"))


def test_no_link_gets_a_scheme_from_a_stranger_or_tells_where_it_was_found(explorer):
    page = explorer.open(
        "/compare", url=["javascript:alert(1)", "javascript:1@a.example/%0aalert(1)", HOSTILE]
    )
    links = page.locator("#view a").evaluate_all("(all) => all.map((a) => [a.origin, a.protocol, a.rel])")
    leaving = {(protocol, rel) for origin, protocol, rel in links if origin != explorer.url}
    assert leaving == {("https:", "noreferrer noopener")}


def test_an_exported_anchor_is_no_formula(explorer):
    explorer.open("/page/backlinks", url=TARGETED)
    assert {MARKUP, f"'{FORMULA}"} <= {row["anchor"] for row in explorer.export()[1]}


def test_the_policy_forbids_markup_from_strings_inline_code_and_other_hosts(browser, service):
    with browser.new_page() as page:
        policy = page.goto(service.url).headers["content-security-policy"]
        with pytest.raises(Error, match="TrustedHTML"):
            page.evaluate("document.body.innerHTML = '<b>'")
    rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
    assert rules["default-src"] == rules["frame-ancestors"] == "'none'"
    assert set(rules.values()) == {"'none'", "'self'", "'script'"}


@pytest.mark.parametrize("path", ["/extension/manifest.json", "/shared/../manifest.json", "/../access.py"])
def test_no_file_but_the_pages_own_is_served(service, path):
    assert service.request("GET", path).status == 404
