"""One data folder, open: its store, its graph and its view, and the order in which a commit reaches them."""

import contextlib
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import msgspec

from ripplerank_ingest.events import SECONDS_PER_DAY, Event
from ripplerank_ingest.identity import Identity, bundled_suffix_list
from ripplerank_ingest.kafka.settings import Position

from .errors import CannotRun
from .graph import restore
from .graph.batch import apply_batch
from .graph.graph import Graph
from .protocol import VIEW
from .store import keys
from .store.history import History
from .store.journal import read_head, write_commit
from .store.load import load_graph
from .store.losses import Losses
from .store.manifest import MANIFEST, new_manifest, read_manifest, write_durably
from .store.rocks import Batch, Rocks
from .view.reader import View
from .view.stamp import leave_stamp, take_stamp

STORE = "store"


class Index:
    """Use it from one thread, and hold the data folder's lock. After an exception, only `abandon` is safe.

    `view_ready` is called with the suffix list as soon as lookups can be answered, which after a clean stop
    is before the links are loaded.
    """

    def __init__(
        self,
        data: Path,
        assumed_links: int | None = None,
        *,
        view_ready: Callable[[str], None] = lambda _: None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.data = data
        self.clock = clock
        self._writing = threading.Lock()
        self._open_store(assumed_links)
        suffix_list = (self.rocks.get(keys.SUFFIX_LIST) or b"").decode()
        if not suffix_list:
            raise CannotRun(f"the store in {data} is damaged: it lacks its suffix list; restore a backup")
        self.identity = Identity(suffix_list)

        stamp = take_stamp(data / VIEW, self.manifest.id, self.head.commit)
        if not stamp:
            shutil.rmtree(data / VIEW, ignore_errors=True)
            (data / VIEW).mkdir()
        self.graph = Graph(data / VIEW, self.manifest.assumed_links, stamp.kept if stamp else None)
        if stamp:
            view_ready(suffix_list)
        load_graph(self.graph, self.rocks, self.head, has_names=stamp is not None)
        if stamp:
            stamp.resume(self.graph)
        else:
            restore.resume_from_ratings(self.graph.state)
        seed = int(self.manifest.id, 16) >> 1
        self.history = History(self.rocks, self._write, seed, self.today)
        self.losses = Losses(self.rocks, seed)
        self.commit()
        for counter in ("links_added", "links_removed", "pushes"):
            self.graph.record[counter] = 0
        if not stamp:
            view_ready(suffix_list)

    @property
    def today(self) -> int:
        return int(self.clock() // SECONDS_PER_DAY)

    @cached_property
    def view(self) -> View:
        """The ratings as lookups show them."""
        return View(self.data / VIEW)

    def apply(self, events: Sequence[Event]) -> dict[int, str]:
        """Change the graph, for the next commit. Returns the cause for each rejected event's position."""
        today = self.today
        self.history.begin_day(self.graph, today)
        return apply_batch(self.graph, self.identity, events, today)

    def commit(self, position: Position | None = None) -> None:
        """Make what was applied durable, and then visible. `position` is how far the topic has been read."""
        # 1. Note what the lost links carried, and push. A crash up to step 3 loses only what nobody was told of.
        batch = Batch()
        self.losses.write(batch, self.graph, self.today)
        self.graph.settle()
        # 2. Gather links, ratings and offsets into the same write batch.
        self.head.position = position or self.head.position
        write_commit(batch, self.graph, self.head)
        # 3. Sync it to disk. After a crash from here on, the next start rebuilds the view from the store.
        self._write(batch)
        # 4. Show it to lookups.
        self.graph.publish()

    def close(self) -> None:
        """Stop cleanly, leaving the view for the next start."""
        self.commit()  # The names that the last commit freed.
        self.history.wait()
        leave_stamp(self.data / VIEW, self.graph, self.manifest.id, self.head.commit)
        self.rocks.close()

    def abandon(self) -> None:
        """Let go of the store as a crash would."""
        with contextlib.suppress(CannotRun):
            self.history.wait()
        self.rocks.close()

    def _write(self, batch: Batch) -> None:
        """The history has a thread of its own, and no write may slip in between another and its sync."""
        with self._writing:
            self.rocks.write(batch)

    def _open_store(self, assumed_links: int | None) -> None:
        manifest = read_manifest(self.data)
        if manifest and assumed_links not in (None, manifest.assumed_links):
            raise CannotRun(
                f"the store in {self.data} was created with --assumed-links {manifest.assumed_links}; "
                "to change that, export it and import the events into a new data folder"
            )
        self.rocks = Rocks(self.data / STORE, create=manifest is None)
        self.head = read_head(self.rocks)
        if manifest is None:
            if self.head.commit:
                raise CannotRun(f"{self.data / MANIFEST} is missing; put it back from a backup")
            manifest, batch = new_manifest(assumed_links), Batch()
            batch.put(keys.SUFFIX_LIST, bundled_suffix_list().encode())
            self.rocks.write(batch)
            write_durably(self.data / MANIFEST, msgspec.json.encode(manifest))
        self.manifest = manifest
