import pytest
from playwright.sync_api import expect

from tests.extension.graph import tooltip
from tests.support.browser import eventually
from tests.support.local import baseline, crawled, link, unlink
from tests.support.service import Service

SOURCE = "https://news.example/"


def test_an_open_pages_ratings_rise_and_fall_in_place(toolbar, service, web):
    url = "https://rising.example/a"
    service.send([crawled(url)])
    popup = toolbar.popup(toolbar.visit(url))
    toolbar.shows("UR 0 · DR 0")
    expect(popup.locator("#ur .points")).to_have_text("0")

    service.send([link(SOURCE, url)])
    risen = service.rating(url)
    assert risen["ur"] > 30
    toolbar.shows(tooltip(risen))
    expect(popup.locator("#ur .move")).to_have_text(f"▲ {risen['ur']:.1f}")
    expect(popup.locator("#backlinks")).to_have_text("1")

    service.send([unlink(SOURCE, url)])
    toolbar.shows("UR 0 · DR 0")
    expect(popup.locator("#ur .points")).to_have_text("0")
    assert web.requests == [url]


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """A second server, which wants a token and may be stopped."""
    with Service(
        tmp_path_factory.mktemp("guarded"), "--read-token", "sesame", "--write-token", "w"
    ) as service:
        yield service


def test_a_token_entered_in_the_options_opens_lookups_and_live_changes(toolbar, guarded):
    guarded.send([baseline("locked.example", 30)])
    page = toolbar.visit("https://locked.example/a")
    options = toolbar.options()
    options.get_by_label("Address").fill(guarded.url)
    for token, status, words in [
        ("", "Token needed", "Ripplerank: Token needed"),
        ("wrong", "Token refused", "Ripplerank: Token refused"),
        (" sesame ", "Connected in", "UR – · DR 30"),
    ]:
        options.bring_to_front()
        options.get_by_label("Read token").fill(token)
        options.get_by_role("button", name="Save and test").click()
        expect(options.locator("#connection-status")).to_contain_text(status)
        page.bring_to_front()
        toolbar.shows(words)
    guarded.send([baseline("locked.example", 35)])
    toolbar.shows("UR – · DR 35")


def test_after_a_server_restart_ratings_are_live_again_with_no_action(toolbar, guarded):
    guarded.send([baseline("steady.example", 20)])
    toolbar.configure(server=guarded.url, token="sesame")
    popup = toolbar.popup(toolbar.visit("https://steady.example/a"))
    toolbar.shows("UR – · DR 20")

    guarded.kill()
    toolbar.shows("Ripplerank: Server unreachable")
    expect(popup.locator("#fix")).to_contain_text("ripplerank serve")

    guarded.start()
    toolbar.shows("UR – · DR 20")
    guarded.send([baseline("steady.example", 50)])
    toolbar.shows("UR – · DR 50")
    expect(popup.locator("#dr .points")).to_have_text("50")


def test_a_stopped_worker_is_woken_by_its_alarm_and_catches_up(toolbar, service):
    service.send([baseline("sleepy.example", 20)])
    toolbar.visit("https://sleepy.example/a")
    toolbar.shows("UR – · DR 20")
    assert toolbar.control.evaluate("chrome.alarms.get('wake')")["periodInMinutes"] == 0.5

    toolbar.stop_worker()
    service.send([baseline("sleepy.example", 40)])
    toolbar.control.evaluate(
        "chrome.alarms.create('wake', { when: Date.now() })"
    )  # Spares us the half minute.
    toolbar.shows("UR – · DR 40")
    service.send([baseline("sleepy.example", 60)])
    toolbar.shows("UR – · DR 60")
    eventually(lambda: toolbar.control.evaluate("chrome.alarms.get('wake')")["periodInMinutes"], 0.5)


def test_an_open_popup_restarts_a_stopped_worker(toolbar, service):
    service.send([baseline("drowsy.example", 20)])
    popup = toolbar.popup(toolbar.visit("https://drowsy.example/a"))
    expect(popup.locator("#dr .points")).to_have_text("20")
    toolbar.stop_worker()
    service.send([baseline("drowsy.example", 40)])
    expect(popup.locator("#dr .points")).to_have_text("40")


def test_an_idle_socket_speaks_before_the_browser_would_stop_the_worker(toolbar):
    toolbar.visit("https://idle.example/")
    toolbar.shows("UR – · DR –")
    message = {"to": "socket", "urls": ["https://idle.example/"]}
    eventually(lambda: toolbar.sent().count(message) > 1, True)
