from datetime import UTC, date

import pytest

from ripplerank_ingest.files.recognising.dates import Dates
from ripplerank_ingest.files.report import BadFile


def read(*texts, order=None):
    dates = Dates(order)
    for text in texts:
        dates.observe(text)
    dates.choose_order(7)
    return [dates.read(text).astimezone(UTC).date() for text in texts]


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-09",
        "2026/03/09",
        "09.03.2026",
        "9 Mar 2026",
        "09-Mar-26",
        "March 9, 2026",
        "46090",
        "46090,2859",
        "2026-03-10T01:00:00+05:30",
    ],
)
def test_a_date_that_has_one_reading_needs_no_option(text):
    assert read(text) == [date(2026, 3, 9)]


def test_one_date_in_the_column_settles_the_order_of_the_others():
    assert read("03/09/2026", "31/01/2026")[0] == date(2026, 9, 3)
    assert read("03/09/2026", "1/31/26")[0] == date(2026, 3, 9)
    assert read("04/04/2026") == [date(2026, 4, 4)]


@pytest.mark.parametrize("others", [(), ("31/01/2026", "01/31/2026")])
def test_an_order_that_the_column_does_not_settle_is_asked_for(others):
    with pytest.raises(BadFile, match=r"'03/09/2026' on row 7 .* --dates day-first"):
        read("03/09/2026", *others)


def test_the_option_settles_the_order():
    assert read("03/09/2026", order="month-first") == [date(2026, 3, 9)]
