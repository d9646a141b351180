"""Lists of strings on their way between Python and compiled code.

They travel as a MessagePack array, which msgspec writes and reads far faster than a Python loop could.
"""

from collections.abc import Sequence

import msgspec
import numpy as np

from .jit import address_of, byte_at, copy_bytes, inline, kernel, word_at
from .records import Array
from .slots import scramble

pack = msgspec.msgpack.Encoder().encode
unpack = msgspec.msgpack.Decoder().decode
HEADER_BYTES = 5
"""The most that an array, or an item, takes beyond its content."""


@inline
def first_item(packed: bytes) -> int:
    """The address of an array's first item."""
    at = address_of(packed)
    kind = byte_at(at)
    return int(at + (5 if kind == 0xDD else 3 if kind == 0xDC else 1))


@inline
def item_at(at: int) -> tuple[int, int, int]:
    """The address and length of the content of a string, binary or nil, and the address of the next item."""
    kind = byte_at(at)
    if kind <= 0xC0:
        return at + 1, kind & 31, at + 1 + (kind & 31)
    width = 1 << (kind - 0xD9 if kind >= 0xD9 else kind - 0xC4)
    length = 0
    for place in range(width):
        length = length << 8 | byte_at(at + 1 + place)
    return at + 1 + width, length, at + 1 + width + length


@inline
def put_header(out: Array, at: int, kind: int, count: int) -> int:
    """Write the 32-bit header of an array (0xDD), a string (0xDB) or a binary (0xC6)."""
    out[at] = kind
    for place in range(4):
        out[at + 1 + place] = count >> (24 - 8 * place)
    return at + HEADER_BYTES


@inline
def put_bytes(out: Array, at: int, address: int, length: int) -> int:
    copy_bytes(address_of(out) + at, address, length)
    return at + length


@inline
def _tail(address: int, length: int) -> int:
    """The last bytes of a text, up to eight, without reading outside it."""
    if length >= 8:
        return int(word_at(address + length - 8))
    word = 0
    for at in range(length):
        word = word << 8 | byte_at(address + at)
    return word


@inline
def hash_text(address: int, length: int, seed: int) -> int:
    """The history is stored under these hashes, so this function is part of the store's format."""
    hashed = scramble(seed + length)
    for at in range(0, length - 8, 8):
        hashed = scramble(hashed + word_at(address + at))
    return scramble(hashed + _tail(address, length))


@inline
def same_text(one: int, other: int, length: int) -> bool:
    for at in range(0, length - 8, 8):
        if word_at(one + at) != word_at(other + at):
            return False
    return _tail(one, length) == _tail(other, length)


def hashes_of(texts: Sequence[str], seed: int) -> Array:
    hashes = np.empty(len(texts), np.int64)
    _hash_texts(pack(texts), seed, hashes)
    return hashes


@kernel
def _hash_texts(texts: bytes, seed: int, hashes: Array) -> None:
    at = first_item(texts)
    for place in range(len(hashes)):
        address, length, at = item_at(at)
        hashes[place] = hash_text(address, length, seed)
