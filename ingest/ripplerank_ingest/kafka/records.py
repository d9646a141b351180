"""Reads the values out of Kafka's record batches, in bounded memory.

kafka-python builds several objects for each message, and inflates a batch whole however large it turns out.
The layout is that of "Message Format" in Kafka's documentation; all that is wanted of a record is its value.
"""

import gzip
import io
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import cramjam
import crc32c
import lz4.frame
import msgspec
import zstandard
from kafka.record.default_records import DefaultRecordBase as Layout

from ..limits import MAX_MESSAGE_BYTES
from .cluster import MAX_BATCH_BYTES

_HEADER = Layout.HEADER_STRUCT
_READ_BYTES = 1024 * 1024
_LONGEST_VARINT = 5
_XERIAL_MAGIC, _XERIAL_HEADER_BYTES = b"\x82SNAPPY\x00", 16
_MAX_SNAPPY_BLOCK_BYTES = 2 * MAX_BATCH_BYTES


class Unreadable(Exception):
    """The bytes are not what a broker of today stores. The message says how."""


class Batch(msgspec.Struct, gc=False):
    """The messages that a producer sent together, still packed."""

    first: int
    end: int
    count: int
    epoch: int
    timestamp_ms: int
    producer: int
    attributes: int
    body: memoryview

    @property
    def is_marker(self) -> bool:
        """Whether it ends a transaction, and holds no messages."""
        return bool(self.attributes & Layout.CONTROL_MASK)

    @property
    def is_transactional(self) -> bool:
        return bool(self.attributes & Layout.TRANSACTIONAL_MASK)


class Run(msgspec.Struct, gc=False):
    """What stood at consecutive offsets up to `end`."""

    values: list[bytes]
    offsets: Sequence[int]
    """The offset of each value. Tombstones have neither."""
    end: int
    size: int
    """The bytes that were inflated for it."""
    oversized: Sequence[int] = ()
    """The offsets of messages that were passed over, being above the limit."""


class _Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def split_batches(data: bytes) -> Iterator[Batch]:
    """The whole batches in a fetched stretch of a partition, which may end in part of one."""
    view, at = memoryview(data), 0
    while at + _HEADER.size <= len(view):
        first, length, epoch, magic, crc, attributes, last, created_ms, appended_ms, producer, _, _, count = (
            _HEADER.unpack_from(view, at)
        )
        end = at + Layout.AFTER_LEN_OFFSET + length
        if end > len(view):
            return
        if magic != 2:
            raise Unreadable(f"offset {first:,} is in the message format of Kafka 0.10 or older")
        if crc32c.crc32c(view[at + Layout.ATTRIBUTES_OFFSET : end]) != crc:
            raise Unreadable(f"offset {first:,} fails its checksum")
        timestamp_ms = appended_ms if attributes & Layout.TIMESTAMP_TYPE_MASK else created_ms
        body = view[at + _HEADER.size : end]
        yield Batch(first, first + last + 1, count, epoch, timestamp_ms, producer, attributes, body)
        at = end


def read_runs(batch: Batch, start: int) -> Iterator[Run]:
    """The messages of a batch without holes, from the offset `start` on, about a megabyte at a time."""
    offset, data = batch.first, b""
    try:
        stream = _OPENERS[batch.attributes & Layout.CODEC_MASK](batch.body)
        while offset < batch.end:
            data += stream.read(_READ_BYTES)
            size = _record_size(data)
            if size > MAX_BATCH_BYTES:
                _discard(stream, size - len(data))
                values: list[bytes] = [b""]
                oversized, data = True, b""
            else:
                if size > len(data):
                    data += stream.read(size - len(data))
                values, size = _take_values(data)
                data = data[size:]
                # A run that begins with so long a record has no room for a second.
                oversized = len(values[0]) > MAX_MESSAGE_BYTES
            first, offset = offset, offset + len(values)
            if offset > start:
                offsets = range(max(first, start), offset)
                yield Run([], (), offset, size, offsets) if oversized else _run(values, offsets, size)
    except _BlockTooLarge:
        yield Run([], (), batch.end, _MAX_SNAPPY_BLOCK_BYTES, range(max(offset, start), batch.end))


