"""Whatever the events, the batches, the restarts and the what-ifs, the ratings are those of the final links."""

import itertools
import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ripplerank_ingest.events import decode_events
from ripplerank_scorer.errors import Refused
from ripplerank_scorer.queries.export import ExportParams, export
from ripplerank_scorer.queries.registry import Nothing
from ripplerank_scorer.queries.verify import verify
from tests.support.exact import Exact
from tests.support.local import (
    Local,
    baseline,
    crawled,
    deleted,
    forgotten,
    link,
    redirected,
    structs,
    unlink,
)

DOMAINS = [f"{name}.example" for name in "abcd"]
PAGES = [f"https://{domain}/{path}" for domain in DOMAINS for path in ("", "1", "2")]

domains = st.sampled_from(DOMAINS)
pages = st.sampled_from([*PAGES, "http://www.a.example/#x", "https://b.example/1?utm_id=1"])
rels = st.sampled_from([None, None, "nofollow"])
events = st.one_of(
    st.builds(link, pages, pages, rel=rels, anchor=st.sampled_from([None, "x", "y"])),
    st.builds(unlink, pages, pages),
    st.builds(
        lambda url, links: crawled(url, *links),
        pages,
        st.lists(st.fixed_dictionaries({"url": pages, "rel": rels})),
    ),
    st.builds(redirected, pages, pages),
    st.builds(deleted, pages),
    st.builds(baseline, domains, st.sampled_from([0, 8, 55.5, 100])),
)
steps = st.tuples(
    st.sampled_from(["send"] * 5 + ["try", "try", "stop", "crash"]),
    st.lists(events | st.builds(forgotten, domains), max_size=12),
)


def undoing(exact):
    """Events that leave nothing: a link from a page makes it merely mentioned, and then that link goes."""
    for page in exact.pages.values():
        yield from (
            deleted(page.url),
            link(page.url, "https://z.example/"),
            unlink(page.url, "https://z.example/"),
        )
    yield from (baseline(domain, 0) for domain in exact.baselines)


def assert_undone(local):
    exact = Exact(local.history)
    local.send(list(undoing(exact)))
    for rating in local.ratings([page.url for page in exact.pages.values()]):
        assert (repr(rating["ur"]), repr(rating["dr"]), rating["known"]) == ("0.0", "0.0", False)
    assert [table.part["count"][0] for table in local.graph.tables] == [0, 0, 0]
    assert local.graph.record["link_count"] == 0 == local.graph["pairs"].rows["count"].sum()


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.lists(steps, max_size=10), st.sampled_from([1, 10]))
def test_any_small_story_ends_at_the_exact_ratings_and_undoes_to_nothing(story, assumed_links):
    with tempfile.TemporaryDirectory() as folder, Local(Path(folder), assumed_links) as local:
        for step, batch in story:
            before = local.ratings(PAGES)
            if step == "send":
                local.send(batch)
            elif step == "try":
                with local.index.trial(structs([event for event in batch if "site" not in event])):
                    assert local.ratings(PAGES) == before
            else:
                local.restart(clean=step == "stop")
            if step in ("try", "stop"):
                assert local.ratings(PAGES) == before
            local.assert_exact()
        assert_undone(local)


def random_events(chance, count, sites=40, pages=60):
    def site():
        return f"s{int(sites * chance.random() ** 2)}.example"

    def page(near=None):
        host = near.split("/")[2] if near and chance.random() < 0.7 else site()
        return f"https://{host}/{int(pages * chance.random() ** 2) or ''}"

    for _ in range(count):
        source, draw = page(), chance.random()
        if draw < 0.55:
            yield link(
                source,
                page(source),
                rel=chance.choice([None] * 5 + ["ugc"]),
                anchor=f"{chance.randrange(9999)}",
            )
        elif draw < 0.75:
            yield unlink(source, page(source))
        elif draw < 0.88:
            yield crawled(source, *(page(source) for _ in range(int(60 * chance.random() ** 3))))
        elif draw < 0.95:
            yield redirected(source, page(source))
        elif draw < 0.995:
            yield deleted(source)
        else:
            yield baseline(site(), chance.choice([0, 20, 60, 95]))


