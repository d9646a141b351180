"""A child process for parsing outside data, under limits on time and memory.

A small file can be written to make a parser run for hours or fill the memory, and a thread cannot be stopped.
The system enforces both limits on the child, so they hold inside compiled code. The child ends with its parent.
"""

import contextlib
import fcntl
import logging
import os
import pickle
import resource
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from logging.handlers import BufferingHandler
from typing import IO, Any, cast

OUT_OF_MEMORY_STATUS = 3
_PIPE_BYTES = 1024 * 1024


class OverTime(Exception):
    """The work was ended at its time limit."""


class OverMemory(Exception):
    """The work needed more memory than it may have, or crashed the parser."""


class Killed(OverMemory):
    """The process ended, but not at its own limit. The system does that when the whole machine lacks memory."""


# Compiled Rust code aborts when it is refused memory.
_ENDINGS: dict[int, type[Exception]] = {
    -signal.SIGALRM: OverTime,
    -signal.SIGABRT: OverMemory,
    OUT_OF_MEMORY_STATUS: OverMemory,
}


class Worker(contextlib.AbstractContextManager["Worker"]):
    """Runs one function at a time. The process starts at the first call, and again after it was ended.

    Functions, arguments, results, exceptions and this package's log lines travel by pickle. Calls block, and
    raise `OverTime`, `OverMemory` or what the function raised. Only `close` may be called from a second thread.
    """

    def __init__(self, max_seconds: float, max_memory_bytes: int) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(max_seconds), str(max_memory_bytes)]
        self._process: subprocess.Popen[bytes] | None = None
        self._called: subprocess.Popen[bytes]
        """The process that got the last call, even if it has been closed since."""

    def __exit__(self, *_: object) -> None:
        self.close()

    def call[T](self, function: Callable[..., T], *args: object) -> T:
        self.send(function, *args)
        return cast(T, self.receive())

    def send(self, function: Callable[..., object], *args: object) -> None:
        """Queue a call without waiting for it. `receive` gives the results, in the same order."""
        # In a process group of its own, Ctrl-C reaches only the parent, which decides what to finish.
        self._called = self._process = self._process or subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0
        )
        requests = cast(IO[bytes], self._called.stdin)
        with contextlib.suppress(BrokenPipeError):  # `receive` says why the process has ended.
            pickle.dump((function, args), requests)
            requests.flush()

    def receive(self) -> Any:
        try:
            result, error, log_lines = pickle.load(cast(IO[bytes], self._called.stdout))
        except EOFError, pickle.UnpicklingError:
            self.close()
            raise _ENDINGS.get(self._called.returncode, Killed) from None
        for name, level, text in log_lines:
            logging.getLogger(name).log(level, "%s", text)
        if error:
            raise error
        return result

    def iterate[T](self, function: Callable[..., Iterator[T]], *args: object) -> Iterator[T]:
        """The items of an iterator that lives in the child. Each has the whole time limit to itself."""
        self.call(keep, function, *args)
        with contextlib.suppress(StopIteration):
            while True:
                yield self.call(call_kept, "__next__")

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(BrokenPipeError), process:
                process.kill()
            process.wait()


_kept: object = None


def keep(make: Callable[..., object], *args: object) -> None:
    """Make an object that stays in the child, in place of any earlier one. Pass this to `Worker.call`."""
    global _kept
    _kept = make(*args)


def call_kept(method: str, *args: object) -> Any:
    """Call a method of the object that `keep` made."""
    return getattr(_kept, method)(*args)


def _end_with_parent() -> None:
    hang_up = select.poll()
    hang_up.register(sys.stdin, select.POLLHUP)
    hang_up.poll()
    os._exit(1)


def _serve(max_seconds: float, max_memory_bytes: int) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with contextlib.suppress(ValueError):  # A lower limit is in force already.
        resource.setrlimit(resource.RLIMIT_DATA, (max_memory_bytes, max_memory_bytes))
    # A busy parent waits for the GIL after each read, so a large answer should need few. Only Linux has this.
    with contextlib.suppress(AttributeError, OSError):
        fcntl.fcntl(sys.stdout, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    package_log = logging.getLogger("ripplerank_ingest")
    package_log.setLevel(logging.INFO)
    package_log.addHandler(logged := BufferingHandler(sys.maxsize))
    while True:
        function, args = pickle.load(sys.stdin.buffer)
        signal.setitimer(signal.ITIMER_REAL, max_seconds)
        answer: tuple[object, Exception | None]
        try:
            answer = function(*args), None
        except MemoryError:
            raise
        except Exception as error:
            answer = None, error
        signal.setitimer(signal.ITIMER_REAL, 0)
        log_lines = [(record.name, record.levelno, record.getMessage()) for record in logged.buffer]
        pickle.dump((*answer, log_lines), sys.stdout.buffer)
        sys.stdout.buffer.flush()
        logged.buffer.clear()


if __name__ == "__main__":
    try:
        _serve(float(sys.argv[1]), int(sys.argv[2]))
    except MemoryError:
        os._exit(OUT_OF_MEMORY_STATUS)
    except EOFError, BrokenPipeError:
        os._exit(1)
