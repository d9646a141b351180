"""Any table that a CSV writer makes is read back whole, and any damage to one is told and never raised."""

import csv
import gzip
import io
import itertools

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

seeded = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
anchors = st.lists(st.sampled_from([*"aé日😀,;\t\"' \\=", "\n", "\r\n", '""']), max_size=12).map("".join)
dialects = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t"),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "lineterminator": st.sampled_from(["\r\n", "\n"]),
    }
)
TABLES = [
    b"Type,Source,Destination,Anchor,Status Code,Follow\n"
    b'Hyperlink,https://a.example/,https://b.example/,"one, two",200,true\n'
    b"HTTP Redirect,https://a.example/old,https://a.example/,,404,true\n",
    b"Referring page URL;Target URL;Redirect Chain URLs;Domain rating;First seen\r\n"
    b"https://a.example/;https://b.example/;https://c.example/;71,5;13/04/2026 10:00\r\n",
    b"1,a.example\n2,b.example\n3,c.example\n",
    b"Domain\tDR\na.example\t40\nb.example\t1e1\n",
]
splinters = st.sampled_from([b'"', b",", b";", b"\n", b"\r", b"\0", b"\xff", b"-", b"9" * 30, b"nan", b""])
edits = st.lists(
    st.tuples(st.integers(0, 200), st.integers(0, 8), splinters | st.binary(max_size=4)), max_size=4
)
_runs = itertools.count()


@settings(seeded, max_examples=60)
@given(
    st.lists(anchors, min_size=1, max_size=40),
    dialects,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.booleans(),
)
def test_a_written_table_gives_each_link_with_its_anchor(
    index, small_blocks, texts, dialect, encoding, packed
):
    site = f"table{next(_runs)}.example"
    index.domains.add(site)
    expected = {f"https://b.example/{n}": f"<{text}>" for n, text in enumerate(texts)}
    writer = csv.writer(out := io.StringIO(), **dialect)
    writer.writerow(["Anchor", "Source", "Target"])
    writer.writerows([anchor, f"https://{site}/", target] for target, anchor in expected.items())
    content = out.getvalue().encode(encoding)

    report = index.take(gzip.compress(content) if packed else content)
    assert (report.read, report.links_added, report.rejected) == (len(texts), len(texts), 0)
    assert {url: anchor.split() for url, anchor in index.anchors(site).items()} == {
        url: anchor.split() for url, anchor in expected.items()
    }


@settings(seeded, max_examples=300)
@given(st.sampled_from(TABLES), edits)
def test_a_damaged_table_is_read_or_refused_with_a_cause(index, content, changes):
    for at, length, splinter in changes:
        content = content[:at] + splinter + content[at + length :]
    error = index.refusal(content, dry_run=True)
    assert error is None or (error.isprintable() and ";" in error), "a refusal gives its cause and the mend"
