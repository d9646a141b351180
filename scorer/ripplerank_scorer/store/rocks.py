"""RocksDB, through rocksdict. No other module knows that library."""

import contextlib
import errno
import os
from collections.abc import Iterator
from pathlib import Path
from typing import cast

import rocksdict

from ..disk.durable import flush_drive
from ..disk.room import FULL_ERRNOS
from ..errors import CannotRun, Refused

_MIB = 1 << 20
_WRITE_BUFFER_BYTES = 16 * _MIB
_MARK = "last-write"
_LIBRARY_CONFIG = "rocksdict-config.json"
_FULL = tuple(map(os.strerror, FULL_ERRNOS))
_NOT_DAMAGE = tuple(map(os.strerror, (errno.EACCES, errno.EPERM, errno.EROFS, errno.EFBIG, errno.EMFILE)))


def _options(create: bool) -> rocksdict.Options:
    options = rocksdict.Options(raw_mode=True)
    options.create_if_missing(create)
    options.set_write_buffer_size(_WRITE_BUFFER_BYTES)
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


class WriteBatch:
    """Changes that reach the store together or not at all."""

    def __init__(self) -> None:
        self.raw = rocksdict.WriteBatch(raw_mode=True)

    @property
    def size_bytes(self) -> int:
        return self.raw.size_in_bytes()

    def put(self, key: bytes, value: bytes) -> None:
        self.raw.put(key, value)

    def delete_range(self, first: bytes, beyond: bytes) -> None:
        # An empty range takes a sequence number when it is written, but none when the log is read back.
        if first < beyond:
            self.raw.delete_range(first, beyond)


class Rocks:
    """One open database. Every method raises `CannotRun` if the files are damaged or cannot be written.

    RocksDB takes a shortened or missing log for a crash: it opens at an earlier state, and deletes the files that
    came later. So the number of the last write is kept beside it. That needs no sync, as it can only fall behind.

    Given a folder `elsewhere`, it writes nothing to its own disk, and only reads until `make_writable`.
    """

    def __init__(self, folder: Path, *, create: bool, elsewhere: Path | None = None) -> None:
        self._folder = folder
        self._mark: int | None = None
        with self._explaining():
            reached = _read_mark(folder)
            readable = _mirror(folder, elsewhere) if elsewhere else folder
            if reached:
                # Read-only, so that what is left stays as it is for whoever tries to save it.
                with contextlib.closing(_open_read_only(readable)) as db:
                    if (lost := reached - db.latest_sequence_number()) > 0:
                        raise ValueError(f"its last {lost:,} changes are missing")
            if elsewhere:
                self._db = _open_read_only(readable)
            else:
                self._open_writable(create and not reached)

    @property
    def is_writable(self) -> bool:
        return self._mark is not None

    @property
    def size_bytes(self) -> int:
        return (self._db.property_int_value("rocksdb.total-sst-files-size") or 0) + 2 * _WRITE_BUFFER_BYTES

    def make_writable(self) -> None:
        if not self.is_writable:
            with self._explaining():
                self._db.close()
                self._open_writable(create=False)

    def _open_writable(self, create: bool) -> None:
        self._db = rocksdict.Rdict(str(self._folder), _options(create))
        self._mark = os.open(self._folder / _MARK, os.O_WRONLY | os.O_CREAT, 0o600)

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

    def write(self, batch: WriteBatch) -> None:
        """Returns once the batch is on disk."""
        assert self._mark is not None
        with self._explaining():
            # In two steps, because a synced `write` would hold the GIL while it waits for the disk.
            self._db.write(batch.raw)
            self._db.flush_wal(True)
            flush_drive(self._mark)
            os.pwrite(self._mark, 2 * self._db.latest_sequence_number().to_bytes(8), 0)

    def compact(self) -> None:
        """Rewrite every file, so that none holds a value that was replaced or deleted."""
        options = rocksdict.CompactOptions()
        options.set_bottommost_level_compaction(rocksdict.BottommostLevelCompaction.force_optimized())
        with self._explaining():
            self._db.flush()
            self._db.compact_range(None, None, options)

    def checkpoint(self, folder: Path) -> None:
        """Make a new folder hold the store as it is now. Raises `Refused`, as the store itself is unharmed."""
        try:
            with self._explaining():
                rocksdict.Checkpoint(self._db).create_checkpoint(str(folder))
        except CannotRun as error:
            raise Refused(f"no backup was made: {error}", 507) from None

    def close(self) -> None:
        with self._explaining():
            if self._mark is not None:
                os.close(self._mark)
            self._db.close()

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # rocksdict raises nothing narrower.
            if any(cause in str(error) for cause in _FULL):
                raise CannotRun(
                    f"the disk under {self._folder} is full; free some space and start again"
                ) from None
            if cause := next((cause for cause in _NOT_DAMAGE if cause in str(error)), None):
                raise CannotRun(
                    f"cannot write to the store in {self._folder}: {cause}; "
                    "check the folder's owner and this process's limits, and start again"
                ) from None
            raise CannotRun(
                f"the store in {self._folder} is damaged or unreadable ({error}); restore a backup, "
                "or move the data folder away to start afresh"
            ) from None


def check_copy(folder: Path) -> None:
    """Read a checkpoint through, so that a store that has rotted fails now and not on the day of the restore."""
    try:
        with contextlib.closing(_open_read_only(folder)) as db:
            cursor = db.iter()
            cursor.seek_to_first()
            while cursor.valid():
                cursor.next()
            cursor.status()
    except Exception as error:
        raise Refused(
            f"no backup was made, as the store's files are damaged or unreadable ({error}); "
            "run `ripplerank export` before this service stops, which needs none of them",
            500,
        ) from None


def _open_read_only(folder: Path) -> rocksdict.Rdict:
    return rocksdict.Rdict(str(folder), _options(False), access_type=rocksdict.AccessType.read_only(False))


def _mirror(folder: Path, mirror: Path) -> Path:
    """Links to the store's files. Even a read-only open writes rocksdict's own file into the folder."""
    for path in folder.absolute().iterdir():
        if path.name != _LIBRARY_CONFIG:
            (mirror / path.name).symlink_to(path)
    return mirror


def _read_mark(folder: Path) -> int:
    """The number stands twice, so that damage to the mark alone cannot condemn a sound store."""
    mark = (folder / _MARK).read_bytes() if (folder / _MARK).exists() else b""
    return int.from_bytes(mark[:8]) if mark[:8] == mark[8:] else 0
