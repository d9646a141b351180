import json
import time
from email.utils import parsedate_to_datetime
from http.client import parse_headers

import pytest

from tests.support.local import baseline, deleted, link, redirected
from tests.support.sample import SAMPLE
from tests.support.sockets import connect, head


def test_every_served_rating_is_exact(served):
    served.assert_exact(SAMPLE)


def test_a_lookup_gives_every_field_and_echoes_the_address_as_asked(served):
    served.send(
        [
            link("https://fields-a.example/", "https://fields-b.example/p"),
            link("https://fields-c.example/", "https://fields-b.example/p", rel="nofollow"),
            link("https://fields-b.example/q", "https://fields-b.example/p"),
        ]
    )
    asked = "HTTP://www.Fields-B.example/p?utm_source=x#top"
    assert served.rating(asked) == {
        "url": asked,
        "domain": "fields-b.example",
        "known": True,
        "ur": 1.5,  # 15 × log10(1 + 3 × 0.085): a vote and two shares.
        "dr": 0.5,
        "baseline": None,
        "backlinks": 2,
        "internal_links": 1,
        "ref_domains": 1,
        "site_ref_domains": 1,
        "status": "live",
        "redirects_to": None,
    }


def test_an_unknown_page_has_its_domains_rating_and_an_unknown_home_page_its_base(served):
    served.send([baseline("floor.example", 72)])
    deep, home = served.ratings(["floor.example/deep", "floor.example"])
    assert (deep["known"], deep["ur"], deep["dr"], deep["baseline"]) == (False, 0, 72, 72)
    assert (home["known"], home["ur"]) == (False, 48)


def test_redirected_and_deleted_pages_say_so(served):
    served.send(
        [
            redirected("https://moves.example/a", "http://www.moves.example/b"),
            deleted("https://moves.example/c"),
        ]
    )
    moved, gone = served.ratings(["moves.example/a", "moves.example/c"])
    assert (moved["status"], moved["redirects_to"]) == ("redirect", "http://www.moves.example/b")
    assert (gone["status"], gone["known"]) == ("gone", True)


def test_a_batch_keeps_its_order_with_an_error_in_each_bad_place(served):
    urls = ["mailto:a@b.example", "site1.example", "", "site2.example/a", "http://"]
    results = served.ratings(urls)
    assert [result["url"] for result in results] == urls
    assert ["error" in result for result in results] == [True, False, True, False, True]
    assert results[1] == served.rating("site1.example")


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("GET", "/v1/rating", None, 400, "say which page"),
        ("GET", "/v1/rating?url=ftp://a.example", None, 400, "only http and https"),
        ("GET", "/v1/rating?url=%ff%00", None, 400, "not a valid URL"),
        ("POST", "/v1/ratings", b"", 400, "JSON"),
        ("POST", "/v1/ratings", b'{"urls": "a.example"}', 400, "Expected `array`"),
        ("POST", "/v1/ratings", b'{"urls": ["\\ud800"]}', 400, "JSON"),
        ("POST", "/v1/ratings", b'{"urls": ["\xff"]}', 400, "JSON"),
        ("POST", "/v1/pages", b'{"urls": [1' + b"0" * 30 + b"]}", 400, "Expected `str`"),
        ("GET", "/v1/site-pages", None, 400, "site"),
        ("GET", "/v1/export?site=", None, 400, "not a valid URL"),
        ("POST", "/v1/events?wait=perhaps", b"", 400, "true or false"),
        ("GET", "/v1/watch", None, 400, "WebSocket"),
        ("GET", "/v1/ratings", None, 405, "takes POST"),
        ("GET", "/v2/rating", None, 404, "/openapi.json"),
    ],
)
def test_a_wrong_request_gets_an_error_that_names_the_cause(served, method, path, body, status, words):
    answer = served.request(method, path, body)
    assert answer.status == status
    assert words in answer.json()["error"]


def test_no_cache_may_keep_a_lookup(served):
    assert served.request("GET", "/v1/rating", url="site1.example").headers["Cache-Control"] == "no-store"


def test_a_lookup_is_answered_alike_however_the_connection_is_used(served):
    def answer(stream, has_body=True):
        assert stream.readline().split()[1] == b"200"
        headers = parse_headers(stream)
        assert abs(parsedate_to_datetime(headers["Date"]).timestamp() - time.time()) < 60
        kept = {
            name: value for name, value in headers.items() if name not in ("Date", "Server", "Connection")
        }
        return kept, stream.read(int(headers["Content-Length"])) if has_body else None

    target = "/v1/rating?url=site1.example/%C3%A9"
    with connect(served) as link, link.makefile("rb") as stream:
        link.sendall(head("GET", target) * 2 + head("HEAD", target) + head("GET", target, Connection="close"))
        first, second, only_head, last = (answer(stream, has_body) for has_body in (True, True, False, True))
        assert stream.read() == b""
    with connect(served) as link, link.makefile("rb") as stream:
        link.sendall(head("GET", target, "1.0"))
        assert first == second == last == answer(stream)
        assert stream.read() == b""
    assert only_head[0] == first[0]
    assert json.loads(first[1])["url"] == "site1.example/é"
