"""Any text is a page or is refused, and only the stated differences make another page."""

import contextlib
from string import ascii_lowercase

from hypothesis import given, settings
from hypothesis import strategies as st

from ripplerank_ingest.identity import BadUrl, default_identity
from ripplerank_ingest.limits import MAX_URL_BYTES

identity = default_identity()
seeded = settings(derandomize=True, deadline=None, max_examples=300)
words = st.text(ascii_lowercase, min_size=1, max_size=3)
starts = st.sampled_from(
    ["", "https://", "http://[", "https://xn--", "https://a.example:", "https://a.example/"]
)
SAME = [
    "http://{host}/{path}?{query}",
    "https://www.{host}./{path}?{query}",
    "https://me:secret@{host}:443/{path}?{query}#part",
    "HTTPS://{host}/x/../{path}?&utm_source=a&{query}&gclid=1&",
    "https://{host}/{escaped}?{query}",
]
OTHER = [
    "https://sub.{host}/{path}?{query}",
    "https://{host}:8443/{path}?{query}",
    "https://{host}/{upper}?{query}",
    "https://{host}/{path}/?{query}",
    "https://{host}/{path}?{query}&utm=1",
    "https://{host}/{path}?utm=1&{query}",
    "https://{host}/{path}%3F{query}",
]


@seeded
@given(starts, st.text(st.characters(exclude_categories=())), st.sampled_from([1, 1, 1, 400]))
def test_any_text_is_refused_or_gives_a_bounded_address_that_is_its_own_page(start, text, repeats):
    with contextlib.suppress(BadUrl):
        page = identity.typed(start + text * repeats)
        assert page.url.isascii() and page.url.isprintable() and len(page.url) <= MAX_URL_BYTES
        assert identity.typed(page.url) == page and identity.domain(page.url) == page.domain


@seeded
@given(words, words, words)
def test_url_variants_share_a_key_and_other_pages_each_have_their_own(name, path, query):
    parts = {"host": f"x{name}.example", "path": path, "query": f"q={query}", "upper": path.upper()}
    parts["escaped"] = "".join(f"%{byte:02x}" for byte in path.encode())
    same, other = ({identity.page(form.format_map(parts)).key for form in forms} for forms in (SAME, OTHER))
    assert same == {f"x{name}.example/{path}?q={query}"}
    assert len(other - same) == len(OTHER)
