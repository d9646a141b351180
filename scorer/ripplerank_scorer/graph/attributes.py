"""What events say about a page, a site or a link.

An attribute is declared in `ripplerank_ingest.events`, by marking a field of an event. The records here take their
fields from those marks, and the graph, the view, the store, the undo of a what-if and the export all work on
whole records.
"""

from typing import Any, Literal, get_args, get_type_hints

from ripplerank_ingest import events as ev

from ..native.jit import field_copier, field_tester
from ..native.records import Int8, Record, field_names

UNKNOWN, MENTIONED, CRAWLED, REDIRECT, GONE = range(5)
"""A page's status. A mentioned page is known only as an end of some link."""
STATUS_WORDS: tuple[Literal["live", "redirect", "gone"], ...] = ("live", "live", "live", "redirect", "gone")

ABSENT, UNFOLLOWED, FOLLOWED = range(3)
"""A link's state."""

PREFIXES = {len(prefix): prefix for prefix in ("http://", "https://", "http://www.", "https://www.")}
"""What stands before a page's key in its address, by its length."""

DECLARED: dict[Any, dict[str, ev.Attribute]] = {
    event: {
        field: mark
        for field, hint in get_type_hints(event, include_extras=True).items()
        for mark in get_args(hint)
        if isinstance(mark, ev.Attribute)
    }
    for event in get_args(ev.Event)
    if issubclass(event, ev.PageEvent | ev.SiteEvent)
}
"""For each event that sets attributes, the attribute behind each of its fields."""


def _declared_by(base: type) -> dict[str, str]:
    return dict(mark for event in DECLARED if issubclass(event, base) for mark in DECLARED[event].values())


DECLARED_FOR_PAGES, DECLARED_FOR_SITES = _declared_by(ev.PageEvent), _declared_by(ev.SiteEvent)


class PageAttributes(Record, more=DECLARED_FOR_PAGES):
    status: Int8
    prefix: Int8  # A key of `PREFIXES`.


class SiteAttributes(Record, more=DECLARED_FOR_SITES):
    pass


copy_page_attributes = field_copier(field_names(PageAttributes))
copy_site_attributes = field_copier(field_names(SiteAttributes))
page_has_attributes = field_tester(list(DECLARED_FOR_PAGES))
site_has_attributes = field_tester(list(DECLARED_FOR_SITES))


def as_given(stored: float) -> float:
    """A number as its event gave it, without the noise of its 32-bit form."""
    return round(stored, 4)
