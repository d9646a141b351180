"""Brings together the rows that share a key, however many rows there are, by way of a temporary file."""

import tempfile
import zlib
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .batch import to_numpy

PARTS = 256
BUFFER_BYTES = 16 << 20


class Spill:
    """Takes batches that have a column `key`, and gives them back in parts that each hold a key's every row.

    The rows of a key keep their order. A part comes a few rows at a time, so a key may have any number.
    """

    def __init__(self, schema: pa.Schema) -> None:
        self._schema = schema
        self._file = tempfile.SpooledTemporaryFile(BUFFER_BYTES)  # noqa: SIM115
        self._extents: list[list[tuple[int, int]]] = [[] for _ in range(PARTS)]
        self._buffered: list[pa.RecordBatch] = []
        self._buffered_parts: list[NDArray[np.uint8]] = []
        self._buffered_bytes = 0
        self.rows = 0

    def add(self, batch: pa.RecordBatch) -> None:
        keys = batch["key"].dictionary_encode()
        checksums = np.fromiter(map(zlib.crc32, keys.dictionary.cast(pa.binary()).to_pylist()), np.uint32)
        self._buffered_parts.append((checksums % PARTS).astype(np.uint8)[to_numpy(keys.indices)])
        self._buffered.append(batch)
        self._buffered_bytes += batch.nbytes
        self.rows += len(batch)
        if self._buffered_bytes > BUFFER_BYTES:
            self._flush()

    def parts(self) -> Iterator[Iterator[pa.RecordBatch]]:
        """Can be gone through once, each part before the next."""
        with self._file:
            self._flush()
            for extents in filter(None, self._extents):
                yield (self._read(*extent) for extent in extents)

    def _flush(self) -> None:
        if not self._buffered:
            return
        parts = np.concatenate(self._buffered_parts)
        order = np.argsort(parts, kind="stable")
        rows = pa.concat_batches(self._buffered).take(order)
        bounds = np.searchsorted(parts[order], np.arange(PARTS + 1)).tolist()
        for extents, (start, end) in zip(self._extents, pairwise(bounds), strict=True):
            if start < end:
                extents.append((self._file.tell(), self._file.write(rows[start:end].serialize())))
        self._buffered, self._buffered_parts, self._buffered_bytes = [], [], 0

    def _read(self, offset: int, size: int) -> pa.RecordBatch:
        self._file.seek(offset)
        return pa.ipc.read_record_batch(pa.py_buffer(self._file.read(size)), self._schema)
