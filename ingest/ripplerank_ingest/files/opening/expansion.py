"""Refuses compression bombs."""

from ..report import BadFile

# Real exports shrink to a fiftieth at best. The allowance lets a small, repetitive file through.
MAX_EXPANSION = 200
EXPANSION_ALLOWANCE_BYTES = 64 << 20


def check_expansion(unpacked_bytes: int, packed_bytes: int) -> None:
    if unpacked_bytes > MAX_EXPANSION * packed_bytes + EXPANSION_ALLOWANCE_BYTES:
        raise BadFile(
            f"it unpacks to over {MAX_EXPANSION} times its size; if that is right, import it as plain text"
        )
