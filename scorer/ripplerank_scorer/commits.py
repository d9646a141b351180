"""One turn of the commit loop: from deliveries to a visible commit, with an account of every event."""

import bisect
import itertools
import math
import shutil
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, get_args

import msgspec

from ripplerank_ingest.events import Decoded, Event, Reject, decode_events
from ripplerank_ingest.limits import MAX_MESSAGE_BYTES

from . import metrics
from .errors import CannotRun
from .inbox import Delivery
from .index import Index
from .protocol import Answer, Progress, Submit, ToServer

if TYPE_CHECKING:
    from ripplerank_ingest.kafka.follower import Fetch

_TYPE_NAMES = {kind: kind.__struct_config__.tag for kind in get_args(Event)}
_RECENT_REJECTS = 100
_APPLY_S = 0.4
# The view's files are mapped, and a write to one on a full disk would end the process without a word.
_LEAST_FREE_BYTES = 64 << 20


class TopicReject(msgspec.Struct):
    partition: int
    offset: int
    line: int | None
    error: str


@dataclass
class _Turn:
    """What has been applied, and waits for the commit."""

    size_bytes: int = 0
    has_events: bool = False
    last_fetch: Fetch | None = None
    answers: list[Answer] = field(default_factory=list)


class Committer:
    def __init__(self, index: Index, send: Callable[[ToServer], None], *, follows_topic: bool) -> None:
        self._index = index
        self._send = send
        self.recent_rejects: deque[TopicReject] = deque(maxlen=_RECENT_REJECTS)
        self.progress = Progress(index.head.commit, not follows_topic, {}, False if follows_topic else None)
        self.status: dict[str, Any] = dict.fromkeys(("links_added", "links_removed", "pushes", "lag"), 0)
        """Replaced whole after each commit, so that another thread may read it."""
        for kind, outcome in itertools.product(_TYPE_NAMES, ("accepted", "rejected")):
            metrics.EVENTS.labels(_TYPE_NAMES[kind], outcome)
        metrics.EVENTS.labels("malformed", "rejected")
        self._announce(0)

    def commit(self, deliveries: list[Delivery], backlog: Callable[[], list[Delivery]]) -> None:
        """Commit deliveries, and for a while those of a backlog too: the more events, the fewer pushes each."""
        started, oldest_s = time.perf_counter(), deliveries[0].oldest_s
        turn = _Turn()
        while deliveries:
            self._apply(deliveries, turn)
            deliveries = backlog() if time.perf_counter() - started < _APPLY_S else []

        fetch = turn.last_fetch
        position = fetch.position if fetch and fetch.position.offsets else self._index.head.position
        if turn.has_events or position != self._index.head.position:
            self._index.commit(position)
            metrics.COMMITS.inc()
            metrics.BATCH_SECONDS.observe(time.perf_counter() - started)
        if turn.has_events:
            metrics.VISIBLE_SECONDS.observe(max(time.time() - oldest_s, 0))
        if fetch:
            self.progress = Progress(0, fetch.caught_up, fetch.position.offsets, fetch.connected)
        self._announce(fetch.lag if fetch else 0)
        for answer in turn.answers:
            self._send(answer)

    def _apply(self, deliveries: list[Delivery], turn: _Turn) -> None:
        turn.size_bytes += sum(len(delivery.lines) for delivery in deliveries)
        self.check_disk(turn.size_bytes)
        decoded = [decode_events(delivery.lines) for delivery in deliveries]
        events = list(itertools.chain.from_iterable(part.events for part in decoded))
        errors = self._index.apply(events)
        turn.has_events |= bool(events)
        _count(events, errors, sum(len(part.rejected) + part.unlisted for part in decoded))
        for delivery, (accepted, rejected) in zip(deliveries, _outcomes(decoded, errors), strict=True):
            if isinstance(delivery.source, Submit):
                body = msgspec.json.encode({"accepted": accepted, "rejected": rejected})
                turn.answers.append(Answer(delivery.source.id, body))
            else:
                self._remember(delivery.source, rejected)
                turn.last_fetch = delivery.source

    def check_disk(self, incoming_bytes: int = 0) -> None:
        disk = shutil.disk_usage(self._index.data)
        metrics.DISK_FREE.set(disk.free)
        metrics.DISK_SIZE.set(disk.total)
        if incoming_bytes and disk.free < _LEAST_FREE_BYTES + 4 * incoming_bytes:
            raise CannotRun(
                f"the disk under {self._index.data} is full ({disk.free >> 20} MiB left); "
                "free some space and start again, and nothing will be lost"
            )

    def _remember(self, fetch: Fetch, rejected: list[Reject]) -> None:
        for partition, offset in fetch.oversized():
            metrics.EVENTS.labels("malformed", "rejected").inc()
            cause = f"the message is larger than the limit of {MAX_MESSAGE_BYTES >> 20} MiB"
            self.recent_rejects.append(TopicReject(partition, offset, None, cause))
        if rejected:
            counts = (value.removesuffix(b"\n").count(b"\n") + 1 for value in fetch.values)
            lines_before = [0, *itertools.accumulate(counts)]
            for reject in rejected[-_RECENT_REJECTS:]:
                at = bisect.bisect_left(lines_before, reject.line) - 1
                line = reject.line - lines_before[at]
                self.recent_rejects.append(TopicReject(*fetch.origin(at), line, reject.error))

    def _announce(self, lag: int) -> None:
        graph, before = self._index.graph, self.status
        head = self._index.head
        self.progress.commit, self.progress.topic = (
            head.commit,
            head.position.topic if head.position else None,
        )
        self.status = {
            "pages": int(graph.record["page_names"]["count"]),
            "domains": graph["domains"].used - graph["unused_domains"].used,
            "sites": int(graph.record["site_names"]["count"]),
            "links": int(graph.record["link_count"]),
            **{name: int(graph.record[name]) for name in ("links_added", "links_removed", "pushes")},
            "commit": self.progress.commit,
            "assumed_links": self._index.manifest.assumed_links,
            "offsets": self.progress.offsets,
            "lag": lag,
        }
        self._send(self.progress)
        metrics.LINKS_ADDED.inc(self.status["links_added"] - before["links_added"])
        metrics.LINKS_REMOVED.inc(self.status["links_removed"] - before["links_removed"])
        metrics.PUSHES.inc(self.status["pushes"] - before["pushes"])
        metrics.PAGES.set(self.status["pages"])
        metrics.DOMAINS.set(self.status["domains"])
        metrics.SITES.set(self.status["sites"])
        metrics.LINKS.set(self.status["links"])
        metrics.LAG.set(lag)
        connected = self.progress.broker_connected
        metrics.BROKER_CONNECTED.set(math.nan if connected is None else connected)
        if self.status["commit"] != before.get("commit"):
            metrics.LAST_COMMIT.set_to_current_time()


def _outcomes(decoded: list[Decoded], errors: dict[int, str]) -> Iterator[tuple[int, list[Reject]]]:
    """For each delivery, how many of its events were accepted, and which lines were not."""
    positions, first = sorted(errors), 0
    for part in decoded:
        beyond = first + len(part.events)
        own = positions[bisect.bisect_left(positions, first) : bisect.bisect_left(positions, beyond)]
        rejected = part.rejected + [Reject(part.lines[at - first], errors[at]) for at in own]
        yield len(part.events) - len(own), sorted(rejected, key=lambda reject: reject.line)
        first = beyond


def _count(events: list[Event], errors: dict[int, str], malformed: int) -> None:
    rejected = Counter(type(events[at]) for at in errors)
    for kind, count in Counter(map(type, events)).items():
        metrics.EVENTS.labels(_TYPE_NAMES[kind], "accepted").inc(count - rejected[kind])
    for kind, count in rejected.items():
        metrics.EVENTS.labels(_TYPE_NAMES[kind], "rejected").inc(count)
    if malformed:
        metrics.EVENTS.labels("malformed", "rejected").inc(malformed)
