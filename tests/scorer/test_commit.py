"""The order of a commit, a failure at each of its steps, and what readers see meanwhile."""

import fcntl
import threading
from concurrent.futures import ThreadPoolExecutor

import msgspec
import numpy as np
import pytest

from ripplerank_scorer.errors import CannotRun
from ripplerank_scorer.graph.saving import copy_block
from ripplerank_scorer.index import Index
from ripplerank_scorer.store import keys
from ripplerank_scorer.store.facts import decode_facts, encode_facts
from ripplerank_scorer.store.rocks import WriteBatch
from ripplerank_scorer.view import VIEW
from ripplerank_scorer.view.reader import View
from tests.support.local import Local, baseline, crawled, link, structs, unlink

NEWS, SHOP = "https://news.example/", "https://shop.example/"


class Crash(Exception):
    pass


@pytest.mark.parametrize(("step", "is_stored"), [("settle", False), ("write", False), ("publish", True)])
def test_a_crash_before_a_step_shows_nothing_and_keeps_all_or_nothing(tmp_path, monkeypatch, step, is_stored):
    def crash(*_):
        raise Crash

    with Local(tmp_path) as local:
        local.send([baseline("news.example", 80), link(NEWS, SHOP + "old")])
        batch = [unlink(NEWS, SHOP + "old"), link(NEWS, SHOP + "new")]
        local.index.apply(structs(batch))
        monkeypatch.setattr(local.index.rocks if step == "write" else local.graph, step, crash)
        with pytest.raises(Crash):
            local.index.commit()
        local.assert_exact()
        assert not local.rating(SHOP + "new")["known"]
        local.restart(clean=False)
        local.history += batch if is_stored else []
        local.assert_exact()
        assert local.rating(SHOP + "new")["known"] == is_stored


@pytest.mark.parametrize("loss", ["page_names.slots", "stamp"])
def test_a_view_that_lost_a_file_is_rebuilt_from_the_store(tmp_path, loss):
    with Local(tmp_path) as local:
        local.send([baseline("news.example", 80), link(NEWS, SHOP)])
        local.index.close()
        (tmp_path / VIEW / loss).unlink()
        local.open()
        local.assert_exact()


def test_a_crash_right_after_the_first_start_is_not_taken_for_damage(tmp_path):
    with Local(tmp_path) as local:
        local.restart(clean=False)
        assert local.index.head.commit == 2


def test_a_store_that_lacks_a_commit_is_refused(tmp_path):
    with Local(tmp_path) as local:
        local.send([link(NEWS, SHOP)])
        batch = WriteBatch()
        batch.delete_range(keys.journal(2), keys.journal(3))
        local.index.rocks.write(batch)
    with pytest.raises(CannotRun, match="lacks commit 2"):
        Index(tmp_path)


def test_assumed_links_cannot_change_under_a_store(tmp_path):
    Index(tmp_path, 3).close()
    with pytest.raises(CannotRun, match="--assumed-links 3"):
        Index(tmp_path, 10)


def test_pages_that_come_and_go_do_not_grow_the_index(tmp_path):
    def churn(turns):
        for turn in turns:
            links = [
                {"url": f"https://s{turn}-{n % 9}.example/{n}", "anchor": f"{turn} {n}"} for n in range(500)
            ]
            local.send([crawled(NEWS, *links)])
        return {name: column.used for name, column in local.graph.columns.items() if "slots" not in name}

    with Local(tmp_path) as local:
        assert churn(range(1000, 1020)) == churn(range(1020, 1200))
        assert sum(1 for _ in local.index.rocks.scan(keys.JOURNAL)) < 100


def test_a_reader_never_sees_half_a_commit_or_another_pages_rating(tmp_path):
    """Each commit moves all the links to new pages, so ids are reused and the files keep growing."""
    seen, done = set(), threading.Event()

    def read():
        view, identity = View(tmp_path / VIEW), local.index.identity
        urls = [SHOP, *(f"{SHOP}{turn}" for turn in range(1, 200))]
        pages = [identity.page(url) for url in urls]
        while not done.is_set():
            for at, rating in enumerate(view.ratings(urls, pages)):
                expected = (rating.ref_domains if at == 0 else at) if rating.known else 0
                seen.add((rating.known, rating.backlinks == rating.ref_domains == expected))

    with Local(tmp_path) as local, ThreadPoolExecutor(1) as thread:
        reader = thread.submit(read)
        try:
            for turn in range(1, 200):
                events = [crawled(f"https://s{n}.example/", SHOP, f"{SHOP}{turn}") for n in range(turn)]
                local.send([*events, crawled(f"{NEWS}{turn}", *(f"{NEWS}{turn}/{n}" for n in range(200)))])
        finally:
            done.set()
        reader.result()
    assert seen == {(True, True), (False, True)}


def test_where_fsync_stops_at_the_drives_cache_a_commit_empties_that_before_it_is_shown(
    tmp_path, monkeypatch
):
    with Local(tmp_path) as local:
        shown_at_flush = []
        monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        monkeypatch.setattr(
            fcntl,
            "fcntl",
            lambda _, command: shown_at_flush.append((command, local.rating("b.example")["known"])),
        )
        local.send([link("https://a.example/", "https://b.example/")])
        assert shown_at_flush == [(51, False)] and local.rating("b.example")["known"]


def test_an_attribute_that_format_1_lacks_is_stored_beside_its_rows_and_only_where_it_is_set(tmp_path):
    with Local(tmp_path) as local:
        local.send([link("https://a.example/", "https://b.example/")])
        saved = copy_block(local.graph, 0, 10)
        plain = encode_facts(local.graph, saved)
        assert len(msgspec.msgpack.decode(plain)) == 4
        saved.pages["load_ms"] = np.zeros(2, "u2")
        assert encode_facts(local.graph, saved) == plain
        saved.pages["load_ms"][1] = 900
        assert decode_facts(encode_facts(local.graph, saved)).page_columns()["load_ms"].tolist() == [0, 900]
        batch = WriteBatch()
        batch.put(keys.block(0), encode_facts(local.graph, saved))
        local.index.rocks.write(batch)
    with pytest.raises(CannotRun, match="holds `load_ms`, which this version would lose"):
        Local(tmp_path)
