"""Made `backup.zip`, a store of format 1: `python -m tests.ops.format_1.make`.

Every later version must open that very file. Do not make it again once the format is released; add a folder for the
next format instead.
"""

import tempfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

from ripplerank_ingest.kafka.settings import Position
from ripplerank_scorer.queries.backup import Target, checkpoint
from tests.support.local import Local, baseline, crawled, deleted, link, redirected, unlink

BACKUP = Path(__file__).with_name("backup.zip")
ASSUMED_LINKS = 4
POSITION = Position("links", "made-up-id", {0: 7, 2: 11}, {0: 1})
SHOP, BLOG, NEWS = "https://www.shop.example/", "http://blog.example/", "https://news.example/"
FORUM = "https://forum.example/t?id=1"
DAYS = {
    "2026-03-01": [
        baseline("blog.example", 45),
        baseline("news.example", 70),
        baseline("never-linked.example", 72.5),
        crawled(SHOP, {"url": SHOP + "tea", "anchor": "Thé vert"}, SHOP + "old", SHOP + "gone"),
        link(BLOG, SHOP + "tea", anchor="green tea", at="2019-07-04T23:30:00-02:00"),
        link(NEWS, SHOP + "tea", anchor="soon lost"),
    ],
    "2026-03-02": [
        link(FORUM, SHOP + "tea", rel="nofollow ugc", anchor="a comment"),
        redirected(SHOP + "old", SHOP + "tea"),
        deleted(SHOP + "gone"),
        baseline("blog.example", 60),
    ],
    "2026-03-04": [unlink(NEWS, SHOP + "tea")],
    "2026-03-05": [crawled(NEWS + "empty")],
}


def clock_at(day):
    return datetime.fromisoformat(day).replace(hour=12, tzinfo=UTC).timestamp


def make(folder):
    """The suffix list is tiny and unlike the real one, and the store holds both blocks and a journal."""
    with (
        mock.patch("ripplerank_scorer.index.bundled_suffix_list", lambda: "example\nhosted.example\n"),
        Local(folder / "data", ASSUMED_LINKS, clock=clock_at(min(DAYS))) as local,
    ):
        for number, (day, events) in enumerate(DAYS.items()):
            local.index.clock = clock_at(day)
            if number == 1:
                local.index.head.owed_bytes = (
                    0  # A graph this small would otherwise never be written as blocks.
                )
            local.send(events)
        local.index.commit(POSITION)
        local.index.history.wait()
        (copy := folder / "copy").mkdir()
        checkpoint(local.index, Target(str(copy))).work()
    with zipfile.ZipFile(BACKUP, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(copy.rglob("*")):
            if path.is_file() and not path.name.startswith(("OPTIONS", "LOG", "rocksdict")):
                archive.write(path, path.relative_to(copy))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        make(Path(temporary))
