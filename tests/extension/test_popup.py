import shlex

from playwright.sync_api import expect

from tests.extension.graph import CAFE, GONE, GUIDE, MOVED, STRANGER, UNINDEXED, points
from tests.support.browser import eventually

SERVER = "http://127.0.0.1:8714"


def test_a_rated_page_has_gauges_bands_counts_and_a_link_to_the_explorer(toolbar, service):
    rating = service.rating(GUIDE)
    popup = toolbar.popup(toolbar.visit(GUIDE))
    expect(popup.get_by_role("meter", name="URL Rating")).to_have_attribute(
        "aria-valuetext", f"{points(rating['ur'])}, Strong"
    )
    expect(popup.get_by_role("meter", name="Domain Rating")).to_have_attribute(
        "aria-valuetext", f"{points(rating['dr'])}, Growing"
    )
    expect(popup.get_by_role("definition")).to_have_text(["3", "2", "2", "2", "none", "its links"])
    expect(popup.locator(".notice:visible")).to_have_count(0)
    expect(popup.get_by_role("link", name="Open in the explorer")).to_have_attribute(
        "href", f"{SERVER}/#/page?url=https%3A%2F%2Fbeans.example%2Fguide"
    )


def test_the_strongest_backlinks_are_listed_with_their_anchors_as_text(toolbar):
    popup = toolbar.popup(toolbar.visit(GUIDE))
    expect(popup.locator("#sources .from")).to_have_text(
        [
            "news.example/ “brewing guide”",
            "roast.example/ “<img src=x onerror=alert(1)>”",
            "forum.example/t/1",
        ]
    )
    expect(popup.locator("#sources li").first.get_by_role("img")).to_have_text(["60", "90"])
    expect(popup.locator("#sources img")).to_have_count(0)


def test_a_page_without_backlinks_lists_its_strongest_internal_links(toolbar):
    popup = toolbar.popup(toolbar.visit(CAFE))
    expect(popup.get_by_role("heading", name="Strongest internal links")).to_be_visible()
    expect(popup.locator("#sources .from")).to_have_text(["roast.example/"])
    expect(popup.locator("#path")).to_have_text("/café")


def test_the_history_is_the_servers_and_the_whole_popup_fits_its_window(toolbar, service):
    first, *_, last = service.get("/v1/overview", url=GUIDE)["history"]
    assert points(first["ur"]) < points(last["ur"])
    popup = toolbar.popup(toolbar.visit(GUIDE))
    story = f"UR went from {points(first['ur'])} to {points(last['ur'])}"
    expect(popup.get_by_role("img", name=story)).to_be_visible()
    popup.evaluate("document.querySelector('#gone').hidden = false")
    assert popup.evaluate("document.body.offsetHeight") <= 600


def test_a_history_is_drawn_to_the_scale_of_its_days(toolbar):
    popup = toolbar.popup(toolbar.visit(STRANGER))
    expect(popup.locator("#unknown")).to_be_visible()
    history = [
        {"day": "2027-01-01", "ur": 10, "dr": 30},
        {"day": "2027-01-11", "ur": 30, "dr": 30},
        {"day": "2027-02-10", "ur": 20, "dr": 30},
    ]
    labels, line = popup.evaluate(
        """async (history) => {
            (await import("./history.js")).showHistory(history);
            const charts = [...document.querySelectorAll("#history:not([hidden]) svg")];
            const line = charts[0].querySelector(".line").getAttribute("d");
            return [charts.map((chart) => chart.ariaLabel), line];
        }""",
        history,
    )
    assert labels == ["UR went from 10 to 20", "DR went from 30 to 30"]
    expect(popup.locator("figcaption")).to_have_text(["UR, last 40 days+10", "DR, last 40 days±0"])
    assert line == "M0 30H0V30H38V2H152V16H160"


def test_a_dr_that_rests_on_a_baseline_says_so(toolbar):
    popup = toolbar.popup(toolbar.visit(CAFE))
    expect(popup.locator("#site-counts dd")).to_have_text(["0", "55", "its baseline"])


def test_redirected_and_deleted_pages_get_a_notice(toolbar):
    page = toolbar.visit(MOVED)
    popup = toolbar.popup(page)
    expect(popup.locator(".notice:visible")).to_have_text("Redirects to beans.example/guide")
    page.goto(GONE)
    expect(popup.locator(".notice:visible")).to_contain_text("Deleted.")


def test_an_unknown_page_or_site_says_how_to_get_data(toolbar):
    page = toolbar.visit(UNINDEXED)
    popup = toolbar.popup(page)
    expect(popup.locator(".points")).to_have_text(["–", "90"])
    expect(popup.get_by_role("heading", name="not in the index")).to_be_visible()
    expect(popup.locator("#import")).to_be_hidden()
    page.goto(STRANGER)
    expect(popup.locator(".points")).to_have_text(["–", "–"])
    expect(popup.locator("#command")).to_have_text("ripplerank crawl https://stranger.example")
    expect(popup.locator("#import")).to_be_visible()


def test_a_server_address_with_shell_characters_stays_one_word_of_the_command(toolbar):
    server = "http://127.0.0.1:8714/$(id)';/.."
    toolbar.configure(server=server)
    popup = toolbar.popup(toolbar.visit(STRANGER))
    expect(popup.locator("#command")).to_contain_text("--server")
    assert popup.locator("#command").text_content().endswith("""'http://127.0.0.1:8714/$(id)'\\'';/..'""")
    assert shlex.split(popup.locator("#command").text_content())[-1] == server


def test_a_site_can_be_ignored_from_the_popup_by_keyboard(toolbar):
    popup = toolbar.popup(toolbar.visit("https://www.beans.example/guide"))
    expect(popup.locator("#rated")).to_be_visible()
    popup.keyboard.press("Tab")
    popup.keyboard.press("Enter")
    toolbar.shows("Ripplerank: Site ignored")
    expect(popup.get_by_role("status")).to_have_text("Site ignored")
    expect(toolbar.control.get_by_label("Sites to ignore")).to_have_value("beans.example")


def test_pressing_the_icon_opens_the_popup_for_that_tab(toolbar, service):
    toolbar.press_icon(toolbar.visit(GUIDE))
    eventually(
        lambda: toolbar.in_open_popup("popup?.document.querySelector('#ur .points')?.textContent"),
        str(points(service.rating(GUIDE)["ur"])),
    )
