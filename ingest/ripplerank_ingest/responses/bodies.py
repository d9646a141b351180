"""Decompresses the body of an HTTP response, either whole and within a limit or not at all."""

import mmap

import cramjam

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


def decode(body: bytes, content_encoding: str, max_bytes: int) -> bytes:
    """Undo the encodings that a Content-Encoding header lists. Raises `BadResponse`."""
    codings = [
        name for part in content_encoding.lower().split(",") if (name := part.strip()) in _DECOMPRESSORS
    ]
    if len(codings) > _MAX_CODINGS:
        raise BadResponse(f"the body was compressed more than {_MAX_CODINGS} times")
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
