"""The manual's examples are true, and its links lead somewhere."""

import json
import re

import pytest

from tests.support.local import Local
from tests.support.needs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def events_in(text):
    return [json.loads(line) for line in re.search(r"```json\n(.*?)```", text, re.DOTALL)[1].splitlines()]


def test_the_worked_example_gives_the_ratings_in_its_table(tmp_path):
    text = (ROOT / "docs/ratings.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\S+)` \|.*\| ([\d.]+) \| ([\d.]+) \|$", text, re.MULTILINE)
    with Local(tmp_path) as local:
        local.send(events_in(text))
        served = [
            (rating["url"], str(rating["ur"]), str(rating["dr"]))
            for rating in local.ratings([row[0] for row in rows])
        ]
    assert len(rows) == 3
    assert served == rows


def test_the_sample_of_each_event_is_accepted(tmp_path):
    events = events_in((ROOT / "docs/events.md").read_text(encoding="utf-8"))
    with Local(tmp_path) as local:
        assert local.send(events) == {}
    assert len({event["type"] for event in events}) == 7


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
