"""Measures how deeply JSON is nested, without building its values.

A decoder's own limit on depth depends on its thread's stack, so what one process accepted could fail in the next.
"""

import re
from collections.abc import Iterator
from itertools import accumulate

from .limits import MAX_JSON_DEPTH

TOO_DEEP = f"the JSON is nested too deeply; the limit is {MAX_JSON_DEPTH:,} levels"

# A match runs to the next bracket or comma outside a string. No match can fail, so no byte is read twice.
_UP_TO_MARK = re.compile(rb'(?:[^"\[\]{},]++|"(?:[^"\\]++|\\.)*+"?)*+(.?)', re.DOTALL)
_STEPS = {b"[": 1, b"{": 1, b"]": -1, b"}": -1}


def depths(text: bytes) -> Iterator[int]:
    """Yield the depth after each bracket and comma. There are about as many as the JSON has values."""
    return accumulate(_STEPS.get(match[1], 0) for match in _UP_TO_MARK.finditer(text))


def is_too_deep(text: bytes, flat: int = 0) -> bool:
    """Check the depth. `flat` objects are known not to nest, which saves the scan for a long but shallow text."""
    # Deleting a rare byte is several times faster than counting it.
    openings = len(text) - len(text.replace(b"{", b"").replace(b"[", b""))
    if openings - flat < MAX_JSON_DEPTH:
        return False
    return any(depth > MAX_JSON_DEPTH for depth in depths(text))
