import json

import pytest

from tests.extension.graph import GUIDE, UNINDEXED, tooltip
from tests.support.needs import ROOT

SETTINGS = {"ignored": ["bank.example"], "privateHosts": False}


def test_credentials_and_fragments_are_stripped_and_only_the_server_is_spoken_to(toolbar, service, web):
    toolbar.visit("https://ann:secret@beans.example/guide#access_token=1")
    toolbar.shows(tooltip(service.rating(GUIDE)))
    assert toolbar.sent_urls() == {GUIDE}
    assert {message["to"] for message in toolbar.sent()} <= {"socket", "http://127.0.0.1:8714/v1/ratings"}
    assert web.requests == [GUIDE]


def test_nothing_is_sent_for_ignored_private_and_non_web_pages(toolbar):
    toolbar.configure(ignored=["bank.example"])
    page = toolbar.context.new_page()
    for url, words in [
        ("https://login.bank.example/account", "Site ignored"),
        ("https://wiki.internal/salaries", "Private address"),
        ("data:text/html,hello", "Not a web page"),
    ]:
        page.goto(url)
        toolbar.shows(f"Ripplerank: {words}")
    assert toolbar.sent_urls() == set()


def test_private_hosts_are_rated_once_the_user_opts_in(toolbar):
    page = toolbar.visit("https://wiki.internal/")
    toolbar.options().get_by_label("Also rate pages on this machine").check()
    page.bring_to_front()
    toolbar.shows("UR – · DR –")
    assert toolbar.sent_urls() == {"https://wiki.internal/"}


def test_nothing_is_sent_for_a_private_window_or_a_background_tab(toolbar, web):
    behind = toolbar.context.new_page()
    front = toolbar.context.new_page()
    behind.goto("https://behind.example/")
    with toolbar.context.browser.new_context(ignore_https_errors=True) as private:
        private.new_page().goto("https://secret.example/")
        front.goto(UNINDEXED)
        toolbar.shows("UR – · DR 90")
    assert "https://secret.example/" in web.requests
    assert toolbar.sent_urls() == {UNINDEXED}


def test_the_manual_explains_every_permission():
    manifest = json.loads((ROOT / "extension/manifest.json").read_text())
    manual = (ROOT / "docs/extension.md").read_text()
    asked = manifest["permissions"] + manifest["host_permissions"] + manifest["optional_host_permissions"]
    assert [name for name in asked if f"`{name}`" not in manual] == []
    assert manifest["incognito"] == "not_allowed"
    assert "web_accessible_resources" not in manifest


@pytest.mark.parametrize(
    ("reason", "hosts"),
    [
        (
            "private",
            "localhost localhost. app.localhost intranet nas.local nas.LOCAL. git.corp a.home.arpa x.onion",
        ),
        ("private", "127.0.0.1 127.1 0x7f000001 0.0.0.0 10.1.2.3 172.16.0.1 172.31.9.9 192.168.1.1"),
        ("private", "169.254.1.1 100.64.0.1 [::1] [::] [fd12::1] [fe80::1] [::ffff:10.0.0.1]"),
        ("ignored", "bank.example BANK.example. www.bank.example:8443 a.b.bank.example"),
        (None, "mybank.example bank.example.org local.example 10.example 172.32.0.1 192.0.2.1 [2001:db8::1]"),
    ],
)
def test_every_spelling_of_a_host_is_screened_alike(browser, reason, hosts):
    found = {
        host: browser.call("lib/privacy", "checkUrl", f"http://{host}/", SETTINGS) for host in hosts.split()
    }
    assert {host: verdict.get("reason") for host, verdict in found.items()} == dict.fromkeys(found, reason)


def test_an_address_past_the_limit_is_not_sent(browser):
    longest = "https://a.example/".ljust(8192, "a")
    assert browser.call("lib/privacy", "checkUrl", longest, SETTINGS) == {"url": longest}
    assert browser.call("lib/privacy", "checkUrl", longest + "a", SETTINGS) == {"reason": "too-long"}
