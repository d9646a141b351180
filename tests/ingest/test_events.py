from codecs import BOM_UTF8

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ripplerank_ingest import events as ev
from ripplerank_ingest.limits import MAX_JSON_DEPTH, MAX_LINKS_PER_PAGE, MAX_LISTED_REJECTS
from ripplerank_ingest.nesting import TOO_DEEP

GOOD = b'{"type":"link_added","source":"https://a.example/","target":"https://b.example/","extra":[1]}'


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{", "one JSON object on each line"),
        (GOOD + GOOD, "one JSON object on each line"),
        (b'{"type":"link_moved"}', "link_moved"),
        (b'{"type":"link_added","source":"https://a.example/"}', "target"),
        (b'{"type":"domain_baseline","domain":"a.example","rating":101}', "<= 100"),
        (b'{"type":"page_deleted","url":"https://a.example/","at":"yesterday"}', "RFC3339"),
        (b'{"type":"page_deleted","url":"https://a.example/\xff"}', "UTF-8"),
        (b'{"type":"page_deleted","x":' + b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(8),
)
def test_a_malformed_line_is_rejected_alone_with_its_number_and_cause(line, cause):
    decoded = ev.decode_events(b"\n".join([GOOD, b"", line, GOOD]))
    assert list(decoded.lines) == [1, 4]
    assert [reject.line for reject in decoded.rejected] == [3]
    assert cause in decoded.rejected[0].error


def test_a_byte_order_mark_and_windows_line_ends_change_nothing():
    assert ev.decode_events(b"\xef\xbb\xbf" + GOOD + b"\r\n\r\n").events == ev.decode_events(GOOD).events


def test_a_page_with_too_many_links_is_rejected():
    links = [ev.Link("https://a.example/")] * MAX_LINKS_PER_PAGE
    pages = [ev.PageCrawled("https://b.example/", part) for part in (links, links + links[:1])]
    assert [reject.line for reject in ev.decode_events(ev.encode_events(pages)).rejected] == [2]


def test_a_flood_of_junk_is_counted_but_not_all_listed():
    decoded = ev.decode_events(b"x\n" * (MAX_LISTED_REJECTS + 5) + GOOD)
    assert (len(decoded.rejected), decoded.unlisted, len(decoded.events)) == (MAX_LISTED_REJECTS, 5, 1)


@pytest.mark.parametrize("rel", ["nofollow", "noopener UGC", "a,Sponsored", "me\tnofollow"])
def test_these_links_are_unfollowed(rel):
    assert not ev.is_followed(rel)


@pytest.mark.parametrize("rel", [None, "", "noopener", "nofollowing", "not-ugc"])
def test_these_links_are_followed(rel):
    assert ev.is_followed(rel)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.just(GOOD) | st.binary() | st.integers(1, len(GOOD)).map(lambda end: GOOD[:end])))
@example([BOM_UTF8, GOOD])
def test_every_line_that_is_not_blank_is_accounted_for_once(parts):
    data = b"\n".join(parts)
    decoded = ev.decode_events(data)
    lines = [line.removeprefix(BOM_UTF8).strip() for line in data.split(b"\n")]
    written = [number for number, line in enumerate(lines, 1) if line]
    assert sorted([*decoded.lines, *(reject.line for reject in decoded.rejected)]) == written


@pytest.mark.parametrize(("opening", "closing"), [(b"[", b"]"), (b'{"]":', b"}"), (b'["\\"]",', b"]")])
@pytest.mark.parametrize("links", [0, 3000])
def test_the_limit_on_nesting_is_the_same_on_any_stack(opening, closing, links):
    def rejects(depth):
        page = ev.encode_events(
            [ev.PageCrawled("https://a.example/", [ev.Link("https://b.example/[{")] * links)]
        )
        line = page[:-2] + b',"x":' + opening * (depth - 1) + b"1" + closing * (depth - 1) + b"}"
        return [reject.error for reject in ev.decode_events(line).rejected]

    assert rejects(MAX_JSON_DEPTH) == []
    assert rejects(MAX_JSON_DEPTH + 1) == rejects(300_000) == [TOO_DEEP]


def test_decoding_in_parts_numbers_the_lines_of_the_whole():
    data = b"\n".join([GOOD, b"", b"{", GOOD] * 12_000)
    whole, parts = ev.decode_events(data), list(ev.decode_in_parts(data))
    assert len(parts) == 3
    assert [line for part in parts for line in part.lines] == whole.lines
    assert [reject for part in parts for reject in part.rejected] == whole.rejected
