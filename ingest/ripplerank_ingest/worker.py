"""A child process for parsing outside files, under limits on time and memory.

A small file can be written to make a parser run for hours or fill the memory, and a thread cannot be stopped.
The system enforces both limits on the child, so they hold inside compiled code, and after the parent has died.
"""

import contextlib
import os
import pickle
import resource
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import IO, Any, Self, cast


class OverTime(Exception):
    """The work was ended at its time limit."""


class OverMemory(Exception):
    """The work needed more memory than it may have, or crashed the parser."""


class Worker:
    """Runs one function at a time. The process starts at the first call, and again after it was ended.

    Functions, arguments, results and exceptions travel by pickle. Calls block, and raise `OverTime`,
    `OverMemory` or what the function raised. Only `close` may be called from a second thread.
    """

    def __init__(self, max_seconds: float, max_memory_bytes: int) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(max_seconds), str(max_memory_bytes)]
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call[T](self, function: Callable[..., T], *args: object) -> T:
        # In a process group of its own, Ctrl-C reaches only the parent, which decides what to finish.
        process = self._process = self._process or subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0
        )
        requests, answers = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        try:
            pickle.dump((function, args), requests)
            requests.flush()
            result, error = pickle.load(answers)
        except EOFError, BrokenPipeError, pickle.UnpicklingError:
            self.close()
            raise (OverTime if process.returncode == -signal.SIGALRM else OverMemory) from None
        if error:
            raise error
        return cast(T, result)

    def iterate[T](self, function: Callable[..., Iterator[T]], *args: object) -> Iterator[T]:
        """The items of an iterator that lives in the child. Each has the whole time limit to itself."""
        self.call(_begin, function, *args)
        while items := self.call(_advance):
            yield items[0]

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(BrokenPipeError), process:
                process.kill()
            process.wait()


_iterator: Iterator[Any] = iter(())


def _begin(function: Callable[..., Iterator[Any]], *args: object) -> None:
    global _iterator
    _iterator = function(*args)


def _advance() -> list[Any]:
    for item in _iterator:
        return [item]
    return []


def _serve(max_seconds: float, max_memory_bytes: int) -> None:
    with contextlib.suppress(ValueError):  # A lower limit is in force already.
        resource.setrlimit(resource.RLIMIT_DATA, (max_memory_bytes, max_memory_bytes))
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
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    with contextlib.suppress(EOFError, BrokenPipeError, MemoryError):
        _serve(float(sys.argv[1]), int(sys.argv[2]))
    os._exit(1)
