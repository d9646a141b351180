import contextlib
import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ripplerank_ingest.identity import BadUrl, default_identity
from tests.support.needs import shared

identity = default_identity()


@pytest.mark.parametrize(
    "variant",
    [
        "http://shop.example/~user?a=%C3%A9",
        "https://www.shop.example/~user?a=%C3%A9",
        "HTTPS://WWW.Shop.Example.:443/%7euser?a=%c3%a9#top",
        "https://name:secret@shop.example/x/../~user?a=é",
        "https://shop.example/~user?&utm_source=x&a=%C3%A9&&gclid=1&fbclid&mc_eid=2",
    ],
)
def test_url_variants_of_one_page_share_a_key(variant):
    assert identity.page(variant).key == "shop.example/~user?a=%C3%A9"


def test_different_pages_have_different_keys():
    paths = [
        "/a",
        "/A",
        "/a/",
        "/a?x=1&y=2",
        "/a?y=2&x=1",
        "/a?UTM_SOURCE=x",
        "/a?gclids=1",
        "/a%2Fb",
        "/a/b",
    ]
    urls = [f"https://shop.example{path}" for path in [*paths, "/%25", "/%2%35", "/a?x", "/a?x="]]
    urls += ["https://docs.shop.example/a", "https://shop.example:8443/a", "http://shop.example:443/a"]
    assert len({identity.page(url).key for url in urls}) == len(urls)


@pytest.mark.parametrize(
    ("url", "domain"),
    [
        ("https://a.b.shop.co.uk/", "shop.co.uk"),
        ("https://x.a.github.io/", "a.github.io"),
        ("https://www.gov.uk/", "www.gov.uk"),
        ("http://localhost:8000/", "localhost"),
        ("http://192.0.2.1:81/", "192.0.2.1"),
        ("http://[2001:db8::1]:81/", "[2001:db8::1]"),
        ("https://bücher.example/", "xn--bcher-kva.example"),
    ],
)
def test_the_domain_is_the_registrable_one_or_else_the_host(url, domain):
    assert identity.page(url).domain == domain


def test_the_shown_address_keeps_scheme_and_www():
    assert identity.page("http://WWW.shop.example:80/a?utm_x=1#b").url == "http://www.shop.example/a"


@pytest.mark.parametrize("text", ["shop.example:8080/a", " shop.example:8080/a\n", "//shop.example:8080/a"])
def test_a_typed_address_needs_no_scheme(text):
    assert identity.typed(text).url == "https://shop.example:8080/a"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mailto:a@shop.example", "not a web page"),
        ("javascript:alert(1)", "not a web page"),
        ("", "not a valid URL"),
        ("https://a b/", "not a valid URL"),
        ("https://shop.example/\ud800", "not a valid URL"),
        ("https://shop.example/" + "a" * 8192, "longer than"),
        ("https://shop.example/" + "é" * 2000, "longer than"),
    ],
)
def test_what_is_no_page_is_refused_with_its_cause(text, cause):
    with pytest.raises(BadUrl, match=cause):
        identity.typed(text)


@settings(derandomize=True, max_examples=1000, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"%%%./?&#=:@ \\237eEaf", "www.", "utm_", "%2e", "%75", "é", "gov.uk"]), max_size=14
    ),
    st.sampled_from(["https://", "http://www.", "http://a.example/", "https://a.example/?"]),
)
def test_a_shown_address_identifies_as_its_own_page(parts, start):
    """The scorer relies on this when it finds a page by its address without parsing it."""
    try:
        page = identity.page(start + "".join(parts))
    except BadUrl:
        return
    assert identity.page(page.url) == page
    assert identity.page(f" {start}{''.join(parts)}") == page, "the space sends it through the parser"
    assert (len(page.key) == len(page.domain) + 1) == (page.key == page.domain + "/")


def _cases(name):
    cases = json.loads(shared(f"data/url-conformance/{name}").read_text())
    return [case for case in cases if isinstance(case, dict)]


def _or_none(url):
    try:
        return identity.page(url)
    except BadUrl:
        return None


def test_the_url_standards_cases_pass():
    cases = [case for case in _cases("urltestdata.json") if case["base"] is None]
    for case in cases:
        page = _or_none(case["input"])
        if case.get("failure") or case["protocol"] not in ("http:", "https:"):
            assert page is None, case
        else:
            assert page is not None and page == identity.page(case["href"]), case
    assert len(cases) > 400


def test_the_idna_cases_pass():
    for case in _cases("toascii.json"):
        page = _or_none(f"https://{case['input']}/x")
        assert (page and page.url) == (case["output"] and f"https://{case['output'].removesuffix('.')}/x"), (
            case
        )


def test_the_public_suffix_cases_pass():
    lines = shared("data/url-conformance/psl-tests.txt").read_text().splitlines()
    cases = [line.split() for line in lines if line and not line.startswith(("//", "null"))]
    for host, domain in cases:
        expected = identity.page(f"https://{host if domain == 'null' else domain}/").url.split("/")[2]
        assert identity.domain(host) == expected, host
    assert len(cases) > 70


@pytest.mark.parametrize(
    "rest",
    [
        *(f"a.example/{unit * (7900 // len(unit))}" for unit in ("%", "%4", "%%41", "?utm_&", "a/../")),
        "a." * 3900 + "example/",
        "".join(map(chr, range(0x4E00, 0x5600))) + ".example/",
        "a" + "\u0301" * 3900 + "\u0316" * 3900 + ".example/",
    ],
    ids=range(8),
)
def test_no_url_takes_much_longer_than_a_plain_one_of_its_length(rest):
    identity, started = default_identity(), time.process_time()
    for number in range(500):
        with contextlib.suppress(BadUrl):
            identity.typed(f"https://s{number}.{rest}")
        # Each takes under 2 ms. A method that is quadratic takes 10 ms to 2 s.
        assert time.process_time() - started < 4
