"""Times the kernel and `import` on real links: the manuals of ten projects, in `../shared/data/docs-sites`."""

import gzip
import random
from collections.abc import Iterator
from pathlib import Path

from ripplerank_ingest import events as ev
from ripplerank_scorer.index import Index

from .figures import Figure, Scale
from .harness import check_exact, command_seconds, serving
from .ranking import compare

_SITES = Path(__file__).parents[2] / "shared/data/docs-sites"


def run(scale: Scale) -> Iterator[Figure]:
    files, data = sorted(_SITES.glob("git.*" if scale.is_tiny else "*.jsonl.gz")), scale.scratch / "data"
    if not files:
        return
    with serving(data) as api:
        api.changes()
        taken = command_seconds("import", "--data", data, *files)
        check_exact(api)
        count = api.get("/v1/status")["links"]
    yield Figure("Links", count, "")
    yield Figure("Import of page snapshots", count / taken, "links/s")

    links = [
        (event.url, link.url)
        for file in files
        for event in ev.decode_events(gzip.decompress(file.read_bytes())).events
        if isinstance(event, ev.PageCrawled)
        for link in event.links
    ]
    rng, index = random.Random(scale.seed), Index(data)
    yield from compare(index, (_changes(links, rng) for _ in range(4 if scale.is_tiny else 100)))
    index.abandon()


def _changes(links: list[tuple[str, str]], rng: random.Random) -> list[ev.Event]:
    """Make 200 removals and 800 additions. Each addition copies a nearby link's target, but 56 go to new pages."""
    events: list[ev.Event] = [ev.LinkRemoved(*link) for link in rng.sample(links, 200)]
    for number, at in enumerate(rng.sample(range(len(links)), 800)):
        target = links[(at + rng.randrange(-20_000, 20_000)) % len(links)][1]
        events.append(ev.LinkAdded(links[at][0], f"{target}/{at}" if number < 56 else target))
    rng.shuffle(events)
    return events
