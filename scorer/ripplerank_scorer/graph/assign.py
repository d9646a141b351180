"""Setting the attributes of pages and sites."""

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any, Literal

import numpy as np

from ripplerank_ingest import events as ev

from ..native.jit import kernel
from ..native.records import Array
from .attributes import DECLARED
from .graph import Graph
from .layout import UNSAVED, StateArray
from .nodes import page_changed, site_changed


def assign(graph: Graph, kind: Literal["pages", "sites"], ids: Array, values: Mapping[str, Any]) -> None:
    """Give each node its value of some attributes. Of two values for one node, the later stays."""
    nodes, changed, is_set = graph[kind].all, np.zeros(len(ids), bool), np.zeros(len(ids), bool)
    for name, new in values.items():
        old = nodes[name][ids]
        nodes[name][ids] = new
        changed |= nodes[name][ids] != old
        is_set |= old != 0
    # A name that was interned for an event which sets nothing must be listed too, or it would never be freed.
    _report_changes(graph.state, ids[changed | ~is_set], kind == "pages")


def assign_from_events(graph: Graph, event_type: type, ids: Array, events: Sequence[ev.Event]) -> None:
    """`ids` are the events' pages or sites."""
    values = {mark.name: list(map(attrgetter(field), events)) for field, mark in DECLARED[event_type].items()}
    assign(graph, "pages" if issubclass(event_type, ev.PageEvent) else "sites", ids, values)


@kernel
def _report_changes(state: StateArray, ids: Array, are_pages: bool) -> None:
    for id in ids:
        if are_pages:
            page_changed(state[0], id)
        else:
            site_changed(state[0], id, UNSAVED)
