"""Parsing that can be given up."""

import threading
from collections.abc import Callable
from concurrent.futures import Future


def in_thread[T](work: Callable[[], T]) -> Future[T]:
    """Like an executor's `submit`, but work that is given up does not keep the program from ending.

    HTML can be written to take hours to parse, and the parser cannot be stopped.
    """
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result
