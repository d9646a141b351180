"""Setting the attributes of pages and sites."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from ..native.jit import kernel
from ..native.records import Array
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


@kernel
def _report_changes(state: StateArray, ids: Array, are_pages: bool) -> None:
    for id in ids:
        if are_pages:
            page_changed(state[0], id)
        else:
            site_changed(state[0], id, UNSAVED)
