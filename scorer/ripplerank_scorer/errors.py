"""Failures: those that a person is told in one line, and faults, which are logged."""

import logging
import traceback


class CannotRun(Exception):
    """The scorer cannot start or go on. The message gives the cause and the way out."""


class Refused(Exception):
    """A request that is not answered. `status` is the HTTP status that says why."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def log_fault(log: logging.Logger, error: BaseException) -> None:
    """Log an exception's type and place. Its message is left out, as that may quote an address."""
    log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)).rstrip())
