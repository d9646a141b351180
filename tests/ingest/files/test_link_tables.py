"""The rules that turn rows into links."""

import json

import pytest

from tests.support.needs import shared

A, B, C, D = (f"https://{name}.example/" for name in "abcd")
FROG = "Type,Source,Destination,Status Code\n"
AHREFS = "Referring page URL,Target URL,Redirect Chain URLs,Type,Lost status,Domain rating\n"


@pytest.mark.parametrize(
    "name",
    [
        "screaming-frog.csv",
        "screaming-frog-old.csv",
        "screaming-frog-french-excel.csv",
        "ahrefs-backlinks.csv",
        "semrush-backlinks.csv",
        "tranco.csv",
    ],
)
def test_each_sample_gives_its_expected_ratings_and_a_second_import_changes_nothing(index, name):
    expected = json.loads(shared("formats/expected.json").read_text())[name]
    index.domains.update(expected["dr"])
    for _ in range(2):
        report = index.take(shared(f"formats/{name}"))
        assert not report.rejected
        for url, ur in expected["ur"].items():
            assert index.service.rating(url)["ur"] == pytest.approx(ur, abs=0.1), url
        for domain, dr in expected["dr"].items():
            assert index.service.rating(domain)["dr"] == pytest.approx(dr, abs=0.1), domain
    assert (report.links_added, report.links_removed, report.links_lacking) == (0, 0, 0)


def test_every_row_of_a_real_export_is_accounted_for(index):
    report = index.take(shared("data/screaming-frog/all_inlinks.csv"), dry_run=True)
    skipped = {cause: tally.count for cause, tally in report.skipped.items()}
    hyperlinks = report.links_added + sum(
        n for cause, n in skipped.items() if cause.startswith(("the same", "a link"))
    )
    assert (report.read, hyperlinks, report.rejected) == (3313, 2691, 0)
    assert report.links_added + sum(skipped.values()) == 3313
    assert "Response Codes > Redirection (3xx)" in next(iter(report.warnings))


@pytest.mark.parametrize("order", [1, -1])
def test_live_beats_lost_and_followed_beats_unfollowed_however_far_apart(index, small_blocks, order):
    between = [f"{C}{n},{D},false,false" for n in range(300)]
    rows = [
        f"{A},{B},true,false",
        f"{A},{C},false,true",
        *between,
        f"http://www.a.example,{B},false,false",
        f"{A},{C}#top,false,false",
    ]
    index.take("Source url,Target url,Nofollow,Lost link\n" + "\n".join(rows[::order]))
    assert index.links(A) == {B, C}
    assert [index.service.rating(url)["ref_domains"] for url in (B, C)] == [1, 1]


def test_the_anchor_is_the_first_that_is_not_empty_and_else_the_alt_text(index):
    index.take(
        f"source,target,anchor,alt text\n{A},{B},,logo\n{A},{B},first,\n{A},{B},second,\n{A},{C},,\n{A},{C},,logo\n"
        f"{A},{D},{'é' * 300},\n"
    )
    assert index.anchors("a.example") == {B: "first", C: "logo", D: "é" * 256}


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("rel", "NoFollow."),
        ("rel", "noopener;ugc"),
        ("Follow", "FALSE"),
        ("UGC", "true"),
        ("FlagNoFollow", "1"),
    ],
)
def test_any_mark_of_an_unfollowed_link_counts(index, column, cell):
    index.take(f"Target URL,Source URL,{column}\n{B},{A},{cell}\n")
    rating = index.service.rating(B)
    assert (rating["backlinks"], rating["ref_domains"]) == (1, 0)


def test_a_bare_pair_of_addresses_leaves_a_known_links_rel_alone(index):
    index.take(f"source,target,rel\n{A},{B},nofollow\n")
    report = index.take(f"{A},{B}\n{A},{C}\n")
    assert (report.links_known, report.links_added) == (1, 1)
    assert index.service.rating(B)["ref_domains"] == 0


def test_a_table_only_adds_and_replace_removes_what_it_lacks(index):
    index.take(f"{A},{B}\n{A},{C}\n{B},{C}\n")
    later = f"source,target\nhttp://a.example,{B}\n{A},{D}\n"
    report = index.take(later)
    assert (report.links_added, report.links_known, report.links_lacking, report.links_removed) == (
        1,
        1,
        1,
        0,
    )
    assert index.links(A) == {B, C, D}

    assert index.take(later, replace=True, dry_run=True).links_removed == 1
    assert index.links(A) == {B, C, D}
    assert index.take(later, replace=True).links_removed == 1
    assert (index.links(A), index.links(B)) == ({B, D}, {C})


