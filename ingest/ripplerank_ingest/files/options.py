"""What the user can settle about an import."""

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
    """By role, a column's name, or its number from 1."""
    target: str | None = None
    """The page that every row links to, in a table without a target column."""
    top: int = DEFAULT_TOP
    """The last rank to take from a ranking."""
    dates: DateOrder | None = None
    encoding: str | None = None
    sheet: str | None = None
