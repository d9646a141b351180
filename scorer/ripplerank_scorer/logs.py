"""Logging a fault without the addresses that people looked up."""

import logging
import traceback


def log_fault(log: logging.Logger, error: BaseException) -> None:
    """Log an exception's type and place. Its message is left out, as that may quote an address."""
    log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)).rstrip())
