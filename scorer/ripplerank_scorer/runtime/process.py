"""The scorer's process: it takes its orders from one socket, and runs the commit loop until told to stop."""

import gc
import logging
import os
import signal
import socket
import sys
import threading
import time
from pathlib import Path
from typing import NoReturn

import msgspec
from prometheus_client import generate_latest

from ripplerank_ingest.kafka.settings import TopicUnusable

from ..channel import protocol as wire
from ..errors import CannotRun, Refused, log_fault
from ..index import Index
from . import metrics
from .commits import Committer
from .feed import Feed
from .inbox import Delivery, Inbox
from .query_runner import QueryRunner
from .warm import compile_once

log = logging.getLogger(__name__)

_TICK_S = 1.0


class _Channel(logging.Handler):
    """The socket to the server. This process exits when the server is gone, since the store is safe at any moment."""

    def __init__(self, descriptor: int) -> None:
        super().__init__()
        self._socket = socket.socket(fileno=descriptor)
        self._incoming = self._socket.makefile("rb")
        self._sending = threading.Lock()

    def receive(self) -> wire.ToScorer:
        try:
            length = int.from_bytes(self._incoming.read(wire.LENGTH_BYTES))
            return wire.decode_for_scorer(self._incoming.read(length))
        except OSError, msgspec.DecodeError:
            os._exit(1)

    def send(self, message: wire.ToServer) -> None:
        try:
            with self._sending:
                self._socket.sendall(wire.frame(message))
        except OSError:
            os._exit(1)

    def emit(self, record: logging.LogRecord) -> None:
        self.send(wire.Notice(record.name, record.levelno, record.getMessage()))


class _Scorer:
    def __init__(self, channel: _Channel) -> None:
        self._channel = channel
        self._inbox = Inbox()
        self._committer: Committer | None = None

    def run(self, start: wire.Start) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        compile_once()
        send = self._channel.send
        index = Index(
            Path(start.data),
            start.assumed_links,
            view_ready=lambda folder, suffix_list: send(wire.ViewReady(str(folder), suffix_list)),
        )
        feed = None
        if start.kafka:
            feed = Feed(start.kafka, index.head.position, self._inbox)
            feed.start()
        runner = QueryRunner(index, send)
        self._committer = committer = Committer(index, send, follows_topic=feed is not None)
        # A batch makes many objects and no cycles, so the collector would only search them over and over.
        gc.freeze()
        gc.set_threshold(200_000)
        next_tick = 0.0
        while True:
            deliveries, request = self._inbox.take(_TICK_S, paused=bool(committer.held))
            is_done = not deliveries and not request and self._inbox.stopping
            if time.monotonic() >= next_tick:
                next_tick = time.monotonic() + _TICK_S
                send(wire.Heartbeat())
                committer.tidy()
                deliveries = deliveries or committer.held
            if deliveries:
                committer.commit(deliveries, self._inbox.take_backlog)
                if feed and index.head.position:
                    feed.follower.report(index.head.position)
            if request:
                runner.handle(request)
            if is_done:
                break
        index.close()
        if feed:
            feed.close()
        if self._inbox.failure:
            raise self._inbox.failure

    def _listen(self) -> None:
        while True:
            message = self._channel.receive()
            if isinstance(message, wire.Submit):
                self._inbox.deliver(Delivery(message, message.lines, time.time()))
            elif isinstance(message, wire.Ask) and (body := self._at_once(message.query)) is not None:
                self._channel.send(wire.Answer(message.id, body))
            elif isinstance(message, wire.Ask | wire.More | wire.Drop):
                self._inbox.request(message)
            elif self._committer:
                self._inbox.stop()
            else:
                os._exit(0)  # Still loading, which can take long and has nothing to save.

    def _at_once(self, query: str) -> bytes | None:
        """Requests that are answered without waiting for a commit, so that a stuck scorer can still be watched."""
        if query == "metrics":
            return generate_latest(metrics.REGISTRY)
        if query == "rejects":
            rejects = self._committer.recent_rejects if self._committer else ()
            return msgspec.json.encode({"rejects": list(rejects)})
        return None


def main() -> NoReturn:
    # The server decides when to stop, and a service manager signals both of us.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    # The loop gives up the GIL for every kernel, and must not wait 5 ms to get it back from the Kafka thread.
    sys.setswitchinterval(0.0005)
    channel = _Channel(int(sys.argv[1]))
    logging.basicConfig(handlers=[channel], level=logging.INFO)
    threading.excepthook = lambda failure: _end_for(failure.exc_value)
    start = channel.receive()
    try:
        if isinstance(start, wire.Start):
            _Scorer(channel).run(start)
        os._exit(0)
    except (CannotRun, TopicUnusable, Refused, OSError) as error:
        channel.send(wire.Failure(str(error)))
    except MemoryError as error:
        channel.send(wire.Failure(str(error) or "the scorer ran out of memory"))
    except BaseException as error:
        _end_for(error)
    os._exit(1)


def _end_for(fault: BaseException | None) -> NoReturn:
    """Exit, since a scorer that has lost a thread would seem alive but answer no request."""
    if fault:
        log_fault(log, fault)
    os._exit(1)


if __name__ == "__main__":
    main()
