"""Links won and lost lately, beside the rating's move."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from ..graph.layout import ABSENT, FOLLOWED, UNFOLLOWED
from ..index import Index
from ..native.jit import Array
from ..store.history import KEPT_DAYS
from ..view.layout import PREFIXES
from . import cells, inbound
from .overview import history
from .params import report
from .scope import PageOrSite, Scope
from .table import Answer, Columns, Table, answer

_WORDS = {ABSENT: "lost", UNFOLLOWED: "unfollowed", FOLLOWED: "followed"}


class Changes(PageOrSite, kw_only=True):
    days: Annotated[int, msgspec.Meta(ge=1, le=KEPT_DAYS)] = 30
    kind: inbound.Kind | None = None
    change: Literal["won", "lost"] | None = None


@report
def changes(index: Index, params: Changes) -> Answer:
    """The rows of the log come first, and those of the new links after them."""
    graph, scope = index.graph, Scope.of(index, url=params.url, site=params.site)
    kind, since = params.kind or ("external" if scope.is_site else "all"), index.today - params.days + 1
    links = inbound.links_into(graph, scope.pages, kind)
    days = inbound.details(graph, links)["day"]
    new = np.flatnonzero(days >= since)
    numbers, log = _logged(scope, kind, since)
    lost = log["state"] != FOLLOWED
    counts = {"won": len(new) + int((~lost).sum()), "lost": int(lost.sum())}
    if params.change:
        wanted = lost == (params.change == "lost")
        numbers, log, new = numbers[wanted], log.compress(wanted), new if params.change == "won" else new[:0]
    links, days = links.take(new), days[new]

    def render(places: Array) -> Columns:
        logged = places < len(log)
        won = inbound.link_columns(graph, links.take(places[~logged] - len(log)))
        won |= {"day": won["first_seen"], "change": ["won"] * len(won["source"])}
        columns = _log_columns(index, numbers[places[logged]], log.take(places[logged]))
        order = np.argsort(~logged, kind="stable").argsort().tolist()
        return {name: list(map((values + won[name]).__getitem__, order)) for name, values in columns.items()}

    def guard() -> Callable[[Array], Array]:
        links_hold = inbound.link_guard(graph, links)()

        def holds(places: Array) -> Array:
            logged, result = places < len(log), np.empty(len(places), bool)
            result[logged] = index.losses.remembers(numbers[places[logged]])
            result[~logged] = links_hold(places[~logged] - len(log))
            return result

        return holds

    def passes() -> Array:
        return np.append(log["passes"], links["passes"])

    keys = {
        # Within a day, the weightiest come first.
        "day": lambda: np.append(log["day"], days) - 1 / (2 + abs(passes())),
        "passes": passes,
        "ur": lambda: np.append(log["ur"], cells.field(graph, "rating", links["source"])),
        "dr": lambda: np.append(log["dr"], graph.domains["rating"][links["domain"]]),
    }
    summary = scope.summary | counts | _move(scope, since)
    return answer(Table(len(log) + len(links), keys, render, guard, summary), params)


def _logged(scope: Scope, kind: inbound.Kind, since: int) -> tuple[Array, Array]:
    losses, page = scope.index.losses, scope.typed
    numbers, log = losses.into("site", page.domain) if scope.is_site else losses.into("page", page.key)
    wanted = (log["day"] >= since) & ((log["internal"] == (kind == "internal")) | (kind == "all"))
    return numbers[wanted], log.compress(wanted)


def _log_columns(index: Index, numbers: Array, log: Array) -> Columns:
    texts = index.losses.texts(numbers.tolist())

    def urls(end: str, item: int) -> list[str]:
        spellings = log[f"{end}_spelling"].tolist()
        return [f"{PREFIXES[at]}{row[item]}" for at, row in zip(spellings, texts, strict=True)]

    return {
        "day": cells.days(log["day"]),
        "change": [_WORDS[state] for state in log["state"].tolist()],
        "source": urls("source", 0),
        "ur": cells.ratings(log["ur"]),
        "dr": cells.ratings(log["dr"]),
        "target": urls("target", 1),
        "anchor": [row[3] or None for row in texts],
        "rel": [row[2] or None for row in texts],
        "internal": log["internal"].tolist(),
        "passes": (log["passes"] + 0.0).tolist(),  # Adding 0 turns -0.0 into 0.0.
    }


def _move(scope: Scope, since: int) -> dict[str, Any]:
    index, points = scope.index, history(scope, since - 1)
    existed = index.history.first_day < since
    return {
        "since": cells.days([since])[0],
        "lost_since": cells.days([max(since, index.losses.whole_since)])[0],
        "before": {"ur": points[0].ur * existed, "dr": points[0].dr * existed},
        "now": {"ur": points[-1].ur, "dr": points[-1].dr},
        "history": points,
    }
