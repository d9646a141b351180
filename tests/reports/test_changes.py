"""Links won and lost, beside the rating's move."""

import random

import pytest

from ripplerank_scorer.history import losses
from tests.reports.asking import Reports, by, column, day, rows_in
from tests.reports.expected import Expected, key, near
from tests.reports.webs import SHOP, random_events
from tests.support.local import baseline, crawled, deleted, link, unlink

NEWS, BLOG, FORUM = (f"http://www.{name}.example/" for name in ("news", "blog", "forum"))


@pytest.fixture
def story(local):
    """Links from three sites and from within, and then a bad week."""
    local.send(
        [baseline("news.example", 60), *(link(url, SHOP, anchor="Shop") for url in (NEWS, BLOG, SHOP + "a"))]
    )
    local.day = 40
    local.before = local.rating(SHOP), by(local.ask("backlinks", url=SHOP, kind="all"), "source")
    for local.day, event in {
        41: deleted(NEWS),
        42: link(BLOG, SHOP, rel="sponsored", anchor="Ad"),
        43: link(FORUM, SHOP),
        44: crawled(SHOP + "a"),
    }.items():
        local.send([event])
    return local


@pytest.mark.parametrize("restart", [None, "clean", "crash"])
def test_a_drop_is_explained_by_the_links_lost(story, restart):
    if restart:
        story.restart(clean=restart == "clean")
    (before, links), now, answer = story.before, story.rating(SHOP), story.ask("changes", url=SHOP)
    assert [(row["day"], row["change"], row["source"], row["anchor"]) for row in answer["rows"]] == [
        (day(44), "lost", SHOP + "a", "Shop"),
        (day(43), "won", FORUM, None),
        (day(42), "unfollowed", BLOG, "Ad"),
        (day(41), "lost", NEWS, "Shop"),
    ]
    for row in answer["rows"]:
        if old := links.get(row["source"]):
            assert (row["passes"], row["ur"]) == (near(-old["passes"]), old["ur"])
    assert column(answer, "dr")[-1] == 60
    assert (answer["won"], answer["lost"], answer["since"], answer["lost_since"]) == (1, 3, day(15), day(15))
    assert answer["before"] == {"ur": before["ur"], "dr": before["dr"]}
    assert answer["now"] == {"ur": now["ur"], "dr": now["dr"]}
    assert [point["day"] for point in answer["history"]] == list(map(day, (14, 41, 42, 43, 44)))


def test_days_kind_and_change_narrow_the_list(story):
    def sources(**params):
        return column(story.ask("changes", **params), "source")

    assert sources(url=SHOP, days=2) == [SHOP + "a", FORUM]
    assert sources(url=SHOP, kind="internal") == [SHOP + "a"]
    assert sources(url=SHOP, change="won") == [FORUM]
    assert sources(site=SHOP, change="lost") == [BLOG, NEWS]
    assert sources(url=SHOP + "a") == []
    assert story.ask("changes", url=SHOP, days=45)["before"] == {"ur": 0, "dr": 0}


def test_a_link_that_is_followed_again_is_won_and_a_new_anchor_or_a_recrawl_is_no_change(story):
    story.day = 50
    story.send([link(BLOG, SHOP), link(FORUM, SHOP, anchor="New"), crawled(FORUM, SHOP)])
    answer, links = story.ask("changes", url=SHOP, days=1), by(story.ask("backlinks", url=SHOP), "source")
    assert [(row["change"], row["passes"]) for row in answer["rows"]] == [
        ("followed", near(links[BLOG]["passes"]))
    ]
    assert (answer["won"], answer["lost"]) == (1, 0)


@pytest.mark.parametrize(("lost", "taken"), [(10, 0), (45, 1 - 0.085 * 6), (50, 1)])
def test_links_of_a_capped_referral_take_away_only_what_the_rest_do_not_make_up(local, lost, taken):
    footers = [f"https://farm.example/{number}" for number in range(50)]
    local.send([link(footer, SHOP) for footer in footers])
    local.send([unlink(footer, SHOP) for footer in footers[:lost]])
    assert column(local.ask("changes", url=SHOP, change="lost"), "passes") == [near(-taken / lost)] * lost


@pytest.mark.parametrize("seed", range(4))
def test_every_loss_on_any_web_is_logged_once_on_its_day(local, seed):
    chance, log, now = random.Random(seed), [], Expected([])
    for number, event in enumerate(random_events(chance, 100, sites=2, pages=8)):
        local.day = number // 20
        local.send([event])
        was, now = now, Expected(local.history)
        links, source = now.followed, key(event.get("source", SHOP))
        if was.status.get(source) == "redirect" != now.status.get(source):
            # The redirect is lost, even if the link that ends it has the same target.
            links = {ends: followed for ends, followed in links.items() if ends[0] != source}
        before = was.followed
        words = {None: "lost", False: "unfollowed", True: "followed"}
        log += [
            (day(local.day), words[links.get(ends)], *ends)
            for ends in before
            if links.get(ends) != before[ends]
        ]
        if number % 33 == 32:
            local.restart(clean=number % 2)
    rows = [
        row for site in "01" for row in rows_in(local.export("changes", site=f"s{site}.example", kind="all"))
    ]
    found = [(row["day"], row["change"], key(row["source"]), key(row["target"])) for row in rows]
    assert log and sorted(row for row in found if row[1] != "won") == sorted(log)
    assert {row[2:] for row in found if row[1] == "won"} == now.followed.keys()


@pytest.mark.parametrize("batches", [[70] * 5, [1] * 3 + [500], [128, 128, 1]], ids=str)
def test_the_newest_losses_overwrite_the_oldest_and_the_report_says_from_when_it_is_whole(
    tmp_path, monkeypatch, batches
):
    monkeypatch.setattr(losses, "CHUNKS", 4)
    with Reports(tmp_path) as local:
        log = []
        for local.day, count in enumerate(batches):
            sources = [f"https://a.example/{local.day}-{number}" for number in range(count)]
            local.send([link(source, SHOP) for source in sources])
            local.send([unlink(source, SHOP) for source in sources])
            log += [(day(local.day), source) for source in sources]
        for _ in range(2):
            answer = local.ask("changes", url=SHOP, limit=1000)
            kept = answer["total"]
            assert 3 * 64 < kept <= 4 * 64
            assert {(row["day"], row["source"]) for row in answer["rows"]} == set(log[-kept:])
            assert answer["lost_since"] > log[-kept - 1][0]
            local.restart(clean=False)
