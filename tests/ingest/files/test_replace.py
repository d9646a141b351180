"""What `--replace` removes for each kind of table, and when it holds back."""

from pathlib import Path

import pytest

from ripplerank_ingest.files.converting import backlinks
from tests.support.local import crawled, link, redirected

SAMPLES = Path(__file__).parent / "samples"
A, B, C, D = (f"https://{name}.example/" for name in "abcd")
AHREFS = "Referring page URL,Target URL,Redirect Chain URLs,Type,Lost status\n"
FROG = "Type,Source,Destination,Status Code\n"
# Enough of B's backlinks that a table with them does not look filtered.
STEADY = [(f"{A}steady/{n}", f"{B}{n % 2}") for n in range(6)]


def export(pairs, more=""):
    return AHREFS + "".join(f"{source},{target},,text,\n" for source, target in pairs) + more


def removed_by_replace(index, table, **options):
    """Every way of asking beforehand must give the number that the index then loses."""
    preview = index.take(table, dry_run=True, **options)
    kept, plain = preview.links_lacking, preview.links_removed
    assert index.take(table, dry_run=True, replace=True, **options).links_removed == kept + plain
    assert index.take(table, **options).links_lacking == kept
    before = index.api.changes()["links_removed"]
    assert index.take(table, replace=True, **options).links_removed == kept
    assert index.api.changes()["links_removed"] - before == kept
    assert index.take(table, **options).links_lacking == 0
    return kept


def test_one_clients_backlinks_do_not_replace_anothers(index):
    index.domains |= {"news.example", "client-a.example", "client-b.example"}
    index.take(SAMPLES / "client-a.csv")
    assert removed_by_replace(index, SAMPLES / "client-b.csv") == 0
    assert index.links("https://news.example/best-shops") == {
        "https://client-a.example/",
        "https://client-b.example/",
    }


@pytest.mark.parametrize(
    "header",
    [
        "Referring page URL,Target URL,Type",
        "Source url,Target url,Lost link",
        "Source URL,Target URL,FlagNoFollow",
    ],
)
def test_backlinks_replace_the_links_from_other_sites_into_their_target_and_no_others(index, header):
    index.take(export(STEADY))
    index.service.send(
        [crawled(A, B, B + "gone", C, A + "x"), crawled(D, B, C), crawled(B, B + "0", A), link(B + "0", B)]
    )
    table = header + "\n" + "".join(f"{source},{target},\n" for source, target in [*STEADY, (A, B)])
    assert removed_by_replace(index, table) == 2
    assert [index.links(url) for url in (A, D, B, B + "0")] == [{B, C, A + "x"}, {C}, {B + "0", A}, {B}]


def test_links_into_what_redirects_to_the_target_go_and_the_redirects_stay(index):
    index.take(export(STEADY))
    hops = [
        (D + "1", D + "2"),
        (D + "2", C + "old"),
        (C + "old", B),
        (C + "away", A),
        (C + "loop", D + "loop"),
        (D + "loop", C + "loop"),
    ]
    index.service.send(redirected(*hop) for hop in hops)
    others = {C + "away", C + "live", C + "loop"}
    index.service.send([crawled(A, D + "1", C + "old", *others), link(B, C + "old"), link(C, C + "old")])
    assert removed_by_replace(index, export(STEADY)) == 2
    assert [index.links(url) for url in (A, B, C)] == [others, {C + "old"}, {C + "old"}]
    assert [(url, index.service.rating(url)["redirects_to"]) for url, _ in hops] == hops


def test_a_chain_brings_its_own_addresses_into_scope_and_not_their_site(index):
    index.take(export(STEADY))
    index.service.send([crawled(D, C + "short", C + "other")])
    assert removed_by_replace(index, export(STEADY, f"{A},{B},{C}short,text,\n")) == 1
    assert (index.links(A), index.links(D)) == ({C + "short"}, {C + "other"})


def test_links_into_a_redirect_that_the_table_marks_as_lost_stay(index):
    index.take(export(STEADY, f"{A},{B},{C},text,\n"))
    assert removed_by_replace(index, export(STEADY, f"{C},{B},,redirect,notfound\n")) == 0
    assert index.links(A) == {C}


def test_a_link_that_a_row_removes_is_not_counted_as_lacking_too(index):
    index.take(export([*STEADY, (C, B), (D, B)]))
    assert removed_by_replace(index, export(STEADY, f"{C},{B},,text,removed\n{D},{B}0,,redirect,\n")) == 0
    assert not index.links(C)


