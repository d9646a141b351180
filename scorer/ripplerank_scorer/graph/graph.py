"""Python's handle on the graph: it owns the memory, and makes room before compiled code needs it."""

import secrets
from pathlib import Path

from ripplerank_ingest.limits import MAX_LINKS_PER_PAGE

from ..native.arena import reserve_cells
from ..native.columns import Backing, InFile, InMemory, InScratchFile, State, map_file
from ..native.names import NameTable
from ..native.records import Array, field_names
from ..native.slots import reserve_slots
from . import publish, push
from .layout import MAX_IDS, GraphState, Kept
from .send import MAX_PENDING

_NO_LIMIT = 2**62
COUNTERS = ("links_added", "links_removed", "pushes")
_TABLES = ("page_names", "site_names", "labels")


class Graph(State):
    """The graph, with its view in `folder`. Use it from one thread.

    `kept` is what `close` returned for the files in that folder. Without it the folder must be empty.
    """

    def __init__(self, folder: Path, assumed_links: int, kept: dict[str, bytes] | None = None) -> None:
        self.folder = folder
        self.forgotten: set[str] = set()
        """The sites that were forgotten since the last publication."""
        super().__init__(GraphState, self._backing)
        self.tables = [NameTable(self, table) for table in _TABLES]
        self.page_names, self.site_names, self.labels = self.tables
        self._files = [name for name, column in self.columns.items() if isinstance(column.backing, InFile)]
        self["clock"].attach(map_file(folder / "clock", self["clock"].all.itemsize))
        if kept:
            self._reopen(kept)
        else:
            self["clock"].all["seed"] = seed = secrets.randbits(62)
            for table in _TABLES:
                self.record[table]["seed"] = seed
        self.record["assumed_links"] = assumed_links
        self["pending"].reserve(MAX_PENDING + MAX_LINKS_PER_PAGE)
        self.reserve_sites(0, 0)
        self.reserve_labels(0, 0)
        self.reserve_pages(0, 0)

    @property
    def pages(self) -> Array:
        """A row for each page id, unused ones included. Like every column, it is stale after a change."""
        return self["pages"].all[: self.page_names.entries.used]

    @property
    def sites(self) -> Array:
        return self["sites"].all[: self.site_names.entries.used]

    @property
    def domains(self) -> Array:
        return self["domains"].rows

    @property
    def file_bytes(self) -> int:
        """The size of the view's files."""
        return sum(self[name].all.nbytes for name in self._files)

    @property
    def counters(self) -> dict[str, int]:
        """The work that was done since the start."""
        return {name: int(self.record[name]) for name in COUNTERS}

    @counters.setter
    def counters(self, counts: dict[str, int]) -> None:
        for name, count in counts.items():
            self.record[name] = count

    def reserve_pages(self, count: int, text_bytes: int) -> None:
        """Make room for new pages, each of which may bring a new domain."""
        old = self.page_names.entries.used
        self.reserve_page_ids(self.page_names.reserve(count, text_bytes), keep=old)
        self.reserve_domains(count)

    def reserve_page_ids(self, ids: int, *, keep: int) -> None:
        self._reserve_level("page", ids, keep)
        self["shown_pages"].reserve(2 * ids)
        self.reserve_edits(0, ids - keep)

    def reserve_domains(self, count: int) -> None:
        old = self["domains"].used
        self._reserve_level("domain", old + count, old)
        self["unused_domains"].reserve(old + count)

    def reserve_sites(self, count: int, text_bytes: int) -> None:
        ids = self.site_names.reserve(count, text_bytes)
        self["sites"].reserve(ids)
        self["shown_sites"].reserve(2 * ids)
        self["dirty_sites"].reserve(ids)

    def reserve_labels(self, count: int, text_bytes: int) -> None:
        old = self.labels.entries.used
        ids = self.labels.reserve(count, text_bytes)
        self["label_uses"].reserve(ids, keep=old)
        self["idle_labels"].reserve(self["idle_labels"].used + ids)

    def reserve_edits(self, puts: int, removals: int = 0) -> None:
        """Make room for this many links to be added or changed, and for this many to be removed."""
        count = puts + removals
        self["details"].reserve(reserve_cells(self["links.cells"], count))
        # A link that changes its state may leave four sets and enter four.
        reserve_cells(self["sets.cells"], 8 * count)
        pairs = _within_limit(self["pairs"].used + 2 * puts)
        self["pairs"].reserve(pairs)
        reserve_slots(self["pair_slots"], 2 * puts)
        self["marks"].reserve(max(pairs, 2 * len(self["pages"].all)) // 8 + 1)
        self["changes"].reserve(self["changes"].used + count + 1)
        self["idle_labels"].reserve(self["idle_labels"].used + count)

    def settle(self, max_work: int = _NO_LIMIT) -> bool:
        """Bring every rating within 0.1 of exact, unless that means pushing along more links than this."""
        self.reserve_edits(0)
        settled = push.settle(self.state, min(int(self.record["work"]) + max_work, _NO_LIMIT))
        publish.mark_sites_of_domains(self.state)
        return settled

    def publish(self) -> None:
        """Show the settled graph to lookups, and begin a new batch."""
        reserve_cells(self["sets.cells"], self["dirty_pages"].used)
        publish.publish(self.state)
        self.forgotten.clear()

    def close(self) -> dict[str, bytes]:
        """Write the view's files to disk, and return the counters that reopen them."""
        for name in self._files:
            map_file(self.folder / name).flush()
        return {field: self.state[field].tobytes() for field in field_names(Kept)}

    def _reopen(self, kept: dict[str, bytes]) -> None:
        for field, saved in kept.items():
            self.state[field].view("u1")[:] = memoryview(saved)
        for name in self._files:
            self[name].attach(map_file(self.folder / name))

    def _reserve_level(self, kind: str, ids: int, keep: int) -> None:
        self[f"{kind}s"].reserve(_within_limit(ids), keep=keep)
        self[f"{kind}_level.totals"].reserve(ids, keep=keep)
        # A round's nodes stay in the queue while it runs, and each may be queued once more.
        self[f"{kind}_level.queue"].reserve(2 * ids)
        self[f"dirty_{kind}s"].reserve(ids)
        self[f"{kind}s_undo"].reserve(ids)

    def _backing(self, name: str) -> Backing:
        if name.partition(".")[0] in field_names(Kept) and not name.endswith("unsaved"):
            return InFile(self.folder / name, self._tell_readers)
        return InScratchFile(self.folder) if name == "details" else InMemory()

    def _tell_readers(self) -> None:
        clock = self["clock"].all[0]
        clock["layout"] += 1


def _within_limit(ids: int) -> int:
    if ids > MAX_IDS:
        raise MemoryError("the index has outgrown what one node can address")
    return ids
