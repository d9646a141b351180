"""Answering queries, between batches."""

import importlib
import logging
import pkgutil
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import msgspec

from ripplerank_ingest.identity import BadUrl

from .. import queries, reports
from ..channel.protocol import Answer, Ask, Drop, More, Refusal, ToServer
from ..errors import CannotRun, Refused, log_fault
from ..index import Index
from ..queries.registry import QUERIES, Later
from ..reports.parts.paging import HeldRows
from . import metrics

log = logging.getLogger(__name__)

_MAX_STREAMS = 16
_MAX_HELD_ROWS = 1_000_000
# Each holds its own copy of what it works on, which for `verify` is every link.
_MAX_BACKGROUND_PER_QUERY = 2

for _module in pkgutil.iter_modules(queries.__path__):
    importlib.import_module(f"{queries.__name__}.{_module.name}")
_REPORTS = {name: reports.load(name) for name in reports.NAMES}


def run_query(index: Index, name: str, params: dict[str, Any]) -> Any:
    """Run a report or another query by its name. `ripplerank_scorer.queries.registry` says what it may return."""
    if name in _REPORTS:
        return _REPORTS[name].run(index, params)
    function, kind = QUERIES[name]
    return function(index, msgspec.convert(params, kind, strict=False))


class _Stream(NamedTuple):
    query: str
    pool: str
    parts: Iterator[bytes]


class QueryRunner:
    def __init__(self, index: Index, send: Callable[[ToServer], None]) -> None:
        self._index = index
        self._send = send
        self._streams: dict[int, _Stream] = {}
        self._background = ThreadPoolExecutor(1)
        self._later: dict[str, list[Future[None]]] = {}

    def handle(self, request: Ask | More | Drop) -> None:
        if isinstance(request, Ask):
            self._answer(request.id, lambda: self._begin(request))
        elif isinstance(request, More):
            self._answer(request.id, lambda: self._continue(request.id))
        else:
            self._streams.pop(request.id, None)

    def _begin(self, ask: Ask) -> Answer | None:
        later = self._later[ask.query] = [work for work in self._later.get(ask.query, ()) if not work.done()]
        if len(later) >= _MAX_BACKGROUND_PER_QUERY:
            raise Refused(f"{len(later)} such requests are running already; try again when one is done", 429)
        with metrics.QUERY_SECONDS.labels(ask.query).time():
            result = run_query(self._index, ask.query, ask.params)
        if isinstance(result, Later):
            later.append(self._background.submit(self._answer, ask.id, lambda: _finish(ask.id, result)))
            return None
        if not isinstance(result, Iterator):
            return _json(ask.id, result)
        self._streams[ask.id] = self._admit(_Stream(ask.query, _pool_of(ask), result))
        return self._continue(ask.id)

    def _admit(self, new: _Stream) -> _Stream:
        """A sorted export of any size may run alone, and small ones beside it."""
        streams = [new, *(stream for stream in self._streams.values() if stream.pool == new.pool)]
        held = [stream.parts.rows for stream in streams if isinstance(stream.parts, HeldRows)]
        if len(streams) > _MAX_STREAMS or sum(held) - max(held, default=0) > _MAX_HELD_ROWS:
            raise Refused("too many exports are running already; try again when one is done", 429)
        return new

    def _continue(self, id: int) -> Answer:
        stream = self._streams.pop(id)
        with metrics.QUERY_SECONDS.labels(stream.query).time():
            part = next(stream.parts, None)
        if part is not None:
            self._streams[id] = stream
        return Answer(id, part or b"", more=part is not None)

    def _answer(self, id: int, work: Callable[[], Answer | None]) -> None:
        try:
            if answer := work():
                self._send(answer)
        except Refused as error:
            self._send(Refusal(id, error.status, str(error)))
        except (BadUrl, msgspec.ValidationError) as error:
            self._send(Refusal(id, 400, str(error)))
        except CannotRun, MemoryError:
            raise
        except Exception as error:
            log_fault(log, error)
            self._send(Refusal(id, 500, "the query failed through a fault in Ripplerank; see its log"))


def _pool_of(ask: Ask) -> str:
    """What crawls and imports ask has places of its own, so that long exports cannot shut them out."""
    is_for_ingest = ask.query in ("pages", "site_pages") or (ask.query == "export" and "site" in ask.params)
    return ask.query if is_for_ingest else "exports"


def _finish(id: int, later: Later) -> Answer:
    """The index is not touched, so whatever goes wrong fails this request alone."""
    try:
        return _json(id, later.work())
    except MemoryError:
        raise Refused("there is not enough memory for this request; give the service more", 503) from None


def _json(id: int, value: Any) -> Answer:
    return Answer(id, msgspec.json.encode(value))
