"""Room for the readers' compiled loops to work in, so that they write nothing to the graph."""

from ...native.arena import ToggleSet, peek_members
from ...native.jit import rows, spliced
from ...native.records import ArrayOf, Column, Int32, Record, UInt8
from ..layout import GraphState


class Scratch(Record):
    marks: Column[UInt8]  # See `ToggleSet`.
    members: Column[Int32]
    page_marks: Column[Int32]  # One for each page id. They are 0 between calls.


@spliced
def read_set(g: GraphState, scratch: Scratch, toggles: ToggleSet) -> ArrayOf[int]:
    """The members of a set of pages, sources or domains. They hold until the next call."""
    return peek_members(g.sets, rows(scratch.marks), toggles, rows(scratch.members))
