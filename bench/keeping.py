"""Times `backup`, `restore`, `export` and `verify`, each from the start of the command to its end."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from ripplerank_ingest.events import LinkAdded, PageCrawled, PageRedirected, decode_events
from ripplerank_scorer.index import Index

from .figures import Figure, Scale
from .harness import check_exact, command_seconds, generated, serving


def run(scale: Scale) -> Iterator[Figure]:
    (_, data), copy = generated(scale), scale.scratch / "copy"
    backup, events, ratings = (scale.scratch / name for name in ("backup.zip", "events.jsonl", "ratings.csv"))

    with serving(data) as api:
        api.changes()
        held = api.get("/v1/status")
        yield Figure("Backup, while serving", command_seconds("backup", "--data", data, backup), "s")
        yield Figure("Backup: size", backup.stat().st_size / held["links"], "bytes/link")

        took = command_seconds("export", "--data", data, events)
        _expect("exported links", _count_links(events), held["links"])
        yield Figure("Export of all events (JSON Lines)", held["links"] / took, "links/s")
        events.unlink()

        took = command_seconds("export", "--data", data, ratings)
        with ratings.open("rb") as rows:
            _expect("exported ratings", sum(b",true," in row for row in rows), held["pages"])
        yield Figure("Export of all ratings (CSV)", held["pages"] / took, "pages/s")

        yield Figure(
            "Verify: solving again by another method", command_seconds("verify", "--data", data), "s"
        )

    took = command_seconds("restore", "--data", copy, backup)
    with contextlib.closing(Index(copy)) as index:
        check_exact(index)
        _expect("restored links", index.reader.sizes["links"], held["links"])
    yield Figure("Restore, with a check of the whole store", took, "s")


def _count_links(path: Path) -> int:
    with path.open("rb") as file:
        return sum(
            len(event.links)
            if isinstance(event, PageCrawled)
            else isinstance(event, LinkAdded | PageRedirected)
            for lines in iter(lambda: file.readlines(1 << 22), [])
            for event in decode_events(b"".join(lines)).events
        )


def _expect(what: str, found: int, expected: int) -> None:
    if found != expected:
        raise AssertionError(f"expected {expected:,} {what}, but found {found:,}")
