"""The kernel and `import` on real links: the manuals of ten projects, in `../shared/data/docs-sites`."""

import gzip
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from ripplerank_ingest import events as ev
from ripplerank_scorer.index import Index

from .figures import Figure, Scale, seconds
from .harness import RIPPLERANK, check_exact, serving
from .ranking import compare

_SITES = Path(__file__).parents[2] / "shared/data/docs-sites"


def run(scale: Scale) -> Iterator[Figure]:
    files, data = sorted(_SITES.glob("git.*" if scale.is_tiny else "*.jsonl.gz")), scale.scratch / "data"
    if not files:
        return
    with serving(data) as api:
        api.changes()
        command = [*RIPPLERANK, "import", "--data", str(data), *map(str, files)]
        taken = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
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
    chance, index = random.Random(scale.seed), Index(data)
    yield from compare(index, (_changes(links, chance) for _ in range(4 if scale.is_tiny else 100)))
    index.abandon()


def _changes(links: list[tuple[str, str]], chance: random.Random) -> list[ev.Event]:
    """200 removals, and 800 links to the target of a link that stands nearby, of which 56 go to new pages."""
    events: list[ev.Event] = [ev.LinkRemoved(*link) for link in chance.sample(links, 200)]
    for number, at in enumerate(chance.sample(range(len(links)), 800)):
        target = links[(at + chance.randrange(-20_000, 20_000)) % len(links)][1]
        events.append(ev.LinkAdded(links[at][0], f"{target}/{at}" if number < 56 else target))
    chance.shuffle(events)
    return events