@pytest.mark.parametrize(
    "table",
    [
        export(STEADY, f"{A},{B},http://c.example/x,text,\n"),
        f"Address,Status Code,Redirect URL\nhttp://c.example/x,301,{B}\n{D},200,\n",
        f"{FROG}Hyperlink,{A},http://c.example/x,404\n",
    ],
)
def test_a_url_variants_redirect_or_404_does_not_wipe_a_known_page(index, table):
    index.service.send([link(C + "x", D), link(D, C + "x")])
    assert removed_by_replace(index, table) == 0
    assert (index.links(C + "x"), index.links(D)) == ({D}, {C + "x"})


@pytest.mark.parametrize(
    "table", [f"source,target,flag deleted\n{A},{B},true\n", f"{AHREFS}{A},{B},,text,removed\n"]
)
def test_a_table_of_lost_links_removes_only_those(index, table):
    index.service.send([crawled(A, B, B + "1", C), link(D, B)])
    assert removed_by_replace(index, table) == 0
    assert (index.links(A), index.links(D)) == ({B + "1", C}, {B})


@pytest.mark.parametrize("header", ["Source url,Target url\n", "Referring page URL,Target URL\n"])
def test_a_page_with_an_unreadable_target_keeps_its_links(index, header):
    index.service.send([crawled(A, B, B + "about"), crawled(C, B, B + "about")])
    assert (
        removed_by_replace(index, f"{header}{A},{B}\n{A},/about\n{C},{B}\n{C},mailto:a@b.example\n{D},{B}1\n")
        == 1
    )
    assert (index.links(A), index.links(C)) == ({B, B + "about"}, {B})


def test_a_row_of_totals_does_not_make_a_table_look_incomplete(index):
    index.take(export([*STEADY, (C, B)]))
    assert removed_by_replace(index, export(STEADY, "Total,6,,,\n")) == 1


def test_a_list_of_pages_that_link_to_the_target_option_is_backlinks(index):
    index.service.send([crawled(A, B, C), link(D, B)])
    assert removed_by_replace(index, f"source,anchor\n{A},shop\n", target=B) == 1
    assert (index.links(A), index.links(D)) == ({B, C}, set())


MANY = [(f"{A}{n}", f"{B}{n % 2}") for n in range(100)]


@pytest.mark.parametrize(
    ("known", "table", "lacking", "doubt"),
    [
        ([*MANY, (C, B)], export(MANY), 1, "exactly 100 rows"),
        ([*MANY, (C, B)], export(MANY, "Total,100,,,\n"), 1, "exactly 100 rows"),
        ([*STEADY[::2], (C, B)], export(STEADY[::2]), 1, "only one page of b.example"),
        (STEADY, export(STEADY[:2]), 4, "lacks 4 of the 6 known backlinks of b.example"),
        ([*STEADY, (B, D), (C, D)], export([*STEADY, (A, D)]), 2, "known backlinks of d.example"),
        ([*STEADY, (C, B)], export(STEADY, f"c example,{B},,text,\n"), 1, "1 of its rows cannot be read"),
        ([(A, f"{B}{n}") for n in range(12)], f"{FROG}Hyperlink,{A},{B}0,200\n", 11, "lists only 1"),
    ],
    ids=[
        "capped",
        "capped with a total",
        "one page",
        "small part",
        "second site",
        "rejected row",
        "some inlinks",
    ],
)
def test_a_table_that_looks_incomplete_removes_nothing_until_that_is_accepted(
    index, known, table, lacking, doubt
):
    index.service.send(link(*pair) for pair in known)
    before = index.api.changes()["links_removed"]
    for dry_run in (True, False):
        error = index.refusal(table, replace=True, dry_run=dry_run)
        assert doubt in error and "--accept-loss" in error
    assert doubt in index.take(table).doubt
    assert index.api.changes()["links_removed"] == before
    assert removed_by_replace(index, table, accept_loss=True) == lacking


@pytest.mark.parametrize(("limit", "value"), [("MAX_COUNTED_LINKS", 5), ("MAX_COUNTED_SITES", 0)])
def test_a_plain_import_does_not_read_much_of_the_index_for_a_count(index, monkeypatch, limit, value):
    index.take(export([*STEADY, (C, B)]))
    monkeypatch.setattr(backlinks, limit, value)
    monkeypatch.setattr(backlinks, "_BATCH_LINKS", 2)
    report = index.take(export(STEADY))
    assert (report.links_lacking, report.links_known) == (0, 6)
    assert "not counted" in report.notes[0]
    assert index.take(export(STEADY), dry_run=True).links_lacking == 1
    assert index.take(export(STEADY), replace=True).links_removed == 1
