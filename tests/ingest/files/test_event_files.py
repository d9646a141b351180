import gzip
import json
import random

import pytest

from ripplerank_ingest.limits import MAX_MESSAGE_BYTES
from tests.support.local import baseline, crawled, deleted, link, redirected, unlink
from tests.support.needs import shared

A, B, C = (f"https://{name}.example/" for name in "abc")


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: text.encode("utf-16"),
        str.rstrip,
        lambda text: "\ufeff\n" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace("\n", "\r"),
    ],
)
def test_events_are_imported_however_the_file_was_saved(index, save):
    report = index.take(save(lines(crawled(A, B, C), unlink(A, C), baseline("a.example", 50))))
    assert (report.links_added, report.links_removed, report.baselines, report.rejected) == (2, 1, 1, 0)
    assert index.links(A) == {B}


@pytest.mark.parametrize("dry_run", [False, True])
def test_bad_lines_are_rejected_by_their_number_in_the_file(index, small_blocks, dry_run):
    good = lines(*(link(A, f"{B}{n}") for n in range(100)))
    report = index.take(
        good + "oops\n" + good + lines(link(A, "mailto:x"), baseline("a.example", 101)), dry_run=dry_run
    )
    assert [reject.line for reject in report.rejects] == [101, 202, 203]
    assert (report.links_added, report.baselines) == (100, 0)


def test_a_dry_run_reports_what_the_real_run_then_does(index):
    chance = random.Random(3)
    pages = [f"{site}{n}" for site in (A, "http://a.example/", B) for n in range(6)]

    def event():
        source, *targets = chance.choices(pages, k=5)
        edits = [link(source, targets[0])] * 4 + [
            unlink(source, targets[0]),
            crawled(source, *targets, "tel:1"),
        ]
        return chance.choice([*edits, redirected(source, targets[0]), deleted(source)])

    for _ in range(3):
        events = lines(*(event() for _ in range(150)))
        before = index.api.pages(pages)
        dry = index.take(events, dry_run=True)
        assert index.api.pages(pages) == before
        dry.dry_run = False
        assert dry == index.take(events)


@pytest.mark.parametrize("cut", [lambda data: data[:-9], lambda data: gzip.compress(data[:-9])[:-8]])
def test_a_cut_off_file_keeps_its_whole_lines_and_says_how_far_it_got(index, cut):
    assert "cut off after line 1" in index.refusal(cut(lines(link(A, B), link(A, C)).encode()))
    assert index.links(A) == {B}


def test_a_line_just_under_the_limit_is_imported_and_one_over_it_stops_the_file(index):
    def long_link(target, size):
        return link(A, target, anchor="x" * (size - len(lines(link(A, target, anchor="")))))

    events = link(B, C), long_link(B, MAX_MESSAGE_BYTES), link(C, B), long_link(C, MAX_MESSAGE_BYTES + 1)
    assert "32 MiB after line 3" in index.refusal(lines(*events))
    assert [index.links(url) for url in (A, B, C)] == [{B}, {C}, {B}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(json.dumps([link(A, B)], indent=1), "jq -c"), ('{"name": "x"}\n', "missing required field")],
)
def test_other_json_is_refused_with_the_cause(index, content, cause):
    assert cause in index.refusal(content)


def test_a_web_archive_is_recognised_and_its_damage_is_reported(index):
    archive = shared("data/common-crawl/whirlwind.warc.gz").read_bytes()
    report = index.take(archive, dry_run=True)
    assert (report.format, report.read) == ("web archive", 1)
    assert report.links_added > 50
    assert "record 3" in index.refusal(archive[:9000], dry_run=True)
