"""What each event means, and what the model promises."""

import numpy as np
import pytest

from ripplerank_ingest.events import decode_events
from ripplerank_ingest.limits import MAX_LINKS_PER_PAGE
from ripplerank_scorer.channel.protocol import Ask
from ripplerank_scorer.errors import CannotRun
from ripplerank_scorer.graph.apply import apply_events
from ripplerank_scorer.queries.export import ExportParams, export
from ripplerank_scorer.queries.registry import Nothing
from ripplerank_scorer.queries.verify import verify
from ripplerank_scorer.runtime.query_runner import QueryRunner
from tests.reports.asking import Reports
from tests.support.local import Local, baseline, crawled, deleted, link, redirected, unlink

NEWS, SHOP = "https://news.example/", "https://shop.example/"


@pytest.fixture
def local(tmp_path):
    with Local(tmp_path) as local:
        yield local


def details(local, source):
    graph = local.index.reader
    links = graph.links_from(graph.find_pages([local.index.identity.page(source).key]))
    return [(*label, day) for label, day in zip(graph.labels(links["label"]), links["day"], strict=True)]


def test_a_baseline_enters_at_a_home_page_that_was_never_seen(local):
    local.send([baseline("www.shop.example", 72.3)])
    home, other = local.ratings([SHOP, SHOP + "a"])
    assert (home["known"], home["ur"], home["dr"], home["baseline"]) == (False, 48.2, 72.3, 72.3)
    assert (other["ur"], other["dr"]) == (0, 72.3)
    local.send([baseline("shop.example", 0)])
    assert (local.rating(SHOP)["dr"], local.rating(SHOP)["baseline"]) == (0, None)


def test_internal_links_and_a_second_link_from_one_site_leave_dr_alone(local):
    local.send([baseline("news.example", 80), link(NEWS + "1", SHOP + "a")])
    before = local.rating(SHOP + "a")
    local.send([link(NEWS + "2", SHOP + "b"), link(SHOP + "b", SHOP + "a")])
    after = local.rating(SHOP + "a")
    assert after["dr"] == before["dr"] > 0
    assert after["ur"] > before["ur"]


def test_a_hundred_thousand_footer_links_from_a_weak_site_give_four_and_a_half(local):
    local.send([link(f"{NEWS}{n}", SHOP) for n in range(100_000)])
    assert (local.rating(SHOP)["ur"], local.rating(SHOP)["backlinks"]) == (4.5, 100_000)


def test_a_redirect_loses_about_a_point_and_creates_nothing(local):
    local.send(
        [baseline("news.example", 100), link(NEWS, SHOP + "old"), redirected(SHOP + "old", SHOP + "new")]
    )
    local.send([redirected(f"{SHOP}{n}", SHOP + "empty") for n in range(1000)])
    old, new, empty = (local.rating(SHOP + path)["ur"] for path in ("old", "new", "empty"))
    assert old - new == pytest.approx(1.06, abs=0.1)
    assert empty == 0


def test_only_a_crawl_or_a_new_link_revives_a_redirected_or_deleted_page(local):
    local.send([redirected(SHOP + "a", NEWS), deleted(SHOP + "b")])
    for page in (SHOP + "a", SHOP + "b"):
        local.send([unlink(page, NEWS), link(page, page), redirected(page.replace("https", "http"), page)])
    assert [rating["status"] for rating in local.ratings([SHOP + "a", SHOP + "b"])] == ["redirect", "gone"]
    local.send([link(SHOP + "a", SHOP), crawled(SHOP + "b")])
    assert [rating["status"] for rating in local.ratings([SHOP + "a", SHOP + "b"])] == ["live", "live"]
    assert not local.rating(NEWS)["known"]


def test_a_bad_address_rejects_its_event_but_only_skips_a_crawled_link(local):
    errors = local.send(
        [
            link("nowhere", SHOP),
            crawled(NEWS, "mailto:a@b", "x" * 9000, SHOP),
            baseline("a b", 5),
            unlink(NEWS, ""),
        ]
    )
    assert sorted(errors) == [0, 2, 3]
    assert "'nowhere' is not a valid URL" in errors[0]
    assert local.rating(SHOP)["backlinks"] == 1


def test_a_link_past_a_pages_limit_is_rejected_and_a_changed_one_is_not(local):
    local.send([crawled(NEWS, *(f"{NEWS}{n}" for n in range(MAX_LINKS_PER_PAGE)))])
    errors = local.send([link(NEWS, SHOP), link(NEWS, NEWS + "7", rel="ugc")])
    assert list(errors) == [0]
    assert "100,000 links" in errors[0]


