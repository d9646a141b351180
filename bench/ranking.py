"""Times the kernel's incremental updates and its solve from cold, beside a full recompute."""

import gc
from collections.abc import Iterable, Iterator
from statistics import median
from time import perf_counter

import numpy as np

from ripplerank_ingest.events import Event
from ripplerank_scorer.graph import restore
from ripplerank_scorer.graph.layout import DomainSent, PageSent
from ripplerank_scorer.graph.read.reader import GraphReader
from ripplerank_scorer.index import Index
from ripplerank_scorer.native.records import Array

from .figures import Figure, Scale, seconds
from .harness import check_exact, generated
from .peers import recompute_seconds


def run(scale: Scale) -> Iterator[Figure]:
    web, data = generated(scale)
    index = Index(data)
    gc.freeze()
    batches = 4 if scale.is_tiny else 200
    changes = (web.changes(1000) for _ in range(batches))
    # The peers would need more memory than the machine has for 100M links.
    yield from compare(index, changes, with_peers=scale.name != "100m", with_targets=scale.name == "10m")

    _, committing = _medians(index, ([event] for event in web.changes(5 * batches)))
    yield Figure("One change: to durable and visible", committing * 1000, "ms")
    index.apply(web.baselines())
    index.commit()
    settling, _ = _medians(index, (web.changes(1000) for _ in range(batches)))
    yield Figure(
        "1,000 changes, with strong baselines on 1% of sites: apply and settle", settling * 1000, "ms"
    )
    index.abandon()


def compare(
    index: Index, changes: Iterable[list[Event]], *, with_peers: bool = True, with_targets: bool = False
) -> Iterator[Figure]:
    """Time batches of 1,000 changes, a solve from cold, and the peers on the links that result."""
    settling, committing = _medians(index, changes)
    yield Figure("1,000 changes: apply and settle", settling * 1000, "ms")
    yield Figure("1,000 changes: to durable and visible", committing * 1000, "ms")
    cold = min(_solve_from_cold(index) for _ in range(3))
    yield Figure("Solve from cold", cold, "s")
    if with_peers:
        peers = recompute_seconds(*_ends(index.reader), len(index.reader.page_ids))
        for name, taken in peers.items():
            yield Figure(f"Recompute by {name}", taken, "s")
        best = min(peers.values())
        targets = (500, 5) if with_targets else (None, None)
        yield Figure("1,000 changes: against the faster recompute", best / settling, "×", at_least=targets[0])
        yield Figure("Solve from cold: against the faster recompute", best / cold, "×", at_least=targets[1])


def _medians(index: Index, batches: Iterable[list[Event]]) -> tuple[float, float]:
    """Return the seconds until settled and until committed. The first half of the batches is a warm-up."""
    settling, committing = [], []
    for events in batches:
        started = perf_counter()
        index.apply(events)
        index.graph.settle()
        settling.append(perf_counter() - started)
        index.commit()
        committing.append(perf_counter() - started)
    check_exact(index)
    return median(settling[len(settling) // 2 :]), median(committing[len(committing) // 2 :])


def _solve_from_cold(index: Index) -> float:
    """Reset every sent value to zero, and time how long the graph takes to settle."""
    graph = index.graph
    pages, sites = graph.pages["domain"] >= 0, graph.domains["site"]
    nothing = np.zeros(pages.sum(), PageSent.dtype), np.zeros((sites >= 0).sum(), DomainSent.dtype)
    nothing[0]["page"], nothing[1]["site"] = np.flatnonzero(pages), sites[sites >= 0]
    restore.restore_sent(graph, nothing[0].tobytes(), nothing[1].tobytes())
    taken = seconds(graph.settle)
    index.commit()
    check_exact(index)
    return taken


def _ends(graph: GraphReader) -> tuple[Array, Array]:
    links = graph.links_from(graph.pages(graph.page_ids))
    return links["source"].copy(), links["target"].copy()
