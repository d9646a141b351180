"""Asking for reports: of a service, and of an index in this process whose days the test turns."""

import datetime
import json

import msgspec

from ripplerank_scorer.runtime.query_runner import run_query
from tests.support.local import Local

FIRST_DAY = datetime.date(2030, 1, 1)


def day(number):
    return str(FIRST_DAY + datetime.timedelta(number))


def report(api, name, **params):
    """A table's whole answer, with up to 1,000 rows."""
    answer = api.get(f"/v1/{name}", limit=1000, **params)
    assert answer["total"] == len(answer["rows"])
    return answer


def column(answer, name):
    return [row[name] for row in answer["rows"]]


def by(answer, name):
    rows = {row[name]: row for row in answer["rows"]}
    assert len(rows) == len(answer["rows"])
    return rows


def rows_in(parts):
    return [json.loads(line) for part in parts for line in part.splitlines()]


class Reports(Local):
    """Set `day` to move the clock."""

    def __init__(self, data, assumed_links=None, day=0):
        self.day = day
        noon = datetime.datetime.combine(FIRST_DAY, datetime.time(12), datetime.UTC).timestamp()
        super().__init__(data, assumed_links, clock=lambda: noon + 86400 * self.day)

    def ask(self, name, **params):
        return json.loads(msgspec.json.encode(run_query(self.index, name, params)))

    def export(self, name, **params):
        """The parts of an export that has begun, after the one that names the columns."""
        parts = run_query(self.index, name, {**params, "format": "jsonl"})
        next(parts)
        return parts
