"""The store's key layout. Numbers are big-endian, so that keys sort by them."""

SUFFIX_LIST = b"s"
HEAD = b"c"
BLOCKS = b"b"
JOURNAL = b"j"
HISTORY_DAYS = b"d"
HISTORY = b"h"
LOSSES = b"l"

LATEST = 2**16 - 1


def block(number: int) -> bytes:
    return BLOCKS + number.to_bytes(4)


def journal(commit: int) -> bytes:
    return JOURNAL + commit.to_bytes(8)


def history(bucket: int, day: int) -> bytes:
    """What the ratings that moved on a day were before it. `LATEST` stands for the ratings themselves."""
    return history_bucket(bucket) + day.to_bytes(2)


def history_bucket(bucket: int) -> bytes:
    return HISTORY + bucket.to_bytes(2)


def losses(slot: int) -> bytes:
    return LOSSES + slot.to_bytes(2)
