import gzip
import random

import numpy as np
import pytest

from ripplerank_ingest.files.converting.baselines import rating_of_rank
from ripplerank_ingest.identity import BadUrl, default_identity
from tests.support.needs import shared


def baselines(index, names="abcd"):
    return [index.service.rating(f"{name}.example")["baseline"] for name in names]


def test_ranks_are_interpolated_on_their_logarithm():
    assert rating_of_rank(np.array([1, 5, 1000, 10**6, 10**8, 10**9])).tolist() == [100, 98, 91, 45, 0, 0]


@pytest.mark.parametrize(
    "table",
    [
        "1,a.example\n1000,b.example\n1000000,www.a.example\n",
        'GlobalRank,TldRank,Domain\n"1,000",1,b.example\n3000,2,shop.a.example\n1,3,A.example\n',
        "#harmonicc_pos\t#pr_pos\t#host_rev\n1\t9\texample.a\n1000\t1\texample.b.www\n",
        "Target;Domain Rating\nhttps://a.example/x;12,5\nb.example;91,0\nblog.a.example;100\nc.example;0\nd.example;\n",
    ],
)
def test_each_list_gives_a_domain_the_highest_of_its_rows(index, table):
    report = index.take(table)
    assert baselines(index) == [100, 91, None, None]
    assert report.read == report.baselines + sum(tally.count for tally in report.skipped.values())


def test_a_gap_in_the_first_row_of_a_ranking_without_a_header_costs_only_that_row(index):
    report = index.take(",a.example\n1000,b.example\n3000,c.example\n")
    assert [reject.line for reject in report.rejects] == [1]
    assert baselines(index) == [None, 91, 87, None]


def test_a_rating_of_zero_does_not_remove_a_baseline(index):
    index.take("Domain,DR\na.example,40\n")
    index.take("Domain,DR\na.example,0\n")
    assert baselines(index, "a") == [40]


def test_a_ranking_in_order_is_read_no_further_than_top(index, small_blocks):
    rows = "1,a.example\n2,b.example\n3,c.example\n" + "".join(f"{n},d.example\n" for n in range(4, 9000))
    report = index.take(gzip.compress(rows.encode())[:-50], top=2)
    assert (report.read, report.baselines) == (2, 2)
    assert baselines(index, "cd") == [None, None]


def test_a_ranking_out_of_order_is_read_to_its_end(index, small_blocks):
    index.take(
        "rank,domain\n" + "".join(f"{n},b.example\n" for n in range(900, 2, -1)) + "1,a.example\n", top=2
    )
    assert baselines(index, "ab") == [100, None]


def test_the_real_ranks_file_imports_cleanly(index):
    report = index.take(shared("data/common-crawl/domain-ranks.txt"), dry_run=True)
    assert (report.format, report.read, report.baselines) == ("Common Crawl ranks", 997, 997)


def test_the_short_cut_for_plain_names_agrees_with_page_identity(index):
    chance = random.Random(1)
    labels = [
        "www",
        "co",
        "uk",
        "github",
        "io",
        "ck",
        "com",
        "xn--a",
        "xn--p1ai",
        "a-b",
        "0x1",
        "12",
        "example",
    ]
    names = sorted({".".join(chance.choices(labels, k=chance.choice([2, 2, 3]))) for _ in range(600)})
    report = index.take("domain,dr\n" + "".join(f"{name},50\n" for name in names), dry_run=True)
    domains = set()
    for name in names:
        if name.rpartition(".")[2] not in ("0x1", "12"):
            try:
                domains.add(default_identity().domain(name))
            except BadUrl:
                continue
    assert report.baselines == len(domains) > 100
