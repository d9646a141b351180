"""Dates in the future, and clocks that are wrong."""

import pytest

from tests.reports.asking import Reports, column, day
from tests.support.local import baseline, link, unlink

NEWS, SHOP = "https://news.example/", "https://shop.example/"
YEARS = 3000


@pytest.fixture
def local(tmp_path):
    with Reports(tmp_path) as local:
        yield local


def rate(local, *ratings_by_day):
    for local.day, dr in ratings_by_day:
        local.send([baseline("shop.example", dr)])


def past(local):
    return [(point["day"], point["dr"]) for point in local.ask("overview", url=SHOP)["history"]]


def dated(*ratings_by_day):
    return [(day(number), dr) for number, dr in ratings_by_day]


def test_a_link_dated_in_the_future_is_first_seen_today_and_not_won_for_ever(local):
    local.send([link(NEWS, SHOP, at="2099-01-01T00:00:00Z")])
    assert column(local.ask("backlinks", url=SHOP), "first_seen") == [day(0)]
    local.day = 40
    assert local.ask("changes", url=SHOP)["won"] == 0


def test_a_future_date_that_a_store_holds_becomes_the_day_of_the_next_start(local):
    local.send([link(NEWS, SHOP)])
    local.graph["details"].all["day"][local.graph.pages["links"]["start"][0]] += YEARS
    local.index.head.must_rewrite = True
    local.index.tidy()
    for local.day in (5, 9):
        local.restart(clean=False)
        assert column(local.ask("backlinks", url=SHOP), "first_seen") == [day(5)]


@pytest.mark.parametrize("wrong_days", [1, 3])
@pytest.mark.parametrize("right_day", [2, 4])
@pytest.mark.parametrize("restarts", [False, True])
def test_history_goes_on_after_a_clock_that_was_years_ahead(local, wrong_days, right_day, restarts):
    rate(local, (0, 10), (1, 20), (2, 30), *((YEARS + n, 40 + n) for n in range(wrong_days)))
    local.day = right_day
    if restarts:
        local.restart(clean=False)
    rate(local, (right_day, 50), (5, 60), (6, 70))
    assert past(local) == dated(*{0: 10, 1: 20, 2: 30, right_day: 50, 5: 60, 6: 70}.items())


def test_an_index_that_was_made_under_such_a_clock_begins_when_it_is_set_right(tmp_path):
    with Reports(tmp_path, day=YEARS) as local:
        rate(local, (YEARS, 10), (YEARS + 1, 20), (0, 30), (1, 40))
        assert past(local) == dated((0, 30), (1, 40))


def test_what_was_won_and_lost_meanwhile_is_dated_anew_without_waiting_for_an_event(local):
    local.send([link(NEWS + "old", SHOP)])
    local.day = YEARS
    local.send([unlink(NEWS + "old", SHOP), link(NEWS + "new", SHOP)])
    local.day = 1
    local.index.tidy()
    for _ in range(2):
        changes = local.ask("changes", url=SHOP)
        assert column(changes, "day") == [day(1)] * 2 and changes["history"][-1]["day"] == day(1)
        local.day = 2
        local.restart(clean=False)
        local.day = 1


@pytest.mark.parametrize("wrong_day", [-22_000, -400, 1], ids=["1969", "a year back", "weeks back"])
def test_a_clock_that_falls_behind_rewrites_no_history_and_no_first_seen_day(local, wrong_day):
    ratings = [(3 * n, 10 + n) for n in range(12)]
    rate(local, *ratings)
    local.send([link(NEWS, SHOP)])
    local.day = wrong_day
    local.restart(clean=True)
    local.send([link(NEWS, SHOP)])
    rate(local, (34, 50))
    assert past(local) == dated(*ratings, (34, 50))
    assert column(local.ask("backlinks", url=SHOP), "first_seen") == [day(33)]
