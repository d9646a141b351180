"""The store's key layout. Numbers are big-endian, so that keys sort by them."""

SUFFIX_LIST = b"s"
HEAD = b"c"
BLOCKS = b"b"
JOURNAL = b"j"


def block(number: int) -> bytes:
    return BLOCKS + number.to_bytes(4)


def journal(commit: int) -> bytes:
    return JOURNAL + commit.to_bytes(8)
