"""Groups any number of rows by key, through a temporary file."""

import tempfile
import zlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pyarrow as pa

PARTS = 256
BUFFER_BYTES = 16 << 20


class Spill:
    """Takes batches that have a column `key`, and returns them in parts. All rows of a key are in one part.

    The rows of a key keep their order. A part comes a few rows at a time, so a key may have any number.
    """

    def __init__(self, schema: pa.Schema) -> None:
        self._schema = schema
        self._file = tempfile.SpooledTemporaryFile(BUFFER_BYTES)  # noqa: SIM115
        self._extents: list[list[tuple[int, int]]] = [[] for _ in range(PARTS)]
        self._buffered: list[pa.RecordBatch] = []
        self._buffered_bytes = 0
        # Arrow releases the GIL, so one buffer is written while the next one fills.
        self._writer = ThreadPoolExecutor(1)
        self._written: Future[None] | None = None
        self.rows = 0

    def add(self, batch: pa.RecordBatch) -> None:
        self._buffered.append(batch)
        self._buffered_bytes += batch.nbytes
        self.rows += len(batch)
        if self._buffered_bytes > BUFFER_BYTES:
            self._flush()

    def parts(self) -> Iterator[Iterator[pa.RecordBatch]]:
        """Yield the parts. Call this once, and finish each part before taking the next."""
        with self._file, self._writer:
            self._flush()
            self._wait()
            for extents in filter(None, self._extents):
                yield (self._read(*extent) for extent in extents)

    def _flush(self) -> None:
        self._wait()
        if self._buffered:
            self._written = self._writer.submit(self._write, self._buffered)
            self._buffered, self._buffered_bytes = [], 0

    def _wait(self) -> None:
        if self._written:
            self._written.result()

    def _write(self, batches: list[pa.RecordBatch]) -> None:
        rows = pa.concat_batches(batches)
        keys = rows["key"].dictionary_encode()
        checksums = np.fromiter(map(zlib.crc32, keys.dictionary.cast(pa.binary()).to_pylist()), np.uint32)
        parts = (checksums % PARTS).astype(np.uint8)[keys.indices.to_numpy()]
        order = np.argsort(parts, kind="stable")
        rows = rows.take(order)
        bounds = np.searchsorted(parts[order], np.arange(PARTS + 1)).tolist()
        for extents, (start, end) in zip(self._extents, pairwise(bounds), strict=True):
            if start < end:
                extents.append((self._file.tell(), self._file.write(rows[start:end].serialize())))

    def _read(self, offset: int, size: int) -> pa.RecordBatch:
        self._file.seek(offset)
        return pa.ipc.read_record_batch(pa.py_buffer(self._file.read(size)), self._schema)