def _run(values: list[bytes], offsets: range, size: int) -> Run:
    wanted = values[-len(offsets) :]
    kept = list(filter(None, wanted))
    if len(kept) == len(wanted):
        return Run(kept, offsets, offsets.stop, size)
    return Run(
        kept, [offset for offset, value in zip(offsets, wanted, strict=True) if value], offsets.stop, size
    )


def _take_values(data: bytes) -> tuple[list[bytes], int]:
    """The value of each whole record at the start of `data`, and the bytes that those records take.

    A record is: length, attributes, timestamp, offset, key, value, headers. Lengths are zigzag varints.
    This loop is all that is spent on each message, so those of one and two bytes are read in line.
    A tombstone comes out empty.
    """
    values: list[bytes] = []
    start, size = 0, len(data)
    while size - start > _LONGEST_VARINT:
        if (length := data[start]) < 128:
            at = start + 1
        elif (high := data[start + 1]) < 128:
            length, at = length - 128 + (high << 7), start + 2
        else:
            length, at = _varint(data, start)
        end = at + (length >> 1)
        if end > size:
            break
        at += 1
        while data[at] > 127:
            at += 1
        at += 1
        while data[at] > 127:
            at += 1
        if (length := data[at + 1]) < 128:
            at += 2 + (length >> 1)  # No key is -1, which is written as 1.
        else:
            length, at = _varint(data, at + 1)
            at += length >> 1
        if (length := data[at]) < 128:
            at += 1
        elif (high := data[at + 1]) < 128:
            length, at = length - 128 + (high << 7), at + 2
        else:
            length, at = _varint(data, at)
        values.append(data[at : at + (length >> 1)])
        start = end
    return values, start


def _varint(data: bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while True:
        byte = data[at]
        number, shift, at = number | (byte & 127) << shift, shift + 7, at + 1
        if byte < 128:
            return number, at


def _record_size(data: bytes) -> int:
    length, at = _varint(data, 0)
    return at + (length >> 1)


def _discard(stream: _Readable, size: int) -> None:
    while size > 0 and (chunk := stream.read(min(size, _READ_BYTES))):
        size -= len(chunk)


class _BlockTooLarge(Exception):
    pass


class _Snappy:
    """Snappy as Java clients frame it, in small blocks, or one bare block, which is inflated whole."""

    def __init__(self, body: memoryview) -> None:
        self._blocks = self._framed(body) if body[: len(_XERIAL_MAGIC)] == _XERIAL_MAGIC else iter([body])
        self._inflated = bytearray()

    @staticmethod
    def _framed(body: memoryview) -> Iterator[memoryview]:
        at = _XERIAL_HEADER_BYTES
        while at < len(body):
            (size,) = struct.unpack_from(">I", body, at)
            yield body[at + 4 : at + 4 + size]
            at += 4 + size

    def read(self, size: int) -> bytes:
        while len(self._inflated) < size and (block := next(self._blocks, None)):
            if cramjam.snappy.decompress_raw_len(block) > _MAX_SNAPPY_BLOCK_BYTES:
                raise _BlockTooLarge
            self._inflated += memoryview(cramjam.snappy.decompress_raw(block))
        chunk = bytes(self._inflated[:size])
        del self._inflated[:size]
        return chunk


_OPENERS: dict[int, Callable[[memoryview], _Readable]] = {
    Layout.CODEC_NONE: io.BytesIO,
    Layout.CODEC_GZIP: lambda body: gzip.GzipFile(fileobj=io.BytesIO(body)),
    Layout.CODEC_SNAPPY: _Snappy,
    Layout.CODEC_LZ4: lambda body: lz4.frame.LZ4FrameFile(io.BytesIO(body)),
    Layout.CODEC_ZSTD: lambda body: zstandard.ZstdDecompressor().stream_reader(body, read_across_frames=True),
}
