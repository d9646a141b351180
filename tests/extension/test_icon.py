import pytest

from tests.extension.graph import CAFE, GUIDE, ORPHAN, STRANGER, UNINDEXED, points, tooltip


def test_with_no_setting_the_icon_shows_the_front_tabs_ratings(toolbar, service):
    guide = toolbar.visit(GUIDE)
    toolbar.shows(tooltip(service.rating(GUIDE)))
    toolbar.visit(CAFE)
    toolbar.shows(tooltip(service.rating(CAFE)))
    guide.bring_to_front()
    toolbar.shows(tooltip(service.rating(GUIDE)))


def test_the_icon_follows_single_page_navigation_and_survives_a_reload(toolbar, service):
    page = toolbar.visit(UNINDEXED)
    toolbar.shows("UR – · DR 90")
    page.evaluate("history.pushState(null, '', '/')")
    toolbar.shows("UR 60 · DR 90")
    page.reload()
    toolbar.shows("UR 60 · DR 90")
    page.go_back()
    toolbar.shows("UR – · DR 90")


def test_unknown_rated_zero_withheld_and_unreachable_all_look_different(toolbar, web):
    icons = []
    page = toolbar.visit(GUIDE)
    for url, words in [
        (ORPHAN, "UR 0 · DR 0"),
        ("https://tiny.example/unseen", "UR – · DR –"),
        (UNINDEXED, "UR – · DR 90"),
        ("https://wiki.internal/", "Ripplerank: Private address"),
    ]:
        page.goto(url)
        toolbar.shows(words)
        icons.append(toolbar.icon())
    toolbar.configure(server=f"http://127.0.0.1:{web.server_port}")  # That port speaks only TLS.
    page.goto(STRANGER)
    toolbar.shows("Ripplerank: Server unreachable")
    assert len({*icons, toolbar.icon()}) == 5


def test_each_half_of_the_icon_has_its_bands_colour_and_white_digits(toolbar, service):
    rating = service.rating(GUIDE)
    assert 41 <= points(rating["ur"]) <= 60
    assert 11 <= points(rating["dr"]) <= 25
    toolbar.visit(GUIDE)
    toolbar.shows(tooltip(rating))
    icon = toolbar.icon()
    assert {colour for row in icon[2:7] for colour in row} == {"2563ebff", "ffffffff"}
    assert {colour for row in icon[9:14] for colour in row} == {"b45309ff", "ffffffff"}


@pytest.mark.parametrize(
    ("value", "text", "band"),
    [
        (0, "0", "New"),
        (10.4, "10", "New"),
        (10.5, "11", "Growing"),
        (25.4, "25", "Growing"),
        (26, "26", "Decent"),
        (40.4, "40", "Decent"),
        (41, "41", "Strong"),
        (60.4, "60", "Strong"),
        (60.5, "61", "Very high"),
        (100, "100", "Very high"),
    ],
)
def test_the_band_is_that_of_the_number_shown(browser, value, text, band):
    score = browser.call("shared/rating", "score", value)
    assert (score["text"], score["band"]) == (text, band)
