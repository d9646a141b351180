"""A point for each day on which a rating moved, across restarts, crashes and the years."""

import random
import threading

import pytest

from ripplerank_scorer.errors import CannotRun
from ripplerank_scorer.history import ratings as history
from ripplerank_scorer.store import keys
from tests.reports.asking import day
from tests.reports.webs import SHOP, random_events
from tests.support.local import baseline, link, unlink

URLS = [f"https://s{site}.example/{page or ''}" for site in range(4) for page in range(12)]


def points(local, url=SHOP):
    return [tuple(point.values()) for point in local.ask("overview", url=url)["history"]]


def rate(local, number, dr):
    """A baseline gives the home page two thirds of it."""
    local.day = number
    local.send([baseline("shop.example", dr)])


@pytest.mark.parametrize("seed", range(4))
def test_history_is_what_lookups_showed_at_the_end_of_each_day(local, seed):
    chance, seen = random.Random(seed), {url: [] for url in URLS}
    for _ in range(14):
        for _ in range(chance.randrange(3)):
            local.send(list(random_events(chance, chance.choice([1, 25]))))
            if chance.random() < 0.2:
                local.restart(clean=True)
        for rating in local.ratings(URLS):
            past, now = seen[rating["url"]], (day(local.day), rating["ur"], rating["dr"])
            assert points(local, rating["url"]) == [*past, now]
            if not past or past[-1][1:] != now[1:]:
                past.append(now)
        local.day += chance.choice([1, 1, 9])
        if chance.random() < 0.3:
            local.ask("what_if", events=list(random_events(chance, 10)))


def test_a_page_that_left_the_index_keeps_its_past_and_lends_it_to_no_other(local):
    local.send([link("https://a.example/", SHOP + "a")])
    first = local.rating(SHOP + "a")
    local.day = 1
    local.send([unlink("https://a.example/", SHOP + "a")])
    local.send([link("https://a.example/", SHOP + "b")])
    local.day = 2
    local.send([])
    ur, dr = first["ur"], first["dr"]
    assert points(local, SHOP + "a") == [(day(0), ur, dr), (day(1), 0, dr), (day(2), 0, dr)]
    assert points(local, SHOP + "b") == [(day(0), 0, dr), (day(1), ur, dr), (day(2), ur, dr)]


def test_days_past_the_retention_leave_the_store_and_the_chart_starts_where_they_ended(local, monkeypatch):
    monkeypatch.setattr(history, "KEPT_DAYS", 1)
    for number, dr in ((0, 30), (10, 45), (20, 60), (380, 75), (381, 75)):
        rate(local, number, dr)
    local.restart(clean=False)
    assert points(local) == [(day(16), 30, 45), (day(20), 40, 60), (day(380), 50, 75), (day(381), 50, 75)]
    first = local.index.history.first_day
    days = {int.from_bytes(key[-2:]) for key, _ in local.index.rocks.scan(keys.HISTORY)}
    assert days == {first + 20, first + 380, keys.LATEST}


def test_ingest_and_history_go_on_while_a_day_is_being_stored(local, monkeypatch):
    rate(local, 0, 30)
    rate(local, 1, 45)
    local.index.history.wait()
    release, write = threading.Event(), local.index.history._write
    monkeypatch.setattr(local.index.history, "_write", lambda batch: release.wait() and write(batch))
    try:
        rate(local, 2, 60)
        meanwhile = points(local)
    finally:
        release.set()
    local.index.history.wait()
    assert meanwhile == points(local) == [(day(0), 20, 30), (day(1), 30, 45), (day(2), 40, 60)]


def test_a_day_that_was_stored_in_part_is_finished_after_a_crash(local, monkeypatch):
    sites = [f"s{number}.example" for number in range(40)]
    for local.day, dr in enumerate((30, 45)):
        local.send([baseline(site, dr) for site in sites])
    local.index.history.wait()
    writes = iter([local.index.history._write] * 30)

    def fail(batch):
        raise CannotRun("the disk is full")

    monkeypatch.setattr(history, "_BATCH_BYTES", 0)
    monkeypatch.setattr(local.index.history, "_write", lambda batch: next(writes, fail)(batch))
    local.day = 2
    local.send([])
    local.restart(clean=False)
    local.send([baseline(site, 60) for site in sites])
    local.index.history.wait()
    for site in sites:
        assert points(local, site) == [(day(0), 20, 30), (day(1), 30, 45), (day(2), 40, 60)]


def test_a_clock_that_is_set_back_rewrites_no_day(local):
    for number, dr in ((0, 30), (5, 45), (3, 60)):
        rate(local, number, dr)
    assert points(local) == [(day(0), 20, 30), (day(5), 40, 60)]