def test_replace_does_not_remove_the_link_of_a_row_that_it_could_not_read(index):
    index.take(f"{A},{B}\n{A},{C}\n")
    assert "--replace" in index.refusal(
        f"source,target,follow\n{A},{B},true\n{A},{C},perhaps\n", replace=True
    )
    assert index.links(A) == {B, C}


def test_lost_rows_remove_a_link_through_its_chain_and_a_redirect(index):
    rows = f'{A},{C},"{B}1, {B}2",text,LOST,\n{D},{C},,redirect,LOST,\n'
    report = index.take(AHREFS + rows.replace("LOST", ""))
    assert (report.links_added, report.redirects) == (4, 3)
    assert index.links(A) == {B + "1"}
    assert [index.service.rating(url)["redirects_to"] for url in (B + "1", B + "2", D)] == [B + "2", C, C]

    assert index.take(AHREFS + rows.replace("LOST", "notfound")).links_removed == 2
    assert not index.service.rating(A)["known"]
    assert not index.service.rating(D)["known"]


@pytest.mark.parametrize("evidence", [f"Hyperlink,{A}x,{C},200", f"Hyperlink,{C},{A}x,200"])
@pytest.mark.parametrize("other", ["http://a.example/x", "https://www.a.example/x", A + "x?utm_source=mail"])
@pytest.mark.parametrize("ending", ["HTTP Redirect,{}," + B + ",200", "Hyperlink," + B + ",{},404"])
def test_a_url_variant_that_answers_beats_another_url_variants_redirect_or_404(
    index, evidence, other, ending
):
    report = index.take(f"{FROG}{ending.format(other)}\n{evidence}\n")
    assert index.service.rating(A + "x")["status"] == "live"
    assert [tally.rows for tally in report.warnings.values()] == [[2]]


def test_a_url_variant_that_only_the_index_knows_is_not_wiped_either(index):
    index.take(f"{A}x,{B}\n")
    index.take(f"{AHREFS}{C},{D},http://a.example/x,text,,\n")
    assert index.links(A + "x") == {B}

    assert index.take(f"{FROG}Hyperlink,{C},{A}x,410\n").links_removed == 1
    assert index.service.rating(A + "x")["status"] == "gone"


def test_the_export_that_the_warning_names_supplies_the_redirects(index):
    links = f"{FROG}Hyperlink,{A},{B},301\nHyperlink,{C},{B},301\n"
    assert [tally.count for tally in index.take(links).warnings.values()] == [1]
    index.take(f"Address,Status Code,Redirect URL\n{B},301,{D}\n{A},200,\n")
    assert index.service.rating(B)["redirects_to"] == D
    assert not index.take(links).warnings


def test_bad_rows_are_reported_by_number_and_the_rest_is_imported(index):
    report = index.take(
        f'Links\n\nsource,target,anchor,first seen\n{A},{B},"two\nlines",soon\n\n'
        f"{A},/about,,\n{A},mailto:a@a.example,,\n"
        f"{A},{D},one, two,\n{A},{D},one, two,2026-01-01\n{A},{C}{'x' * 9000},,\nTotal,,,\n"
    )
    assert [(reject.line, reject.error[:22]) for reject in report.rejects] == [
        (6, "target: '/about' is no"),
        (9, "it has 5 cells, not 4;"),
        (10, "target: 'https://c.exa"),
        (11, "source: 'Total' is not"),
    ]
    assert [tally.rows for tally in report.skipped.values()] == [[7]]
    assert [tally.rows for tally in report.warnings.values()] == [[4, 8]]
    assert index.links(A) == {B, D}


def test_a_list_of_linking_pages_takes_its_target_from_the_option(index):
    table = f"Linking page,Last crawled\n{A},2026-01-02\n"
    assert "--target" in index.refusal(table)
    assert index.take(table, target="b.example").format == "Search Console links"
    assert index.links(A) == {B}


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("Id,Nach,Von,Art\n", {"source": "von", "target": "Nach", "rel": "4"}),
        ("Id,Nach,Von,Art\n", {"source": "3", "target": "2", "rel": "4"}),
        ("", {"source": "3", "target": "2", "rel": "4"}),
    ],
)
def test_options_name_or_number_the_columns_of_any_other_table(index, header, columns):
    table = f"{header}1,{B},{A},nofollow\n2,{C},{A},\n"
    assert "--column" in index.refusal(table)
    index.take(table, columns=columns)
    assert index.links(A) == {B, C}
    assert [index.service.rating(url)["ref_domains"] for url in (B, C)] == [0, 1]
