"""The options are what the user can choose about an import."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

DateOrder = Literal["day-first", "month-first"]
DEFAULT_TOP = 10_000_000


@dataclass(frozen=True)
class Options:
    dry_run: bool = False
    replace: bool = False
    """Remove the known links that a table lacks, within the scope of its `TableKind`."""
    accept_loss: bool = False
    """Go ahead with removals that look like a mistake."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """This maps a role to a column's name, or to its number from 1."""
    target: str | None = None
    """In a table without a target column, every row links to this page."""
    top: int = DEFAULT_TOP
    """A ranking is read up to this rank."""
    dates: DateOrder | None = None
    encoding: str | None = None
    sheet: str | None = None
