"""The scorer against answers that were worked out elsewhere."""

import gzip
import json
import random

import igraph
import pytest

from tests.support.exact import Exact
from tests.support.local import Local, link
from tests.support.needs import shared


def test_the_examples_give_their_ratings_and_so_does_the_tests_own_solver(tmp_path):
    for name, expected in json.loads(shared("examples/expected.json").read_text()).items():
        events = [json.loads(line) for line in shared(f"examples/{name}").read_text().splitlines()]
        exact = Exact(events)
        with Local(tmp_path / name) as local:
            local.send(events)
            for url, ur in expected["ur"].items():
                assert local.rating(url)["ur"] == pytest.approx(ur, abs=0.1), (name, url)
                key = local.index.identity.page(url).key
                assert exact.ur.get(key, ur) == pytest.approx(ur, abs=0.001), (name, url)
            for domain, dr in expected["dr"].items():
                assert local.rating(domain)["dr"] == pytest.approx(dr, abs=0.1), (name, domain)
                assert exact.dr[domain] == pytest.approx(dr, abs=0.001), (name, domain)


def _assert_pagerank(tmp_path, edges, expected):
    """With one assumed link, the pages of one domain and domains of one page both get textbook PageRank."""
    for field, address in ("ur", "https://one.example/n{}"), ("dr", "https://n{}.example/"):
        with Local(tmp_path / field, assumed_links=1) as local:
            local.send([link(address.format(source), address.format(target)) for source, target in edges])
            strengths = {node: 10 ** (local.rating(address.format(node))[field] / 15) for node in expected}
        total = sum(strengths.values())
        # A tenth of a point is 1.5% of a strength.
        assert {node: strength / total for node, strength in strengths.items()} == pytest.approx(
            expected, rel=0.016
        )


def _igraph_ranks(edges):
    graph = igraph.Graph.TupleList(set(edges), directed=True)
    return dict(zip(graph.vs["name"], graph.pagerank(damping=0.85), strict=True))


def test_a_random_graph_gets_igraphs_pagerank(tmp_path):
    chance = random.Random(1)
    edges = [(chance.randrange(2000), int(2000 * chance.random() ** 3)) for _ in range(12_000)]
    edges = [(source, target) for source, target in edges if source != target]
    _assert_pagerank(tmp_path, edges, _igraph_ranks(edges))


@pytest.mark.parametrize("name", ["dir", "undir"])
def test_ldbcs_graphs_get_its_pagerank(tmp_path, name):
    given, wanted = (
        [line.split() for line in shared(f"data/ldbc-pagerank/{name}-{side}").read_text().splitlines()]
        for side in ("input", "output")
    )
    edges = [(row[0], target) for row in given for target in row[1:]]
    _assert_pagerank(tmp_path, edges, {node: float(rank) for node, rank in wanted})


def test_harvard500_gets_its_published_pagerank(tmp_path):
    numbers = {}
    rows = [line.split("\t") for line in shared("data/harvard500/edges.tsv").read_text().splitlines()]
    edges = [
        tuple(numbers.setdefault(name, len(numbers)) for name in row) for row in rows if row[0] != row[1]
    ]
    ranks = _igraph_ranks(edges)
    assert [round(ranks[numbers[f"http://www.{name}.edu"]], 4) for name in ("harvard", "hbs")] == [
        0.0843,
        0.0167,
    ]
    _assert_pagerank(tmp_path, edges, ranks)


def test_the_uk_web_of_1996_is_exact(tmp_path):
    with gzip.open(shared("data/uk-hosts-1996/1996-uk-web-hosts.tsv.gz"), "rt", errors="replace") as lines:
        hosts = [line.split("\t")[0].split("|")[1:3] for line in lines]
    events = [link(f"http://{source}/", f"http://{target}/") for source, target in hosts]
    with Local(tmp_path) as local:
        rejected = sum(
            len(local.send(events[first : first + 20_000])) for first in range(0, len(events), 20_000)
        )
        local.assert_exact()
    assert 0 < rejected < 200
