import gzip
import io
import os
import time
import tracemalloc
from datetime import UTC, datetime
from operator import call

import pytest

from ripplerank_ingest.events import Link, PageCrawled, PageDeleted, PageRedirected
from ripplerank_ingest.files.converting.web_archive import read_warc
from ripplerank_ingest.files.opening import expansion
from ripplerank_ingest.files.opening.source import ByteStream, gunzip
from ripplerank_ingest.identity import default_identity
from tests.ingest.crawl.sites import ENDLESS_HTML, parser_processes
from tests.support.needs import shared

AT = datetime(2026, 3, 1, 12, tzinfo=UTC)
PAGE = "https://shop.example/a"
HTML = b'<a href="/b">B</a>'
CRAWLED = PageCrawled(PAGE, [Link("https://shop.example/b", None, "B")], at=AT)


def record(url, block, kind="response", fields=""):
    head = f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2026-03-01T12:00:00Z\r\n"
    return f"{head}{fields}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def http(status=200, body=HTML, headers=None, version="1.1"):
    headers = f"Content-Type: text/html\r\nContent-Length: {len(body)}" if headers is None else headers
    return f"HTTP/{version} {status} Some Phrase\r\n{headers}\r\n\r\n".encode() + body


def moved(location):
    return http(301, b"", f"Location: {location}")


def chunked(body):
    return b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)


def opened(data):
    return gunzip(ByteStream(io.BytesIO(data).read))


def read(stream, pages=lambda urls: [None] * len(urls), on_skip=lambda number, cause: None, accept_loss=True):
    return read_warc(stream, default_identity(), pages, on_skip, accept_loss=accept_loss)


def events(*records, **options):
    return list(read(opened(b"".join(records)), **options))


def test_an_archive_from_common_crawl_gives_its_page_gzipped_or_not():
    packed = shared("data/common-crawl/whirlwind.warc.gz").read_bytes()
    [page] = events(packed)
    assert events(gzip.decompress(packed)) == [page]
    assert (page.url, page.at.date().isoformat()) == ("https://an.wikipedia.org/wiki/Escopete", "2024-05-18")
    assert Link("https://an.wikipedia.org/wiki/Portalada", None, "Portalada") in page.links


def test_pages_redirects_and_missing_pages_become_events_and_nothing_else_does():
    assert events(
        record("dns:shop.example", b"20260301 shop.example. 60 IN A 192.0.2.1"),
        record("https://shop.example/robots.txt", http(404)),
        record("<https://shop.example/old>", moved("/né")),
        record(PAGE, b"GET /a HTTP/1.1\r\n\r\n", "request"),
        record(PAGE, http()),
        record("https://shop.example/logo.png", http(headers="Content-Type: image/png")),
        record("https://shop.example/é", http(410)),
    ) == [
        CRAWLED,
        PageDeleted("https://shop.example/%C3%A9", at=AT),
        PageRedirected("https://shop.example/old", "https://shop.example/n%C3%A9", at=AT),
    ]


@pytest.mark.parametrize(
    "block",
    [
        http(version="2"),
        http(
            body=chunked(gzip.compress(HTML)), headers="Transfer-Encoding: chunked\r\nContent-Encoding: gzip"
        ),
    ],
)
def test_a_response_is_read_as_it_came_over_the_wire(block):
    assert events(record(PAGE, block)) == [CRAWLED]


@pytest.mark.parametrize("line_end", [b"\r\n", b"\n"])
def test_a_record_is_read_with_lower_case_field_names_and_either_line_end(line_end):
    head, _, rest = record(PAGE, http()).partition(b"\r\n\r\n")
    head = head.replace(b"WARC-", b"warc-").replace(b"Content-Length", b"content-length")
    assert events(head.replace(b"\r\n", line_end) + 2 * line_end + rest) == [CRAWLED]


def test_a_pipe_is_read_and_left_open():
    reader, writer = os.pipe()
    os.write(writer, gzip.compress(record(PAGE, http())))
    os.close(writer)
    with open(reader, "rb") as stream:
        assert list(read(gunzip(ByteStream(stream.read1)))) == [CRAWLED]
        assert not stream.closed


@pytest.mark.parametrize("other", [http(404), moved("/"), moved(PAGE)])
def test_a_url_variant_that_works_beats_another_url_variant_in_either_order(other):
    records = [record(PAGE, http()), record("http://www.shop.example/a", other)]
    assert events(*records) == events(*reversed(records)) == [CRAWLED]


def test_the_later_answer_of_one_url_variant_wins():
    works, gone = record(PAGE, http()), record(PAGE, http(404))
    assert events(works, gone) == [CRAWLED, PageDeleted(PAGE, at=AT)]
    assert events(gone, works) == [CRAWLED]
    assert events(works, gone, record(PAGE, http()[: -len(HTML)], "revisit")) == [CRAWLED]


