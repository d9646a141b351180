"""The order in which a start, a commit and a stop reach the store, the graph and the view."""

import contextlib
import logging
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from ripplerank_ingest.events import SECONDS_PER_DAY, Event, GraphEvent
from ripplerank_ingest.identity import Identity
from ripplerank_ingest.kafka.settings import Position

from ..disk import room
from ..errors import CannotRun
from ..graph import restore
from ..graph.batch import apply_batch
from ..graph.dates import cap_first_seen
from ..graph.graph import COUNTERS, Graph
from ..graph.read.reader import GraphReader
from ..graph.trial import trial
from ..history.losses import Losses
from ..history.ratings import History
from ..store import keys
from ..store.journal import rewrite_all, write_commit
from ..store.load import load_graph
from ..store.opening import open_store
from ..store.rocks import WriteBatch
from ..view import VIEW
from ..view.reader import View
from ..view.stamp import leave_stamp, take_stamp

log = logging.getLogger(__name__)


class Index:
    """Use it from one thread, and hold the data folder's lock. After an exception, only `abandon` is safe.

    `view_ready` is called with the view's folder and the suffix list as soon as lookups can be answered, which
    after a clean stop is before the links are loaded. On a full disk the view is built in shared memory, and the
    store is only read until `check_room` passes.
    """

    def __init__(
        self,
        data: Path,
        assumed_links: int | None = None,
        *,
        view_ready: Callable[[Path, str], None] = lambda *_: None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.data = data
        self.clock = clock
        self._writing = threading.Lock()
        room.remove_memory_folders(data)
        self.manifest, self.rocks, self.head = open_store(data, assumed_links)
        suffix_list = (self.rocks.get(keys.SUFFIX_LIST) or b"").decode()
        if not suffix_list:
            raise CannotRun(f"the store in {data} is damaged: it lacks its suffix list; restore a backup")
        self.identity = Identity(suffix_list)
        seed = int(self.manifest.id, 16) >> 1
        self.history = History(self.rocks, self._write, seed, self._clock_day)
        self.losses = Losses(self.rocks, seed)
        try:
            room.check_room(data, room.MARGIN_BYTES)
            self._load(data / VIEW, lambda folder: view_ready(folder, suffix_list))
        except room.DiskFull:
            log.warning("The disk under %s is full, so lookups are served from memory.", data)
            shutil.rmtree(data / VIEW, ignore_errors=True)
            self._load(room.make_memory_folder(data) / VIEW, lambda folder: view_ready(folder, suffix_list))

    @property
    def today(self) -> int:
        return self.history.today(self._clock_day)

    @cached_property
    def view(self) -> View:
        """The ratings as lookups show them."""
        return View(self.graph.folder)

    def check_room(self, event_bytes: int = 0) -> None:
        """Call it before a change. Raises `DiskFull`, which harms nothing, unless a commit of so much will fit."""
        # Any commit may make the view's files grow by a quarter, or rebuild a hash table in them.
        view_growth = self.graph.file_bytes // 2
        room.check_room_for_events(self.data, event_bytes, view_growth)
        if self._is_in_memory:
            room.check_room(self.graph.folder, 4 * event_bytes + view_growth)
        self.rocks.make_writable()

    def apply(self, events: Sequence[Event]) -> dict[int, str]:
        """Change the graph, for the next commit. Returns the cause for each rejected event's position."""
        today = self.today
        if today < self.history.open_day:
            self._go_back(today)
        self.history.begin_day(self.graph, today)
        return apply_batch(self.graph, self.identity, events, today)

    def trial(
        self, events: Sequence[GraphEvent], max_work: int | None = None
    ) -> contextlib.AbstractContextManager[dict[int, str]]:
        """Between commits, let the reader see the effect of some events for the length of a `with` block."""
        return trial(self.graph, self.identity, events, self.today, max_work)

    def commit(self, position: Position | None = None) -> None:
        """Make what was applied durable, and then visible. `position` is how far the topic has been read.

        If a site was forgotten, the store's files hold its names until `tidy` has run.
        """
        # 1. Note what the lost links carried, and push. A crash up to step 3 loses only what nobody was told of.
        batch = WriteBatch()
        if sites := self.graph.forgotten:
            self.history.erase(self.reader, sites, self.losses.erase(batch, sites, self.identity))
            self.head.must_rewrite = True
        self.losses.write(batch, self.graph, self.today)
        self.graph.settle()
        # 2. Gather links, ratings and offsets into the same write batch.
        self.head.position = position or self.head.position
        write_commit(batch, self.graph, self.head)
        # 3. Sync it to disk. After a crash from here on, the next start rebuilds the view from the store.
        self._write(batch)
        # 4. Show it to lookups.
        self.graph.publish()

    def tidy(self) -> None:
        """Between commits, do any work that waits for no event. Raises `DiskFull`, and can then be called again."""
        if self.today < self.history.open_day:
            self.check_room()
            self.apply([])
            self.commit()
        if self.head.must_rewrite:
            self.check_room()
            room.check_room(self.data, room.MARGIN_BYTES + 2 * self.rocks.size_bytes)
            self.commit()  # The names that the last commit freed.
            for batch in rewrite_all(self.graph, self.head):
                self._write(batch)
            self.rocks.compact()
            self.head.must_rewrite = False
            self.commit()

    def close(self) -> None:
        """Stop cleanly, leaving the view for the next start if there is room for that."""
        try:
            self.check_room()
        except room.DiskFull:
            self.abandon()
            return
        self.commit()  # The names that the last commit freed.
        self.history.wait()
        if not self._is_in_memory:
            leave_stamp(self.graph.folder, self.graph, self.manifest.id, self.head.commit)
        self.rocks.close()
        room.remove_memory_folders(self.data)

    def abandon(self) -> None:
        """Let go of the store as a crash would."""
        for finish in (self.history.wait, self.rocks.close):
            with contextlib.suppress(CannotRun):
                finish()
        room.remove_memory_folders(self.data)

    @property
    def _clock_day(self) -> int:
        return int(self.clock() // SECONDS_PER_DAY)

    @property
    def _is_in_memory(self) -> bool:
        return self.graph.folder != self.data / VIEW

    def _go_back(self, today: int) -> None:
        """The history goes last, as its day is what tells a later start that this is unfinished."""
        log.warning("The clock was ahead and has been set right, so later dates in the index become today's.")
        cap_first_seen(self.graph, today)
        self.losses.cap_days(batch := WriteBatch(), today)
        self._write(batch)
        self.history.go_back(today)

    def _write(self, batch: WriteBatch) -> None:
        """The history has a thread of its own, and no write may slip in between another and its sync."""
        with self._writing:
            self.rocks.write(batch)

    @room.noticing_full_disk()
    def _load(self, folder: Path, view_ready: Callable[[Path], None]) -> None:
        stamp = take_stamp(folder, self.manifest.id, self.head.commit)
        if not stamp:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        self.graph = Graph(folder, self.manifest.assumed_links, stamp.kept if stamp else None)
        self.reader = GraphReader(self.graph)
        if stamp:
            view_ready(folder)
        load_graph(self.graph, self.rocks, self.head, has_names=stamp is not None)
        if stamp:
            restore.restore_sent(self.graph, *stamp.sent)
        else:
            restore.resume_from_ratings(self.graph.state)
        cap_first_seen(self.graph, self.today)
        if self.rocks.is_writable:
            self.commit()
        else:
            self.graph.settle()
            self.graph.publish()
        self.graph.counters = dict.fromkeys(COUNTERS, 0)
        if not stamp:
            view_ready(folder)
