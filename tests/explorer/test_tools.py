from statistics import median

from playwright.sync_api import expect

from tests.explorer.explorer import shown
from tests.explorer.graph import GUIDE, HOME, ORPHAN, RIVAL, SITE
from tests.support.browser import eventually


def test_an_opportunity_can_be_tried_and_the_trial_changes_nothing(explorer, service):
    before = service.rating(ORPHAN)
    page = explorer.open("/page/opportunities", url=ORPHAN)
    best = explorer.rows()[0]
    page.get_by_role("link", name="Try it").first.click()
    winner = explorer.rows("Winners")[0]
    assert (winner["Page"], winner["UR now"]) == (shown(ORPHAN), "0.0")
    assert abs(float(winner["After"]) - float(best["UR after"])) < 0.11
    assert service.rating(ORPHAN) == before
    assert ("winners", ORPHAN) in [(row["group"], row["url"]) for row in explorer.export()[1]]


def test_typed_changes_are_tried_together_and_kept_in_the_address(explorer, service):
    page = explorer.open("/what-if")
    page.get_by_label("On the page").fill(SITE)
    page.get_by_label("To the page").fill(f"{SITE}/new page")
    explorer.press("Another change")
    page.get_by_role("combobox").last.select_option("delete")
    page.get_by_label("The page", exact=True).fill(GUIDE)
    explorer.press("See what happens")
    events = [
        {"type": "link_added", "source": HOME, "target": f"{HOME}new%20page"},
        {"type": "page_deleted", "url": GUIDE},
    ]
    losers = [f"{row['after']:.1f}" for row in service.post("/v1/what-if", {"events": events})["losers"]]
    assert losers and explorer.column("After", "Losers") == losers
    page.reload()
    assert explorer.column("After", "Losers") == losers


def test_a_change_that_cannot_be_tried_is_told_under_the_form(explorer):
    explorer.requests_may_fail = True
    page = explorer.open("/what-if", change="delete mailto:a@b.example")
    expect(page.get_by_role("alert")).to_contain_text("mailto")
    expect(page.get_by_label("The page", exact=True)).to_have_value("mailto:a@b.example")


def test_pasted_addresses_are_compared_in_order_with_unknown_and_bad_ones_marked(explorer, service):
    page = explorer.open("/compare")
    page.get_by_role("textbox").fill(f"{GUIDE}\n\n {RIVAL} \nunknown.example/a\ntwo words\n{ORPHAN}")
    explorer.press("Compare")
    urs = [service.rating(url)["ur"] for url in (GUIDE, RIVAL, ORPHAN)]
    assert explorer.column("UR") == [f"{urs[0]:.1f}", f"{urs[1]:.1f}", "–", "–", "0.0"]
    unknown, bad = explorer.rows()[2:4]
    assert ("Not indexed" in unknown["Page"], unknown["Backlinks"]) == (True, "–")
    assert ("not a valid URL" in bad["Page"], bad["Would pass"]) == (True, "–")
    eventually(lambda: explorer.figures("The field")["Median UR"], f"{median(urs):.1f}")
    assert [row["position"] for row in explorer.export()[1]] == list("12345")


def test_a_thousand_addresses_are_compared_and_one_more_is_refused(explorer):
    urls = [f"{HOME}{'long/' * 20}{number}" for number in range(1001)]
    page = explorer.open("/compare", url=urls[:1000])
    expect(page.locator(".total")).to_have_text("1,000 pages")
    page.get_by_role("textbox").evaluate(
        "(field, text) => { field.value = text; field.dispatchEvent(new Event('input')); }", "\n".join(urls)
    )
    assert "the limit is 1,000" in page.get_by_role("textbox").evaluate("(field) => field.validationMessage")


def test_the_link_gap_lists_the_domains_that_link_to_the_competitor_alone(explorer, service):
    page = explorer.open("/site", site=SITE)
    page.locator(".subject").get_by_role("link", name="Link gap").click()
    page.get_by_label("Competitors").fill(RIVAL)
    explorer.press("Find the gap")
    expect(page.get_by_role("columnheader", name="Would pass")).to_be_visible()
    gap = service.post("/v1/gap", {"site": SITE, "competitors": [RIVAL]})["rows"]
    assert gap and explorer.column("Domain") == [row["domain"] for row in gap]
