from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.explorer.explorer import shown
from tests.explorer.graph import GUIDE, SITE
from tests.support.local import link


def test_the_search_box_tells_a_site_from_a_page_and_back_returns(explorer):
    page = explorer.open("/")
    for typed, view, name in [(f" www.{SITE} ", "/site", SITE), (shown(GUIDE), "/page", shown(GUIDE))]:
        page.keyboard.press("/")
        page.keyboard.insert_text(typed)
        page.keyboard.press("Enter")
        expect(page).to_have_title(f"Overview · {name} · Ripplerank")
        assert explorer.address()[0] == view
    page.get_by_role("navigation", name="Reports").get_by_role("link", name="Anchors").click()
    expect(page).to_have_title(f"Anchors · {shown(GUIDE)} · Ripplerank")
    page.go_back()
    page.go_back()
    expect(page).to_have_title(f"Overview · {SITE} · Ripplerank")
    expect(page.get_by_role("searchbox")).to_have_value(f"www.{SITE}")


def test_a_bad_address_or_an_unknown_view_says_so(explorer):
    explorer.requests_may_fail = True
    expect(explorer.open("/site", site="two words").get_by_role("alert")).to_contain_text("not a valid URL")
    expect(explorer.open("/nowhere").get_by_role("heading")).to_have_text("There is no such view")
    expect(explorer.open("/page").get_by_role("heading")).to_have_text("Which page?")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("東京/café?q=a%20b&c=%23", "東京/café?q=a%20b&c=%23"),
        ("a\u202eb\u00a0\u3164%FF%80", "a%E2%80%AEb%C2%A0%E3%85%A4%FF%80"),
        ("%2F" * 2700, "%2F" * 2700),
    ],
    ids=["letters", "controls", "longest"],
)
def test_an_odd_address_is_readable_and_leads_to_its_own_page(explorer, service, path, text):
    site = f"odd-{len(path)}.example"
    service.send([link(f"https://{site}/{path}", f"https://to-{site}/")])
    page = explorer.open("/site/backlinks", site=f"to-{site}")
    page.get_by_role("link", name=f"{site}/{text}", exact=True).click()
    expect(page.locator("h1")).to_have_text(f"{site}/{text}")
    expect(explorer.card("URL Rating")).to_contain_text("1st of 1 page")


def test_the_page_and_all_that_it_loads_stay_under_a_proxys_prefix(explorer):
    prefix, page = "/tools/ranks", explorer.page
    explorer.requests_may_fail = True  # Playwright does not reroute the WebSocket.
    page.route(f"**{prefix}/**", lambda route: route.continue_(url=route.request.url.replace(prefix, "", 1)))
    explorer.url += prefix
    explorer.open("/page", url=GUIDE)
    expect(page.get_by_role("meter")).to_have_count(2)
    assert f"{explorer.url}/shared/gauge.js" in explorer.requests
    assert all(urlsplit(url).path.startswith(f"{prefix}/") for url in explorer.requests)


def test_the_chosen_theme_outlasts_a_reload_until_it_is_switched_back(explorer):
    page = explorer.open("/page", url=GUIDE)
    for colour in ("rgb(14, 19, 26)", "rgb(244, 246, 249)"):
        explorer.press("Switch light and dark")
        page.reload()
        expect(page.locator("body")).to_have_css("background-color", colour)
    assert page.evaluate("localStorage.length") == 0
