"""One pass of the commit loop: from deliveries to a visible commit, with an account of every event."""

import bisect
import itertools
import logging
import math
import shutil
import time
from collections import Counter, deque
from collections.abc import Callable
from typing import get_args

import msgspec

from ripplerank_ingest.events import PART_BYTES, Decoded, Event, Reject, decode_in_parts
from ripplerank_ingest.kafka.fetch import Fetch
from ripplerank_ingest.kafka.settings import Position
from ripplerank_ingest.limits import MAX_LISTED_REJECTS

from ..channel.protocol import Answer, Progress, Refusal, Submit, ToServer
from ..disk.room import DiskFull
from ..index import Index
from . import metrics
from .inbox import Delivery

log = logging.getLogger(__name__)

_TYPE_NAMES = {kind: kind.__struct_config__.tag for kind in get_args(Event)}
_RECENT_REJECTS = 100
_APPLY_S = 0.4


class TopicReject(msgspec.Struct):
    partition: int
    offset: int
    line: int | None
    error: str


class _Receipt(msgspec.Struct):
    """What became of one delivery's lines."""

    accepted: int = 0
    rejected: list[Reject] = []


class _Applied(msgspec.Struct):
    """What has been applied, and waits for the commit."""

    size_bytes: int = 0
    has_events: bool = False
    last_fetch: Fetch | None = None
    answers: list[Answer] = []