def test_the_answer_to_a_post_says_nothing_of_the_page():
    post = b"POST /a HTTP/1.1\r\n\r\n"
    one, two = "WARC-Record-ID: <urn:1>\r\n", "WARC-Concurrent-To: <urn:1>\r\n"
    page = record(PAGE, http())
    assert events(page, record(PAGE, post, "request", one), record(PAGE, moved("/"), fields=two)) == [CRAWLED]
    assert events(page, record(PAGE, moved("/"), fields=one), record(PAGE, post, "request", two)) == [CRAWLED]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (record(PAGE, http(503)), "HTTP 503"),
        (record(PAGE, http()[:-3]), "cut off"),
        (record(PAGE, http(headers="Content-Length: 99999999999999")), "cut off"),
        (record(PAGE, http(), fields="WARC-Truncated: length\r\n"), "cut off"),
        (record(PAGE, http(body=chunked(HTML)[:-9], headers="Transfer-Encoding: chunked")), "cut off"),
        (record(PAGE, http(body=gzip.compress(HTML)[:-12], headers="Content-Encoding: gzip")), "cut off"),
        (record(PAGE, b"not a response"), "no valid HTTP"),
        (record("http://[", http()), "not a valid URL"),
    ],
    ids=range(8),
)
def test_a_response_that_is_not_whole_is_skipped_with_its_cause(entry, cause):
    skipped = []
    assert events(entry, record(PAGE, http()), on_skip=lambda *skip: skipped.append(skip)) == [CRAWLED]
    [(number, message)] = skipped
    assert number == 1
    assert cause in message


def read_until_damage(data):
    got = []
    with pytest.raises(ValueError, match="whole records") as error:
        got.extend(read(opened(data)))
    return got, str(error.value)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_an_archive_cut_anywhere_in_a_record_keeps_the_records_before_and_says_so(pack, monkeypatch):
    # Starting a parsing process for each of the cuts would take a minute.
    monkeypatch.setattr("ripplerank_ingest.responses.parsers.Parsers.isolated", staticmethod(call))
    first, second = pack(record(PAGE, http())), pack(record(PAGE, http(body=HTML * 2 + b"<a href=c>")))
    for size in range(2, len(second) - 12):
        got, message = read_until_damage(first + second[:size])
        assert got == [CRAWLED]
        assert "cut off in record 2, after 1 whole" in message


def test_a_damaged_record_gives_no_event():
    first, second = record(PAGE, http()), record("https://shop.example/c", http())
    bad_checksum = bytearray(gzip.compress(second))
    bad_checksum[-6] ^= 1
    for data in (first + second.replace(b"<a h", b"") + first, gzip.compress(first) + bad_checksum):
        got, message = read_until_damage(data)
        assert got == [CRAWLED]
        assert "damaged in record 2" in message


def test_an_endless_header_counts_as_damage():
    got, message = read_until_damage(record(PAGE, http()) + b"WARC/1.1\r\n" + b"x" * 2**23)
    assert got == [CRAWLED]
    assert "damaged in record 2" in message


def test_a_huge_record_is_passed_over_in_bounded_memory(monkeypatch):
    size = 200 * 2**20
    monkeypatch.setattr(expansion, "EXPANSION_ALLOWANCE_BYTES", 2 * size)
    head = record(PAGE, b"").replace(b"Length: 0", b"Length: %d" % size)[:-4]
    start = http(body=b"", headers="Content-Type: text/html").ljust(2**20)
    data = gzip.compress(head + start) + gzip.compress(bytes(2**20)) * 199
    skipped = []
    tracemalloc.start()
    got = events(
        data, gzip.compress(b"\r\n\r\n" + record(PAGE, http())), on_skip=lambda *s: skipped.append(s)
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (got, skipped) == ([CRAWLED], [(1, "the body is larger than 16 MiB")])
    assert peak < size / 3


def test_a_page_that_the_parser_cannot_finish_is_skipped_alone(monkeypatch):
    monkeypatch.setattr("ripplerank_ingest.responses.parsers.MAX_PARSE_SECONDS", 3)
    nested, skipped = record("https://shop.example/nested", http(body=ENDLESS_HTML)), []
    assert events(nested, record(PAGE, http()), on_skip=lambda *skip: skipped.append(skip)) == [CRAWLED]
    assert skipped == [(1, "it took more than 3 s to parse")]
    assert parser_processes() == []


@pytest.mark.parametrize("unit", [";", ';"', " "])
def test_huge_headers_and_requests_are_read_in_linear_time(unit):
    folded = "Content-Type: multipart/x;" + "\r\n ".join([unit * 30_000 + "x"] * 15)
    started = time.process_time()
    assert events(
        record(PAGE, b"A" * 2**23, "request", f"{folded}\r\n"),
        record("https://shop.example/file", http(headers=folded)),
        record(PAGE, http()),
    ) == [CRAWLED]
    assert time.process_time() - started < 30
