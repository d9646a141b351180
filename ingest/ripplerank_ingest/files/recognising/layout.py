"""Finds a table's format, and where its columns and its first row are, from its opening rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..options import Options
from ..report import BadFile, quote
from . import cells
from .formats import FORMATS, LINK_TABLE, RANKED_DOMAINS, Format, TableKind

HEAD_ROWS = 50
Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Layout:
    format: Format
    columns: Mapping[str, int]
    """This maps a role to its column's position from 0."""
    header: Sequence[str]
    """It is as long as a row, and blank if the table has no header."""
    rows_before: int
    """This counts the header and the rows above it."""

    @property
    def kind(self) -> TableKind:
        """Links that all take their target from `--target` are that page's backlinks, in any format."""
        if self.format.kind is TableKind.CRAWL and "target" not in self.columns:
            return TableKind.BACKLINKS
        return self.format.kind

    def column_name(self, role: str) -> str:
        position = self.columns[role]
        return self.header[position].strip() or f"column {position + 1}"


def find_layout(heads: Mapping[str, Rows], options: Options) -> tuple[str, Layout]:
    """Return the first of `heads` that is a table. They are the opening rows for each separator or sheet.

    Raises `BadFile` if none is.
    """
    for search in (_with_header, _by_numbers if options.columns else _without_header):
        for reading, rows in heads.items():
            for layout in search([[cell.strip() for cell in row] for row in rows], options):
                if layout.format.has_links and "target" not in layout.columns and not options.target:
                    raise BadFile(
                        f"it lists linking pages ({layout.format.name}) but has no target column; "
                        "name the page that they link to with --target URL"
                    )
                return reading, layout
    raise BadFile(_explain(heads, options))


def _with_header(rows: Rows, options: Options) -> Iterator[Layout]:
    for number, row in enumerate(rows, 1):
        # The row is read in reverse, so that the first of two equal names wins.
        names = {cells.keyword(cell): position for position, cell in reversed(list(enumerate(row))) if cell}
        chosen = _chosen(names, len(row), options)
        for format in FORMATS if chosen is not None else ():
            named = {
                role: names[name]
                for role, aliases in format.columns.items()
                for name in map(cells.keyword, reversed(aliases))
                if name in names
            }
            columns = named | (chosen or {})
            marked = not format.mark or cells.keyword(format.mark) in names
            by_name = named or not all(map(str.isdecimal, options.columns.values()))
            if marked and by_name and _fits(format, columns, options) and not _is_data(row, columns):
                yield Layout(format, columns, row, number)


def _by_numbers(rows: Rows, options: Options) -> Iterator[Layout]:
    """Yield layouts that start on a row with an address in the column that the user numbered."""
    for start, row in enumerate(rows):
        columns = _chosen({}, len(row), options) or {}
        for format in FORMATS:
            if not format.mark and _fits(format, columns, options) and _is_data(row, columns):
                yield Layout(format, columns, [""] * max(map(len, rows[start:])), start)


def _without_header(rows: Rows, options: Options) -> Iterator[Layout]:
    """Yield layouts that start on the first row with an address. The first full row shows the columns."""
    addressed = [i for i, row in enumerate(rows) if len(row) > 1 and any(map(cells.is_address, row))]
    row = next((rows[i] for i in addressed if sum(map(bool, rows[i])) > 1), ())
    filled = [position for position, cell in enumerate(row) if cell]
    # Names that we do not know may mean anything: "id, website" need not be a ranking, nor "old, new" a link.
    if len(filled) != 2 or ((start := addressed[0]) and sum(map(bool, rows[start - 1])) > 1):
        return
    first, second = filled
    if cells.is_address(row[first]) and cells.is_address(row[second]):
        yield Layout(LINK_TABLE, {"source": first, "target": second}, [""] * len(row), start)
    rank, domain = (second, first) if cells.is_address(row[first]) else (first, second)
    if _are_ranks([later[rank] for later in rows[start:] if len(later) > rank]):
        yield Layout(RANKED_DOMAINS, {"rank": rank, "domain": domain}, [""] * len(row), start)


def _chosen(names: Mapping[str, int], width: int, options: Options) -> dict[str, int] | None:
    """Return where the columns that the user named are, or None if the row lacks one of them."""
    chosen = {
        role: int(name) - 1 if name.isdecimal() else names.get(cells.keyword(name), -1)
        for role, name in options.columns.items()
    }
    return chosen if all(0 <= position < width for position in chosen.values()) else None


def _fits(format: Format, columns: Mapping[str, int], options: Options) -> bool:
    given = {*columns, "target"} if options.target else set(columns)
    return given.issuperset(format.required) and columns.keys() <= format.columns.keys()


def _is_data(row: Sequence[str], columns: Mapping[str, int]) -> bool:
    roles = ("source", "domain", "reversed-domain")
    return any(cells.is_address(row[columns[role]]) for role in roles if role in columns)


def _are_ranks(column: Sequence[str]) -> bool:
    """Return whether the numbers rise, and start at 1 or pass 100. Other numbers may be ratings."""
    ranks = []
    for cell in column:
        try:
            ranks.append(cells.whole_number(cell))
        except ValueError:
            continue
    return bool(ranks) and (ranks[0] == 1 or ranks[-1] > 100) and all(a < b for a, b in pairwise(ranks))


def _explain(heads: Mapping[str, Rows], options: Options) -> str:
    rows = [[cell for cell in row if cell.strip()] for rows in heads.values() for row in rows]
    widest = max(rows, key=len, default=[])
    if not widest:
        return "it is empty; export it again"
    shown = ", ".join(map(quote, widest[:8])) + (", …" if len(widest) > 8 else "")
    if options.columns:
        return (
            f"the --column options do not fit its columns ({shown}); "
            "a table needs source and target, or domain with rank or rating"
        )
    return (
        f"it is no known table of links or domains (its columns are {shown}); "
        "if it is one, name or number them, as in --column source=Page --column target=2"
    )
