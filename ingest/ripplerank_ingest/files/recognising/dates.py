"""Reads a column of dates, in which 03/04/2026 means what the column's other dates show it to mean."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from ..options import DateOrder
from ..report import BadFile, quote
from .cells import is_filled

TIME_OF_DAY = r"(?i)[T ,]+\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([AP]M|Z|UTC)?$"
"""Only the day is kept of "first seen". A time with an offset stays, since it may be another day in UTC."""

_EITHER_ORDER = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d\d|\d{4})")
_SERIAL = re.compile(r"(\d{5})([.,]\d+)?")
_SERIAL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_LAYOUTS = ("%Y/%m/%d", "%d.%m.%Y", "%d.%m.%y", "%d %b %Y", "%d %B %Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y")
_ORDERED_LAYOUTS = {"day-first": ("%d/%m/%Y", "%d/%m/%y"), "month-first": ("%m/%d/%Y", "%m/%d/%y")}


class Dates:
    """Call `observe` on every date, then `choose_order`, and only then `read`."""

    def __init__(self, order: DateOrder | None) -> None:
        self._order = order
        self._shown: set[DateOrder] = set()
        self.ambiguous: str | None = None
        """This is the first date that reads differently in the two orders."""
        self.observe = lru_cache(maxsize=1 << 15)(self._observe)
        self.read = lru_cache(maxsize=1 << 15)(self._read)

    def choose_order(self, ambiguous_row: int) -> None:
        if not self._order and len(self._shown) == 1:
            (self._order,) = self._shown
        if not self._order and self.ambiguous:
            raise BadFile(
                f"the date {quote(self.ambiguous)} on row {ambiguous_row:,} can be read in two ways; "
                "pass --dates day-first or --dates month-first"
            )

    def _observe(self, text: str) -> None:
        if not is_filled(text):
            return
        orders: tuple[DateOrder, ...] = (self._order,) if self._order else ("day-first", "month-first")
        readings = {order: date for order in orders if (date := _parse(text, order))}
        if not readings:
            raise ValueError(f"{quote(text)} is not a date like 2026-01-31")
        if len(readings) == 1:
            self._shown.update(readings)
        elif len(set(readings.values())) > 1:
            self.ambiguous = self.ambiguous or text

    def _read(self, text: str) -> datetime | None:
        if self._order:
            return _parse(text, self._order)
        return _parse(text, "day-first") or _parse(text, "month-first")


def _parse(text: str, order: DateOrder) -> datetime | None:
    if serial := _SERIAL.fullmatch(text):
        return _SERIAL_EPOCH + timedelta(days=int(serial[1]))
    with suppress(ValueError):
        date = datetime.fromisoformat(text)
        return date if date.tzinfo else date.replace(tzinfo=UTC)
    parts = _EITHER_ORDER.fullmatch(text)
    for layout in _ORDERED_LAYOUTS[order] if parts else _LAYOUTS:
        with suppress(ValueError):
            return datetime.strptime("/".join(parts.groups()) if parts else text, layout).replace(tzinfo=UTC)
    return None
