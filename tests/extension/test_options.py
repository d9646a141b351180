import pytest
from playwright.sync_api import Error, expect


def save_server(options, address):
    options.get_by_label("Address").fill(address)
    options.get_by_role("button", name="Save and test").click()
    return options.locator("#connection-status")


def test_the_connection_test_tells_success_silence_and_a_wrong_path_apart(toolbar, web):
    options = toolbar.options()
    expect(options.get_by_label("Address")).to_have_value("http://127.0.0.1:8714")
    expect(save_server(options, "127.0.0.1:8714/")).to_contain_text("Connected in")
    expect(save_server(options, f"127.0.0.1:{web.server_port}")).to_contain_text("Nothing answers at")
    expect(save_server(options, "127.0.0.1:8714/elsewhere")).to_contain_text("the test failed")


def test_a_bad_value_is_refused_and_the_old_setting_stays(toolbar):
    toolbar.configure(ignored=["bank.example"])
    options = toolbar.options()
    expect(save_server(options, "ftp://files.example")).to_contain_text("is not a server address")
    options.get_by_label("Sites to ignore").fill("shop.example\nbad^name")
    options.get_by_role("button", name="Save the list").click()
    expect(options.locator("#privacy-status")).to_contain_text("“bad^name” is not a site")
    assert toolbar.control.evaluate("chrome.storage.local.get()") == {"ignored": ["bank.example"]}


def test_sites_are_taken_as_people_paste_them(toolbar):
    options = toolbar.options()
    pasted = (
        " Bank.example\n\nhttps://www.mail.example/in?next=https://x.example, *.bücher.example\nbank.example."
    )
    options.get_by_label("Sites to ignore").fill(pasted)
    options.get_by_role("button", name="Save the list").click()
    expect(options.get_by_label("Sites to ignore")).to_have_value(
        "bank.example\nmail.example\nxn--bcher-kva.example"
    )


@pytest.mark.parametrize(
    ("typed", "server"),
    [
        ("", "http://127.0.0.1:8714"),
        (" localhost:9000 ", "http://localhost:9000"),
        ("rank.example", "https://rank.example"),
        ("https://tools.example/rank/#/page?url=x", "https://tools.example/rank"),
    ],
)
def test_a_server_address_is_taken_as_people_type_it(browser, typed, server):
    assert browser.call("lib/settings", "parseServer", typed) == server


@pytest.mark.parametrize(
    ("parser", "typed", "message"),
    [
        ("parseServer", "https://ann:secret@rank.example", "fill in the token instead"),
        ("parseServer", "two words", "not a server address"),
        ("parseToken", "se\u200bsame", "not plain ASCII"),
        ("parseSites", "ftp://files.example", "not a site"),
    ],
)
def test_a_value_that_cannot_work_says_how_to_fix_it(browser, parser, typed, message):
    with pytest.raises(Error, match=message):
        browser.call("lib/settings", parser, typed)