class Committer:
    def __init__(self, index: Index, send: Callable[[ToServer], None], *, follows_topic: bool) -> None:
        self._index = index
        self._send = send
        self._is_untidy = False
        self.recent_rejects: deque[TopicReject] = deque(maxlen=_RECENT_REJECTS)
        self.held: list[Delivery] = []
        """Messages from the topic that wait for room on the disk. They must be committed before any others."""
        status = dict.fromkeys((*metrics.STATUS_COUNTERS, "lag"), 0)
        offsets = index.head.position.offsets if follows_topic and index.head.position else {}
        self.progress = Progress(status, not follows_topic, offsets, False if follows_topic else None)
        for kind, outcome in itertools.product(_TYPE_NAMES, ("accepted", "rejected")):
            metrics.EVENTS.labels(_TYPE_NAMES[kind], outcome)
        metrics.EVENTS.labels("malformed", "rejected")
        self.tidy()
        self._announce(0)

    def commit(self, deliveries: list[Delivery], backlog: Callable[[Delivery], list[Delivery]]) -> None:
        """Commit deliveries, and for a while those of a backlog too: the more events, the fewer pushes each."""
        started, oldest_s = time.perf_counter(), deliveries[0].oldest_s
        applied, disk_full = _Applied(), None
        while deliveries and not (disk_full := self._lack_of_room(deliveries, applied)):
            self._apply(deliveries, applied)
            deliveries = backlog(deliveries[-1]) if time.perf_counter() - started < _APPLY_S else []

        fetch = applied.last_fetch
        position = self._position_after(fetch)
        if applied.has_events or position != self._index.head.position:
            self._drop_rejects_of(self._index.graph.forgotten)
            self._index.commit(position)
            self._tidy_index()
            metrics.COMMITS.inc()
            metrics.BATCH_SECONDS.observe(time.perf_counter() - started)
        if applied.has_events:
            metrics.VISIBLE_SECONDS.observe(max(time.time() - oldest_s, 0))
        if fetch:
            self.progress.caught_up, self.progress.offsets = fetch.caught_up, fetch.position.offsets
            self.progress.broker_connected = fetch.connected
        self._announce(self._put_off(deliveries, disk_full) or (fetch.lag if fetch else 0))
        for answer in applied.answers:
            self._send(answer)

    def tidy(self) -> None:
        """Call it now and then, whether or not events come."""
        disk = shutil.disk_usage(self._index.data)
        metrics.DISK_FREE.set(disk.free)
        metrics.DISK_SIZE.set(disk.total)
        self._tidy_index()

    def _tidy_index(self) -> None:
        try:
            self._index.tidy()
            self._is_untidy = False
        except DiskFull as error:
            if self._index.head.must_rewrite and not self._is_untidy:
                log.warning("A forgotten site is not yet erased from the store's files, as %s.", error)
            self._is_untidy = True

    def _position_after(self, fetch: Fetch | None) -> Position | None:
        return fetch.position if fetch and fetch.position.offsets else self._index.head.position

    def _lack_of_room(self, deliveries: list[Delivery], applied: _Applied) -> DiskFull | None:
        applied.size_bytes += sum(len(delivery.lines) for delivery in deliveries)
        last = deliveries[-1].source
        # News of the broker alone changes nothing, and so is passed on even from a full disk.
        is_news = not isinstance(last, Submit) and self._position_after(last) == self._index.head.position
        if applied.size_bytes or not is_news:
            try:
                self._index.check_room(applied.size_bytes)
            except DiskFull as error:
                return error
        return None

    def _put_off(self, deliveries: list[Delivery], cause: DiskFull | None) -> int:
        """Refuse posted events, and hold those of the topic. Returns how many offsets are waiting then."""
        self.held, waiting, lag = [], 0, 0
        for delivery in deliveries:
            if isinstance(source := delivery.source, Submit):
                self._send(Refusal(source.id, 507, str(cause)))
            else:
                self.held.append(delivery)
                waiting, lag = waiting + len(source.sizes), source.lag
        if self.held and not self.progress.disk_full:
            log.warning("Ingest is paused, as %s. Lookups go on.", cause)
        elif self.progress.disk_full and not self.held:
            log.info("The disk has room again, and ingest goes on.")
        self.progress.disk_full = str(cause) if self.held else None
        return waiting + lag

    def _apply(self, deliveries: list[Delivery], applied: _Applied) -> None:
        """Small deliveries are applied together, and a large one a part at a time."""
        receipts = [_Receipt() for _ in deliveries]
        parts, size = [], 0
        for delivery, receipt in zip(deliveries, receipts, strict=True):
            for part in decode_in_parts(delivery.lines):
                parts.append((part, receipt))
                applied.has_events |= bool(part.events)
                if (size := size + part.size_bytes) >= PART_BYTES:
                    self._apply_parts(parts)
                    parts, size = [], 0
        if parts:
            self._apply_parts(parts)
        for delivery, receipt in zip(deliveries, receipts, strict=True):
            if isinstance(delivery.source, Submit):
                applied.answers.append(Answer(delivery.source.id, msgspec.json.encode(receipt)))
            else:
                self._remember(delivery.source, receipt.rejected)
                applied.last_fetch = delivery.source

    def _apply_parts(self, parts: list[tuple[Decoded, _Receipt]]) -> None:
        events = list(itertools.chain.from_iterable(part.events for part, _ in parts))
        errors = self._index.apply(events) if events else {}
        _count(events, errors, sum(len(part.rejected) + part.unlisted for part, _ in parts))
        positions, first = sorted(errors), 0
        for part, receipt in parts:
            beyond = first + len(part.events)
            own = positions[bisect.bisect_left(positions, first) : bisect.bisect_left(positions, beyond)]
            rejected = part.rejected + [Reject(part.lines[at - first], errors[at]) for at in own]
            receipt.accepted += len(part.events) - len(own)
            receipt.rejected += sorted(rejected, key=lambda reject: reject.line)
            del receipt.rejected[MAX_LISTED_REJECTS:]
            first = beyond

    def _drop_rejects_of(self, sites: set[str]) -> None:
        """A reject's message may quote an address."""
        if sites:
            kept = [
                one for one in self.recent_rejects if not any(site in one.error.lower() for site in sites)
            ]
            self.recent_rejects = deque(kept, _RECENT_REJECTS)

    def _remember(self, fetch: Fetch, rejected: list[Reject]) -> None:
        for partition, offsets, cause in fetch.rejected:
            metrics.EVENTS.labels("malformed", "rejected").inc(len(offsets))
            self.recent_rejects += (
                TopicReject(partition, at, None, cause) for at in offsets[-_RECENT_REJECTS:]
            )
        if recent := rejected[-_RECENT_REJECTS:]:
            for reject, origin in zip(recent, fetch.origins(reject.line for reject in recent), strict=True):
                self.recent_rejects.append(TopicReject(*origin, reject.error))

    def _announce(self, lag: int) -> None:
        graph, head, before = self._index.graph, self._index.head, self.progress.status
        self.progress.topic = head.position.topic if head.position else None
        self.progress.status = status = {
            **self._index.reader.sizes,
            **graph.counters,
            "commit": head.commit,
            "assumed_links": self._index.manifest.assumed_links,
            "lag": lag,
        }
        self._send(self.progress)
        for name, counter in metrics.STATUS_COUNTERS.items():
            counter.inc(status[name] - before[name])
        for name, gauge in metrics.STATUS_GAUGES.items():
            gauge.set(status[name])
        connected = self.progress.broker_connected
        metrics.BROKER_CONNECTED.set(math.nan if connected is None else connected)
        if status["commit"] != before.get("commit"):
            metrics.LAST_COMMIT.set_to_current_time()


def _count(events: list[Event], errors: dict[int, str], malformed: int) -> None:
    rejected = Counter(type(events[at]) for at in errors)
    for kind, count in Counter(map(type, events)).items():
        metrics.EVENTS.labels(_TYPE_NAMES[kind], "accepted").inc(count - rejected[kind])
    for kind, count in rejected.items():
        metrics.EVENTS.labels(_TYPE_NAMES[kind], "rejected").inc(count)
    if malformed:
        metrics.EVENTS.labels("malformed", "rejected").inc(malformed)