@pytest.mark.parametrize(("seed", "assumed_links", "pages"), [(1, 10, 60), (2, 1, 60), (3, 10, 3000)])
def test_a_long_stream_with_crashes_and_what_ifs_does_not_drift(tmp_path, seed, assumed_links, pages):
    chance = random.Random(seed)
    with Local(tmp_path, assumed_links) as local:
        for turn in range(1, 401):
            local.send(list(random_events(chance, chance.choice([1, 5, 30, 400]), pages=pages)))
            with local.index.trial(structs(list(random_events(chance, 20, pages=pages)))):
                pass
            if turn % 70 == 0:
                local.send(
                    [forgotten(f"s{chance.randrange(9)}.example"), *random_events(chance, 30, pages=pages)]
                )
            if turn % 80 == 0:
                local.assert_exact()
                local.restart(clean=turn % 160 == 0)
        local.assert_exact()
        assert local.index.head.journal_from > 0
        assert verify(local.index, Nothing()).work().ok
        assert_undone(local)


def chain(make, address, length):
    return [make(address.format(at), address.format(at + 1)) for at in range(length)]


SHAPES = {
    "chain": chain(link, "https://a.example/{}", 120),
    "chain of domains": chain(link, "https://d{}.example/", 120),
    "ring": [*chain(link, "https://a.example/{}", 50), link("https://a.example/50", "https://a.example/0")],
    "clique": [
        link(*(f"https://a.example/{at}" for at in ends)) for ends in itertools.permutations(range(30), 2)
    ],
    "redirect chain": chain(redirected, "https://a.example/{}", 200),
    "redirect loop": [
        *chain(redirected, "https://a.example/{}", 5),
        redirected("https://a.example/5", "https://a.example/0"),
    ],
    "chain of moves": chain(redirected, "https://d{}.example/", 120),
    "loop of moves": [
        *chain(redirected, "https://d{}.example/", 3),
        redirected("https://d3.example/", "https://d0.example/"),
    ],
}


@pytest.mark.parametrize("assumed_links", [1, 10])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_source_that_creeps_up_and_down_leaves_no_error_along(tmp_path, shape, assumed_links):
    heads = [
        link("https://news.example/", "https://a.example/0"),
        link("https://news.example/", "https://d0.example/"),
    ]
    with Local(tmp_path, assumed_links) as local:
        local.send([*SHAPES[shape], *heads])
        for turn, rating in enumerate([*range(9800, 10_000, 4), *range(10_000, 9900, -3), 1, 0]):
            local.send([baseline("news.example", rating / 100)])
            if turn % 12 == 0:
                local.assert_exact()
        local.assert_exact()


@pytest.mark.parametrize(
    "address", ["https://a.example/r{}", "https://r{}.example/"], ids=["redirects", "moves"]
)
def test_thousands_of_weak_redirects_into_one_page_are_exact(tmp_path, address):
    """Each passes on less than a page's slack, and together they are worth many points."""
    weak = [address.format(at) for at in range(4000)]
    with Local(tmp_path) as local:
        local.send([redirected(url, "https://a.example/") for url in weak])
        for source in range(8):
            local.send(
                [crawled(f"https://{'a' if 'a.ex' in address else f'b{source}'}.example/hub{source}", *weak)]
            )
        local.assert_exact()
        assert local.rating("https://a.example/")["ur"] > 10


def test_a_what_if_that_ripples_too_far_is_refused_and_leaves_no_trace(tmp_path):
    chance = random.Random(4)
    with Local(tmp_path) as local:
        local.send(list(random_events(chance, 5000)))
        urls = [page.url for page in Exact(local.history).pages.values()]
        before = local.ratings(urls)
        for max_work in (0, 500, 5000):
            with (
                pytest.raises(Refused),
                local.index.trial(structs([baseline("s0.example", 100)]), max_work),
            ):
                pass
            assert local.ratings(urls) == before
        local.send(list(random_events(chance, 50)))
        local.assert_exact()


def test_an_export_rebuilds_the_same_index(tmp_path):
    def exported(local):
        return b"".join(export(local.index, ExportParams()))

    with Local(tmp_path / "first") as first, Local(tmp_path / "second") as second:
        first.send(list(random_events(random.Random(5), 5000)))
        assert second.index.apply(decode_events(exported(first)).events) == {}
        second.index.commit()
        Exact(first.history).check(second.ratings)
        assert sorted(exported(second).splitlines()) == sorted(exported(first).splitlines())
