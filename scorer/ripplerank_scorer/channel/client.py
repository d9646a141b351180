"""The server's handle on the scorer's process. Use it from one event loop."""

import asyncio
import contextlib
import itertools
import logging
import signal
import socket
import subprocess
import sys
import time
from collections.abc import AsyncGenerator, Callable
from pathlib import Path
from typing import Any

from ..errors import CannotRun, Refused
from . import protocol as wire

log = logging.getLogger(__name__)

_MAX_QUERIES = 256
_WATCH_S = 0.5
_Reply = wire.Answer | wire.Refusal


class Scorer:
    """Starts the scorer at once. It inherits the descriptor `lock`, so that the data folder stays ours."""

    def __init__(self, start: wire.Start, lock: int, stall_timeout_s: float) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "ripplerank_scorer.runtime.process", str(theirs.fileno())],
                pass_fds=(theirs.fileno(), lock),
                stdin=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._socket.sendall(wire.frame(start))
        self._writer: asyncio.StreamWriter | None = None
        self._ids = itertools.count()
        self._waiting: dict[int, asyncio.Future[_Reply]] = {}
        self._stopping = False
        self._stall_timeout_s = stall_timeout_s
        self._heard_at = time.monotonic()
        self._failure: str | None = None
        self._changed = asyncio.Event()
        self.alive = True
        self.progress: wire.Progress | None = None
        """None until the graph is loaded."""

    @property
    def is_stalled(self) -> bool:
        """Whether the commit loop has been in one step for too long."""
        return self.progress is not None and time.monotonic() - self._heard_at > self._stall_timeout_s

    async def connect(self) -> None:
        self._reader, self._writer = await asyncio.open_unix_connection(sock=self._socket)

    async def run(self, view_ready: Callable[[Path, str], None], committed: Callable[[], None]) -> None:
        """Listen until the scorer exits. Raises `CannotRun` unless it did so cleanly, after `stop`."""
        reader, watching = self._reader, asyncio.create_task(self._watch_for_stalls())
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                length = int.from_bytes(await reader.readexactly(wire.LENGTH_BYTES))
                message = wire.decode_for_server(await reader.readexactly(length))
                if isinstance(message, wire.Progress):
                    self.progress, self._heard_at = message, time.monotonic()
                    committed()
                    self._announce()
                elif isinstance(message, wire.Heartbeat):
                    self._heard_at = time.monotonic()
                elif isinstance(message, wire.ViewReady):
                    view_ready(Path(message.folder), message.suffix_list)
                elif isinstance(message, wire.Notice):
                    logging.getLogger(message.logger).log(message.level, "%s", message.text)
                elif isinstance(message, wire.Failure):
                    self._failure = message.text
                elif (waiting := self._waiting.get(message.id)) and not waiting.done():
                    waiting.set_result(message)
        watching.cancel()
        self.alive = False
        self._announce()
        for id, waiting in self._waiting.items():
            if not waiting.done():
                waiting.set_result(wire.Refusal(id, 503, self._failure or _STOPPED))
        code = await asyncio.to_thread(self._process.wait)
        if code or not self._stopping:
            raise CannotRun(self._failure or _describe_exit(code))

    def stop(self) -> None:
        """Ask it to finish what it has, save the view and exit. If it is stalled, it is killed."""
        self._stopping = True
        self._tell(wire.Stop())

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    async def submit(self, lines: bytes) -> bytes:
        """Commit JSON Lines. Returns the JSON account of them once they are durable and visible."""
        return (await self._exchange(wire.Submit(next(self._ids), lines))).body

    async def ask(self, query: str, params: dict[str, Any] | None = None) -> bytes:
        """A query's JSON answer. Raises `Refused`."""
        return (await self._exchange(self._question(query, params))).body

    async def stream(self, query: str, params: dict[str, Any] | None = None) -> AsyncGenerator[bytes]:
        """A query's answer in parts. The next part is made only once this one is taken."""
        question = self._question(query, params)
        try:
            answer = await self._exchange(question)
            while answer.more:
                yield answer.body
                answer = await self._exchange(wire.More(question.id))
        finally:
            self._tell(wire.Drop(question.id))

    async def until(self, reached: Callable[[wire.Progress], bool]) -> None:
        while not (self.progress and reached(self.progress)):
            if not self.alive:
                raise Refused(_STOPPED, 503)
            await self._changed.wait()

    async def _watch_for_stalls(self) -> None:
        was_stalled = False
        while True:
            await asyncio.sleep(_WATCH_S)
            if self.is_stalled and not was_stalled:
                log.warning(
                    "The scorer has been in one step for over %g s.%s", self._stall_timeout_s, self._place()
                )
            elif was_stalled and not self.is_stalled:
                log.info("The scorer has finished its long step.")
            if (was_stalled := self.is_stalled) and self._stopping:
                self._failure = (
                    "the scorer was stalled, and had to be killed; nothing that was acknowledged is lost"
                )
                self._process.kill()

    def _place(self) -> str:
        offsets = self.progress.offsets if self.progress else {}
        listed = ", ".join(f"{partition}:{offset}" for partition, offset in offsets.items())
        return f" The next messages are at {listed}; --skip-offset leaves one out." if listed else ""

    def _question(self, query: str, params: dict[str, Any] | None) -> wire.Ask:
        if len(self._waiting) >= _MAX_QUERIES and query != "metrics":
            raise Refused("too many requests are waiting for the scorer; try again shortly", 429)
        return wire.Ask(next(self._ids), query, params or {})

    async def _exchange(self, message: wire.Submit | wire.Ask | wire.More) -> wire.Answer:
        if not self.alive:
            raise Refused(_STOPPED, 503)
        waiting = self._waiting[message.id] = asyncio.Future[_Reply]()
        try:
            self._tell(message)
            reply = await waiting
        finally:
            del self._waiting[message.id]
        if isinstance(reply, wire.Refusal):
            raise Refused(reply.error, reply.status)
        return reply

    def _tell(self, message: wire.ToScorer) -> None:
        if self.alive and self._writer and not self._writer.is_closing():
            self._writer.write(wire.frame(message))

    def _announce(self) -> None:
        self._changed.set()
        self._changed.clear()


_STOPPED = "the scorer has stopped; send this again once the service is back"


def _describe_exit(code: int) -> str:
    if code == -signal.SIGBUS:  # What a write to a mapped file gets when it cannot be stored.
        return "the scorer could not write its files: the disk is full or failing; fix that and start again"
    cause = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with status {code}"
    return f"the scorer {cause}; nothing that was acknowledged is lost, so start again"
