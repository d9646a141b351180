"""Holds an HTTP response, and decompresses its body either whole and within a limit or not at all."""

import mmap
from http.client import responses as status_phrases

import cramjam
import msgspec
from multidict import MultiMapping

MAX_PAGE_BYTES = 16 * 1024 * 1024
PDF_TYPE = "application/pdf"
CUT_OFF = "the body was cut off"

_HTML_TYPES = frozenset({"text/html", "application/xhtml+xml", ""})
_MAX_CODINGS = 4
_DECOMPRESSORS = {
    "gzip": cramjam.gzip.decompress_into,
    "x-gzip": cramjam.gzip.decompress_into,
    "deflate": cramjam.zlib.decompress_into,
    "br": cramjam.brotli.decompress_into,
    "zstd": cramjam.zstd.decompress_into,
}


class BadResponse(Exception):
    """No response says what the page is now, so the page must stay as it was. The message is the cause."""


class Response(msgspec.Struct):
    url: str
    status: int
    headers: MultiMapping[str]
    body: bytes = b""
    """It is as it was sent, so it may be compressed. It is read only where it is needed."""

    def is_ok(self) -> bool:
        return self.status in (200, 203)

    def is_redirect(self) -> bool:
        return self.status in (301, 302, 303, 307, 308)

    def has_links(self) -> bool:
        """Return whether `read_response` needs the body."""
        return self.is_ok() and self.media_type() in _HTML_TYPES

    def media_type(self) -> str:
        return self.headers.get("Content-Type", "").partition(";")[0].strip().lower()

    def status_error(self) -> BadResponse:
        return BadResponse(f"HTTP {self.status} {status_phrases.get(self.status, '')}".strip())

    def decoded_body(self, max_bytes: int) -> bytes:
        """Return the body with its content encodings undone. Raises `BadResponse`."""
        listed = map(str.strip, self.headers.get("Content-Encoding", "").lower().split(","))
        codings = [name for name in listed if name in _DECOMPRESSORS]
        if len(codings) > _MAX_CODINGS:
            raise BadResponse(f"the body was compressed more than {_MAX_CODINGS} times")
        body = self.body
        for coding in reversed(codings):
            body = decompress(body, coding, max_bytes)
        return body


def decompress(data: bytes, coding: str, max_bytes: int) -> bytes:
    """Undo one content encoding. Raises `BadResponse` for data that is cut off or too large.

    HTTP clients return the first part of a cut-off gzip stream without an error, and that would remove links.
    """
    # Only the part of an anonymous map that is written takes memory.
    with mmap.mmap(-1, max_bytes) as buffer:
        try:
            return buffer[: _DECOMPRESSORS[coding](data, buffer)]
        except cramjam.DecompressionError as error:
            if "whole buffer" in str(error):
                raise too_large(max_bytes) from None
            raise BadResponse("the compressed body was damaged or cut off") from None


def too_large(max_bytes: int) -> BadResponse:
    return BadResponse(f"the body is larger than {max_bytes / 2**20:g} MiB")
