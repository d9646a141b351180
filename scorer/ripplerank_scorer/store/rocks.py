"""RocksDB, through rocksdict. No other module knows that library."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import cast

import rocksdict

from ..errors import CannotRun

_MIB = 1 << 20


def _options(create: bool) -> rocksdict.Options:
    options = rocksdict.Options(raw_mode=True)
    options.create_if_missing(create)
    options.set_write_buffer_size(16 * _MIB)
    options.set_max_bytes_for_level_base(64 * _MIB)
    options.set_target_file_size_base(16 * _MIB)
    options.set_compression_type(rocksdict.DBCompressionType.lz4())
    options.set_keep_log_file_num(2)
    options.set_max_log_file_size(_MIB)
    options.set_max_manifest_file_size(4 * _MIB)
    options.set_max_open_files(256)
    # The default mode drops everything after a damaged log record without a word. This one forgives only
    # the unfinished last write of a crash, which was never acknowledged.
    options.set_wal_recovery_mode(rocksdict.DBRecoveryMode.tolerate_corrupted_tail_records())
    return options


class Batch:
    """Changes that reach the store together or not at all."""

    def __init__(self) -> None:
        self.raw = rocksdict.WriteBatch(raw_mode=True)

    def put(self, key: bytes, value: bytes) -> None:
        self.raw.put(key, value)

    def delete_range(self, first: bytes, beyond: bytes) -> None:
        self.raw.delete_range(first, beyond)


class Rocks:
    """One open database. Every method raises `CannotRun` if the files are damaged or cannot be written."""

    def __init__(self, folder: Path, *, create: bool) -> None:
        self._folder = folder
        with self._explaining():
            self._db = rocksdict.Rdict(str(folder), _options(create))

    def get(self, key: bytes) -> bytes | None:
        with self._explaining():
            return cast(bytes | None, self._db.get(key))

    def scan(self, prefix: bytes, start: bytes = b"") -> Iterator[tuple[bytes, bytes]]:
        """The keys with this prefix, from `start` on, and their values."""
        with self._explaining():
            # `items()` would end quietly at a damaged file, and its bounds are unsafe.
            cursor = self._db.iter()
            cursor.seek(max(prefix, start))
            while cursor.valid() and (key := cursor.key()).startswith(prefix):
                yield key, cursor.value()
                cursor.next()
            cursor.status()

    def write(self, batch: Batch) -> None:
        """Returns once the batch is on disk."""
        with self._explaining():
            # In two steps, because a synced `write` would hold the GIL while it waits for the disk.
            self._db.write(batch.raw)
            self._db.flush_wal(True)

    def close(self) -> None:
        with self._explaining():
            self._db.close()

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # rocksdict raises nothing narrower.
            if "No space left" in str(error):
                raise CannotRun(
                    f"the disk under {self._folder} is full; free some space and start again"
                ) from None
            raise CannotRun(
                f"the store in {self._folder} is damaged or unreadable ({error}); restore a backup, "
                "or move the data folder away to start afresh"
            ) from None
