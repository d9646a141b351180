import gzip
import time
import zlib
from operator import call

import cramjam
import pytest
from multidict import CIMultiDict

from ripplerank_ingest.events import Link, PageCrawled, PageDeleted, PageRedirected, is_followed
from ripplerank_ingest.identity import default_identity
from ripplerank_ingest.responses.interpret import read_response
from ripplerank_ingest.responses.response import BadResponse, Response

URL = "https://shop.example/dir/page"
LINK = '<a href="/a">A</a>'


def read(body="", status=200, url=URL, max_bytes=2**24, framed=True, **headers):
    body = body.encode() if isinstance(body, str) else body
    fields = CIMultiDict({"Content-Type": "text/html"} | ({"Content-Length": "1"} if framed else {}))
    fields.update({name.replace("_", "-"): value for name, value in headers.items()})
    return read_response(Response(url, status, fields, body), default_identity(), call, max_bytes=max_bytes)


def targets(body, **options):
    return [link.url for link in read(body, **options).event.links]


def test_links_carry_their_rel_and_their_text_or_else_their_alt_text():
    event = read("""
        <a href="one" rel="ugc">First\n  <b>li</b>nk</a>
        <a href=" //other.example/two#part "><img src=x alt="A picture"></a>
        <map><area href="../three" alt="An area"></map>
        <noscript><a href="/four"></a></noscript>""").event
    assert event == PageCrawled(
        URL,
        [
            Link("https://shop.example/dir/one", "ugc", "First link"),
            Link("https://other.example/two", None, "A picture"),
            Link("https://shop.example/three", None, "An area"),
            Link("https://shop.example/four"),
        ],
    )


def test_what_a_browser_shows_as_no_link_to_another_page_is_left_out():
    assert not targets("""
        <a href="mailto:a@shop.example">m</a><a href="javascript:go()">j</a><a href="http://[">bad</a>
        <a href="#top">t</a><a href>e</a><a href="page?utm_source=x">self</a><a name="x">n</a>
        <!-- <a href="/comment"> --><script>"<a href='/script'>"</script>
        <template><a href="/t"></a></template><link rel="stylesheet" href="/s.css"><img src="/i.png">""")


@pytest.mark.parametrize("second", ["/a", "/a#x", "http://www.shop.example/a?gclid=1"])
def test_of_two_links_to_one_page_the_followed_one_wins_in_either_order(second):
    tags = ['<a href="/a" rel="nofollow">no</a>', f'<a href="{second}">yes</a>']
    for order in (tags, tags[::-1]):
        [link] = read("".join(order)).event.links
        assert (link.rel, link.anchor) == (None, "yes")


def test_the_first_base_applies_to_every_link_even_a_bare_fragment():
    body = '<base target=_top><base href="/root/"><base href="/no/"><a href="a">a</a><a href="#x">x</a>'
    assert targets(body) == ["https://shop.example/root/a", "https://shop.example/root/"]
    assert targets('<base href="http://["><a href="a">a</a>') == ["https://shop.example/dir/a"]
    overlong = f'<base href="/{"x" * 9000}/"><a href="a">a</a><a href="https://b.example/">b</a>'
    assert targets(overlong) == ["https://b.example/"]


@pytest.mark.parametrize(
    ("rules", "followed"),
    [
        ("nofollow", False),
        ("NOINDEX,NoFollow", False),
        ("noindex nofollow", False),
        ("none", False),
        ("ripplerank: nofollow", False),
        ("max-snippet: 20, nofollow", False),
        ("unavailable_after: 25 Jun 2030 15:00:00 PST, nofollow", False),
        ("unavailable_after: Tuesday, 25-Jun-30 15:00:00 GMT, nofollow", False),
        ("noindex, follow", True),
        ("max-image-preview: none", True),
        ("otherbot: noindex, nofollow", True),
    ],
)
def test_robots_rules_in_a_header_or_a_meta_tag_unfollow_every_link(rules, followed):
    for result in (read(LINK, X_Robots_Tag=rules), read(f'<meta name="Robots" content="{rules}">{LINK}')):
        assert is_followed(result.event.links[0].rel) is followed


def test_a_meta_tag_for_another_robot_changes_nothing():
    assert read(f'<meta name="otherbot" content="nofollow">{LINK}').event.links[0].rel is None


@pytest.mark.parametrize(
    ("head", "headers"),
    [
        ('<link rel="Canonical" href="/main">', {}),
        ('<noscript><img src="pixel"></noscript><link rel="canonical" href="/main">', {}),
        ('<meta http-equiv="Refresh" content="0; URL=\'/main\'">', {}),
        ("", {"Link": '</a.css>; rel=preload, </main>; rel="canonical"'}),
    ],
)
def test_a_canonical_address_makes_a_redirect_and_the_links_still_lead_on(head, headers):
    result = read(f"<head>{head}</head><body>{LINK}", **headers)
    assert result.event == PageRedirected(URL, "https://shop.example/main")
    assert [found.page.key for found in result.found_urls] == ["shop.example/main", "shop.example/a"]


@pytest.mark.parametrize(
    "markup",
    [
        '<link rel="canonical" href="http://www.shop.example/dir/page">',
        '<link rel="canonical" href="file:///srv/page.html">',
        '<link rel="canonical" href="/one"><link rel="canonical" href="/two">',
        '<body><p><link rel="canonical" href="https://thief.example/">',
        '<meta http-equiv="refresh" content="300; url=/logout">',
        '<noscript><meta http-equiv="refresh" content="0; url=/no-scripts"></noscript>',
    ],
)
def test_a_canonical_or_refresh_that_does_not_replace_the_page_leaves_its_links(markup):
    assert targets(markup + LINK) == ["https://shop.example/a"]


