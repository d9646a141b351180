"""The compiled half of a lookup."""

from ..graph.scale import REACH_EXPONENT, rounded_tenths
from ..native import names
from ..native.columns import header, struct
from ..native.jit import Array, Record, fence, inline, kernel, rows
from ..native.texts import first_item, item_at, put_bytes
from .layout import REDIRECT, UNKNOWN, VIEW_FIELDS

READER = header(**VIEW_FIELDS, layout="i8")
ANSWER = struct(
    ur="i4",
    dr="i4",
    baseline="f4",
    backlinks="i4",
    internal_links="i4",
    ref_domains="i4",
    site_ref_domains="i4",
    status="i4",
    target_spelling="i4",
    target_length="i4",
    target="i4",
)
"""Each redirect's target key follows the one before it in a separate buffer."""
MAP_AGAIN, NEED_ROOM = -1, -2


@kernel
def look_up(state: Array, pages: bytes, answers: Array, targets: Array) -> int:
    """Answer for a packed list of keys, each followed by its domain. Returns 0, or what the caller must do."""
    view = state[0]
    clock = rows(view.clock)[0]
    at = first_item(pages)
    written = 0
    for answer in answers:
        key, key_length = item_at(at)
        domain, domain_length = item_at(key + key_length)
        at = domain + domain_length
        version = -1
        while version != clock.version:
            version = clock.version
            fence()
            _read_site(view, domain, domain_length, version & 1, answer)
            target = _read_page(view, key, key_length, version & 1, answer)
            if answer.status == UNKNOWN and key_length == domain_length + 1:
                answer.ur = rounded_tenths(REACH_EXPONENT * answer.baseline)
            fits = _read_target(view, target, version & 1, answer, targets[written:])
            fence()
            if clock.layout != view.layout:
                return MAP_AGAIN
            if not fits and version == clock.version:
                return NEED_ROOM
        written += answer.target_length
    return 0


@inline
def _row(table: Record, shown: Record, address: int, length: int, copy: int) -> int:
    """The row that shows a name, or a negative number. A stale mapping may lack the rows of new names."""
    row = 2 * names.find(table, address, length, names.tag_of(table, address, length)) + copy
    return row if row < shown.size else -1


@inline
def _read_site(view: Record, address: int, length: int, copy: int, answer: Record) -> None:
    answer.dr, answer.baseline, answer.site_ref_domains = 0, 0.0, 0
    row = _row(view.site_names, view.shown_sites, address, length, copy)
    if row >= 0:
        site = rows(view.shown_sites)[row]
        answer.dr, answer.baseline, answer.site_ref_domains = site.rating, site.baseline, site.ref_domains


@inline
def _read_page(view: Record, address: int, length: int, copy: int, answer: Record) -> int:
    """Returns the page that this one redirects to, or -1."""
    answer.status = answer.ur = answer.backlinks = answer.internal_links = answer.ref_domains = UNKNOWN
    row = _row(view.page_names, view.shown_pages, address, length, copy)
    if row < 0 or rows(view.shown_pages)[row].status == UNKNOWN:
        return -1
    page = rows(view.shown_pages)[row]
    answer.status, answer.ur, answer.ref_domains = page.status, page.rating, page.ref_domains
    answer.backlinks, answer.internal_links = page.backlinks, page.internal_links
    return int(page.redirects_to) if page.status == REDIRECT else -1


@inline
def _read_target(view: Record, id: int, copy: int, answer: Record, out: Array) -> bool:
    answer.target, answer.target_spelling, answer.target_length = id, 0, 0
    if id < 0 or id >= view.page_names.entries.size or 2 * id + copy >= view.shown_pages.size:
        return True
    address, length = names.text_of(view.page_names, id)
    if length > len(out):
        return False
    if names.is_mapped(view.page_names, address, length):
        put_bytes(out, 0, address, length)
        answer.target_spelling, answer.target_length = rows(view.shown_pages)[2 * id + copy].spelling, length
    return True
