"""Parses what sites send in a small pool of child processes, so that no page can stall a crawl or an import."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from queue import LifoQueue
from typing import Any, Self

from ..worker import OverMemory, OverTime, Worker
from .markup import read_markup
from .response import MAX_PAGE_BYTES, BadResponse

MAX_PARSE_SECONDS = 30
_MEMORY_PER_BYTE = 64
"""A process may use this much memory for each byte of the largest page that is allowed."""
_WORKERS = 2


class Parsers:
    """`submit` runs a function on a thread, and there `isolated` runs its unsafe part in a child process.

    Leaving the `with` block ends the processes at once, and with them any work that is under way.
    """

    def __init__(self, max_page_bytes: int = MAX_PAGE_BYTES) -> None:
        self._max_bytes = _MEMORY_PER_BYTE * max(max_page_bytes, MAX_PAGE_BYTES)
        self._workers = [Worker(MAX_PARSE_SECONDS, self._max_bytes) for _ in range(_WORKERS)]
        # The most recently used worker is taken first, so another process starts only if the others are busy.
        self._idle = LifoQueue[Worker]()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(_WORKERS)
        self._pending: set[Future[Any]] = set()

    def __enter__(self) -> Self:
        # One process loads the parser while the first response is on its way.
        self.submit(self.isolated, read_markup, "about:blank", "", b"")
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        # A thread that is still at work may start its process again.
        busy = True
        while busy:
            busy = bool(self._pending)
            for worker in self._workers:
                worker.close()
            wait(self._pending.copy(), timeout=0.05)

    def submit[T](self, function: Callable[..., T], *args: object) -> Future[T]:
        future: Future[Any] = self._threads.submit(function, *args)
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        return future

    def isolated[T](self, function: Callable[..., T], *args: object) -> T:
        """Call the function in a child process, and wait. Also raises `BadResponse` at the limit on time or memory."""
        worker = self._idle.get()
        try:
            return worker.call(function, *args)
        except OverTime:
            raise BadResponse(f"it took more than {MAX_PARSE_SECONDS} s to parse") from None
        except OverMemory:
            raise BadResponse(f"it took more than {self._max_bytes >> 20:,} MiB of memory to parse") from None
        finally:
            self._idle.put(worker)