@pytest.mark.parametrize(
    ("encoding", "meta", "content_type"),
    [
        ("utf-8", "", "text/html"),
        ("utf-8-sig", "", "text/html; charset=iso-8859-1"),
        ("utf-16", "", "text/html"),
        ("cp1252", "", "text/html"),
        ("cp1252", '<meta charset="utf-8">', "text/html; charset=ISO-8859-1"),
        ("cp1252", '<meta charset="latin1">', "text/html; charset=nonsense"),
    ],
)
def test_a_page_gives_the_same_link_in_any_encoding(encoding, meta, content_type):
    body = f'{meta}<a href="/café">L’été au café</a>'.encode(encoding)
    links = read(body, Content_Type=content_type).event.links
    assert links == [Link("https://shop.example/caf%C3%A9", None, "L’été au café")]


def test_a_query_is_escaped_in_the_encoding_of_its_page_as_browsers_do():
    body = '<meta charset="windows-1251"><a href="/я?q=я">x</a>'.encode("cp1251")
    assert targets(body) == ["https://shop.example/%D1%8F?q=%FF"]


def test_redirects_and_missing_pages_become_their_events():
    assert read(status=308, Location="../né#x").event == PageRedirected(URL, "https://shop.example/n%C3%A9")
    assert read(status=301, Location="/n\udce9").event.target == "https://shop.example/n%E9"
    assert read(LINK, status=404).event == read(status=410).event == PageDeleted(URL)


def test_a_redirect_to_the_same_page_is_no_event_but_leads_to_the_exact_url_variant():
    result = read(status=302, Location="//www.shop.example/dir/page?utm_medium=x")
    assert result.event is None
    assert [found.url for found in result.found_urls] == ["https://www.shop.example/dir/page?utm_medium=x"]


@pytest.mark.parametrize("status", [202, 204, 206, 301, 304, 401, 403, 429, 451, 500, 503, 999])
def test_a_status_that_says_nothing_of_the_page_is_unreadable(status):
    with pytest.raises(BadResponse):
        read(LINK, status=status)


@pytest.mark.parametrize(
    ("coding", "compress"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("br", cramjam.brotli.compress),
        ("zstd", cramjam.zstd.compress),
    ],
)
def test_a_compressed_body_is_read_whole_or_not_at_all(coding, compress):
    packed = bytes(compress("".join(f'<a href="/{n}">x</a>' for n in range(500)).encode()))
    assert len(targets(packed, Content_Encoding=coding)) == 500
    with pytest.raises(BadResponse, match="cut off"):
        read(packed[:-20], Content_Encoding=coding)
    with pytest.raises(BadResponse, match="larger than"):
        read(packed, max_bytes=1000, Content_Encoding=coding)


def test_a_body_without_a_length_must_close_the_markup_that_it_opens():
    assert targets(f"<html>{LINK}</HTML>", framed=False) == targets(LINK, framed=False)
    with pytest.raises(BadResponse, match="cut off"):
        read(f"<html>{LINK}<a hr", framed=False)


def test_a_page_past_the_limits_of_an_event_is_unreadable():
    with pytest.raises(BadResponse, match="more than 100,000 links"):
        read("".join(f"<a href={n}></a>" for n in range(100_001)))
    with pytest.raises(BadResponse, match="add up to"):
        read(f"<base href=/{'x' * 8000}/>" + "".join(f"<a href={n}></a>" for n in range(5000)))


def test_a_body_that_is_compressed_over_and_over_is_unreadable():
    body = gzip.compress(gzip.compress(LINK.encode()))
    assert len(targets(body, Content_Encoding="gzip, identity, gzip")) == 1
    with pytest.raises(BadResponse, match="more than 4 times"):
        read(body, Content_Encoding="gzip," * 5)


N = 400_000
LONG_REL = f'<a href="/a" rel="{"x " * N}">'
HOSTILE = {
    "refresh": (f'<meta http-equiv=refresh content="0;{" " * 4000}\'a{" " * 5000}b">' * 1000, {}),
    "robots rules": ("".join(f'<meta name=robots content="{unit * N}">' for unit in ("max-", "a", "1a")), {}),
    "robots header": ("", {"X_Robots_Tag": "max-a:" + " " * N + "1" * N + " a" + " " * N}),
    "rel and one href": (LONG_REL + "<a href=/a>x</a>" * 20_000, {}),
    "rel and URL variants": (LONG_REL + "".join(f"<a href=/a?gclid={n}>x</a>" for n in range(20_000)), {}),
    "link header": ("", {"Link": "<" * N + "<a>" + "; " * N + " " * N + ";rel=" + "a " * N + "a" * N}),
    "canonicals": ("", {"Link": "<>;rel=canonical," * N, "url": f"{URL}/{'x' * 8000}"}),
    "content type": ("", {"Content_Type": 'text/html;a="' + ';a=\\"' * N + " " * N + ";charset=x"}),
    "encoding": ("<!-- " + "<meta charset" * N + "<!--" * N + " -->", {}),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_text_is_read_in_linear_time(name):
    body, options = HOSTILE[name]
    started = time.process_time()
    assert "shop.example/a" in [found.page.key for found in read(body + LINK, **options).found_urls]
    assert time.process_time() - started < 15
