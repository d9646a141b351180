"""Opens a path, standard input or a web address, and takes off its gzip or zip wrapping."""

import gzip
import io
import os
import sys
import tempfile
import urllib.request
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPException
from typing import BinaryIO, cast

import ada_url

from ..report import BadFile, Damaged
from .expansion import check_expansion
from .zip_file import ZipArchive, copy_zip, list_contents, read_member

Progress = Callable[[str, int, int | None], None]
"""It is called with the name of a stage, how much of that is done, and the total if it is known."""

STANDARD_INPUT = "-"
HEAD_BYTES = 8
TIMEOUT_SECONDS = 60
_READ_ERRORS = (OSError, EOFError, zlib.error, HTTPException)


class ByteStream:
    """A stream whose first bytes, `head`, can be looked at before reading. A failed read raises `Damaged`.

    `watch` is called after each read, and may stop the reading by raising.
    """

    def __init__(
        self, read: Callable[[int], bytes], watch: Callable[[ByteStream], None] = lambda stream: None
    ) -> None:
        self._read = read
        self._watch = watch
        self.count = 0
        self.ended = False
        """A read has met the end of the data, which may be an early end."""
        self.head = b""
        while len(self.head) < HEAD_BYTES and (more := self._fetch(HEAD_BYTES)):
            self.head += more
        self._unread = self.head

    def read(self, size: int) -> bytes:
        data, self._unread = self._unread[:size], self._unread[size:]
        return data or self._fetch(size)

    def _fetch(self, size: int) -> bytes:
        try:
            data = self._read(size)
        except _READ_ERRORS as error:
            self.ended = isinstance(error, EOFError)
            raise Damaged.by(error) from None
        self.count += len(data)
        self.ended = size > 0 and not data
        self._watch(self)
        return data


def gunzip(packed: ByteStream) -> ByteStream:
    """Return the stream's content if it is gzipped, or else the stream itself."""
    if not packed.head.startswith(b"\x1f\x8b"):
        return packed
    file = gzip.GzipFile(fileobj=cast(BinaryIO, packed))
    return ByteStream(file.read1, lambda unpacked: check_expansion(unpacked.count, packed.count))


def can_reopen(name: str) -> bool:
    """Return whether reading the start of the source leaves it whole, which is not so for a pipe."""
    return name != STANDARD_INPUT and (os.path.isfile(name) or not os.path.exists(name))


@contextmanager
def open_source(name: str, progress: Progress) -> Iterator[ByteStream | ZipArchive]:
    """Yield the content of a source, unpacked, or the archive if it is a workbook. Raises `BadFile`."""
    with ExitStack() as stack:
        is_address = name.lower().startswith(("http://", "https://"))
        file, size = _download(name, stack) if is_address else _open_local(name, stack)

        def watch(packed: ByteStream) -> None:
            if packed.ended and size and packed.count < size:
                raise Damaged(f"it ends after {packed.count:,} of its {size:,} bytes")
            progress("Reading", packed.count, size)

        packed = ByteStream(file.read1, watch)
        stream = gunzip(packed)
        yield _unzip(stream, packed, stack) if stream.head.startswith(b"PK\x03\x04") else stream


def _open_local(name: str, stack: ExitStack) -> tuple[io.BufferedIOBase, int | None]:
    try:
        if name == STANDARD_INPUT and sys.stdin:
            return stack.enter_context(open(sys.stdin.fileno(), "rb", closefd=False)), None
        return stack.enter_context(open(name, "rb")), os.path.getsize(name) or None
    except OSError as error:
        raise BadFile(f"{error.strerror}; name a file, an http(s) address, or - for standard input") from None


def _download(address: str, stack: ExitStack) -> tuple[io.BufferedIOBase, int | None]:
    try:
        request = urllib.request.Request(ada_url.normalize_url(address), headers={"User-Agent": "Ripplerank"})
        response = stack.enter_context(urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS))
    except (OSError, HTTPException, ValueError) as error:
        raise BadFile(f"the download failed ({error}); check the address") from None
    return response, response.length


def _unzip(stream: ByteStream, packed: ByteStream, stack: ExitStack) -> ByteStream | ZipArchive:
    # A zip file's index is at its end, so it cannot be read as it arrives.
    copy = stack.enter_context(tempfile.NamedTemporaryFile())  # noqa: SIM115
    copy_zip(stream.read, copy)
    archive = stack.enter_context(closing(ZipArchive(copy.name, packed.count)))
    names, unpacked_bytes = archive.call(list_contents, copy.name)
    check_expansion(unpacked_bytes, packed.count)
    if "[Content_Types].xml" in names:
        return archive
    if len(names) != 1:
        raise BadFile(f"it is an archive of {len(names)} files; unpack it, or save it as CSV or .xlsx")
    return ByteStream(partial(archive.call, read_member, copy.name, names[0]))