def test_adding_a_link_again_replaces_its_label_and_keeps_its_first_day(local):
    local.send([link(NEWS, SHOP, anchor="old", at="1970-01-11T23:00:00-02:00")])
    local.send([link(NEWS, SHOP, anchor="é" * 300, rel="x" * 300 + " ugc")])
    assert details(local, NEWS) == [("ugc " + "x" * 252, "é" * 256, 11)]
    assert local.rating(SHOP)["ref_domains"] == 0


def test_of_two_crawled_links_to_one_page_the_followed_one_wins(local):
    local.send([crawled(NEWS, {"url": SHOP, "rel": "nofollow"}, {"url": SHOP + "#b", "anchor": "b"}, SHOP)])
    assert [label[:2] for label in details(local, NEWS)] == [(None, "b")]


def test_a_page_is_shown_as_it_was_last_crawled(local):
    local.send([redirected(NEWS, "http://shop.example/a"), link(SHOP, "https://www.shop.example/a")])
    assert local.rating(NEWS)["redirects_to"] == "http://shop.example/a"
    local.send([crawled("https://www.shop.example/a")])
    assert local.rating(NEWS)["redirects_to"] == "https://www.shop.example/a"


def test_addresses_that_only_look_like_a_known_one_are_other_pages(local):
    local.send([link(NEWS, "http://shop.example:443/"), link(NEWS, "https://www.www.shop.example/")])
    local.send([link(NEWS + "2", "https://shop.example:443/"), link(NEWS + "3", "https://www.shop.example/")])
    assert local.rating(SHOP)["backlinks"] == 2


@pytest.mark.parametrize(
    ("rel", "marks"),
    [
        ("x" * 300 + " ugc", {"ugc"}),
        ("y " * 200 + "Sponsored,nofollow", {"sponsored", "nofollow"}),
        ("x" * 247 + " nofollowing", set()),
    ],
    ids=range(3),
)
def test_a_long_rel_means_the_same_after_it_is_cut(tmp_path, rel, marks):
    with Local(tmp_path) as local:
        local.send([link("https://a.example/", "https://b.example/", rel=rel)])
        local.assert_exact()
        (stored,) = decode_events(b"".join(export(local.index, ExportParams()))).events
    assert len(stored.rel) <= 256 and set(stored.rel.split()) & {"nofollow", "ugc", "sponsored"} == marks


def test_an_unknown_kind_of_event_is_an_error_and_deletes_nothing(tmp_path):
    with Local(tmp_path) as local:
        local.send([link("https://a.example/", "https://b.example/")])
        with pytest.raises(TypeError, match="unknown kind"):
            local.index.apply([object()])
        one = np.zeros(1, np.int32)
        with pytest.raises(ValueError, match="unknown kind"):
            apply_events(local.graph.state, one + 6, one, one, one, one, one.astype("u1"), one.astype("i1"))
        local.index.commit()
        local.assert_exact()


@pytest.mark.parametrize("clean", [True, False])
def test_an_index_that_was_emptied_and_restarted_verifies_and_answers_every_report(tmp_path, clean):
    home, site = "https://a.example/", "a.example"
    with Reports(tmp_path) as local:
        local.send([link(home, "https://b.example/")])
        local.send([unlink(home, "https://b.example/")])
        local.restart(clean=clean)
        verdict = verify(local.index, Nothing()).work()
        assert (verdict.ok, verdict.pages) == (True, 0)
        assert b"".join(export(local.index, ExportParams())) == b""
        for name in ("top", "backlinks", "domains", "anchors", "broken", "broken_links", "redirects"):
            assert local.ask(name, site=site)["total"] == 0
        assert local.ask("sites")["total"] == local.ask("opportunities", url=home)["total"] == 0
        assert not local.ask("overview", site=site)["known"]
        assert local.ask("what_if", events=[link("b.example", home)])["pages"][1]["after"] == 1


def test_a_what_if_that_cannot_be_taken_back_ends_the_scorer(tmp_path, monkeypatch):
    def fail(*_):
        raise IndexError

    monkeypatch.setattr("ripplerank_scorer.graph.restore._restore_attributes", fail)
    with Local(tmp_path) as local, pytest.raises(CannotRun, match="could not be taken back"):
        QueryRunner(local.index, print).handle(
            Ask(1, "what_if", {"events": [link("a.example", "b.example")]})
        )
