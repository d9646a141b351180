"""A server that starts empty and wants tokens."""

import pytest
from playwright.sync_api import expect

from tests.explorer.explorer import Explorer
from tests.support.local import baseline
from tests.support.sample import READ_TOKEN, WRITE_TOKEN
from tests.support.service import Service

LINKS = "Source,Target,Anchor\nhttps://a.example/,https://b.example/,one\nhttps://a.example/,https://c.example/,two\n"
DROP = """([name, text, times]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text.repeat(times)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def drop(page, name, text, times=1):
    page.evaluate(DROP, [name, text, times])
    return page.locator(".uploads .notice").first


def sign_in(explorer, token):
    explorer.page.get_by_label("Read token").fill(token)
    explorer.press("Continue")


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    tokens = ("--read-token", READ_TOKEN, "--write-token", WRITE_TOKEN)
    with Service(tmp_path_factory.mktemp("guarded"), *tokens) as service:
        yield service


@pytest.fixture
def outsider(browser, guarded):
    with Explorer(browser, guarded) as explorer:
        explorer.requests_may_fail = True
        yield explorer


def test_files_dropped_on_an_empty_index_fill_it_or_say_why_not(browser, tmp_path):
    with Service(tmp_path) as service, Explorer(browser, service) as explorer:
        page = explorer.open("/")
        expect(page.locator("h1")).to_have_text("Welcome to Ripplerank")
        expect(drop(page, "huge.csv", "x" * 1024, 32 * 1024 + 1)).to_contain_text("over 32 MiB")
        expect(drop(page, "<b>.csv", "colour,size\nred,4\n")).to_have_class("notice bad")

        expect(drop(page, "links.csv", LINKS)).to_contain_text("2 links added")
        assert service.rating("b.example")["backlinks"] == 1

        latest = drop(page, "latest.csv", "Linking page,Last crawled\nhttps://d.example/,2026-01-02\n")
        page.get_by_label("They link to").fill("b.example")
        explorer.press("Import")
        expect(latest).to_contain_text("1 link added")

        page.get_by_role("link", name="Explore them").click()
        assert sorted(explorer.column("Domain")) == [f"{name}.example" for name in "abcd"]


def test_the_read_token_opens_the_view_its_export_and_its_live_ratings(outsider, guarded):
    guarded.send([baseline("locked.example", 30)])
    page = outsider.open("/site", site="locked.example")
    sign_in(outsider, "wrong")
    expect(page.get_by_role("alert")).to_have_text("That token is not this server’s.")
    sign_in(outsider, READ_TOKEN)
    expect(page.locator(".standing .chip")).to_have_text("30.0")
    guarded.send([baseline("locked.example", 35)])
    expect(page.locator(".standing .chip")).to_have_text("35.0")

    outsider.open("/sites")
    assert "locked.example" in [row["domain"] for row in outsider.export()[1]]
    assert not [url for url in [*outsider.requests, page.url] if READ_TOKEN in url]
    assert page.evaluate("localStorage.length") == 0
    outsider.press("Forget the token")
    expect(page.get_by_label("Read token")).to_be_focused()


def test_a_reader_who_drops_a_file_is_asked_for_the_write_token_which_is_not_kept(outsider, guarded):
    page = outsider.open("/import")
    sign_in(outsider, READ_TOKEN)
    expect(page.locator(".drop")).to_be_visible()
    upload = drop(page, "links.csv", LINKS + "\n" * 4_000_000)
    expect(upload).to_contain_text("needs the server’s write token")
    assert not guarded.rating("b.example")["known"]
    page.get_by_label("Write token").fill(WRITE_TOKEN)
    outsider.press("Import")
    expect(upload).to_contain_text("2 links added")
    assert WRITE_TOKEN not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_view_waits_out_a_restart_of_the_server(outsider, guarded):
    guarded.send([baseline("steady.example", 20)])
    page = outsider.open("/site/anchors", site="steady.example")
    sign_in(outsider, READ_TOKEN)
    expect(page.locator(".pulse")).to_have_text("Live")
    guarded.kill()
    expect(page.locator(".pulse")).to_have_text("Reconnecting")
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("alert")).to_contain_text("Server unreachable")
    guarded.start()
    guarded.send([baseline("steady.example", 50)])
    expect(page.locator(".standing .chip")).to_have_text("50.0")
