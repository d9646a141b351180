"""What the consumer process hands to the scorer."""

import bisect
import itertools
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from .settings import Position


class Fetch(msgspec.Struct):
    """Some messages, in the order in which to apply them. With none, the position may still have moved."""

    position: Position
    """The position after these messages. It has no offsets until one is stored or the topic has been seen."""
    lag: int = 0
    """The offsets that remain after `position`."""
    caught_up: bool = False
    """Whether the position has reached the end offsets seen at first connection."""
    connected: bool = False
    brokers: str = ""
    """The addresses of the cluster's brokers, when it last answered."""
    lines: bytes = b""
    """The messages' values, with one newline between each two."""
    sizes: Sequence[int] = ()
    """The length of each message in `lines`."""
    offsets: list[tuple[int, Sequence[int]]] = []
    """For each stretch of messages from one partition, that partition and their offsets."""
    oldest_timestamp_s: float | None = None
    rejected: list[tuple[int, range, str]] = []
    """The partition and offsets of messages that were left out for their size, with the reason."""

    def origins(self, line_numbers: Iterable[int]) -> Iterator[tuple[int, int, int]]:
        """For each of these `lines`, its message's partition and offset, and its number in that message."""
        messages = [(partition, offset) for partition, offsets in self.offsets for offset in offsets]
        starts = itertools.accumulate((size + 1 for size in self.sizes), initial=0)
        counts = (self.lines.count(b"\n", start, end - 1) + 1 for start, end in itertools.pairwise(starts))
        lines_before = [0, *itertools.accumulate(counts)]
        for number in line_numbers:
            index = bisect.bisect_left(lines_before, number) - 1
            yield *messages[index], number - lines_before[index]
