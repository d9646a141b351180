"""Sets up the service's log, which writes one line a record to standard error, as text or JSON."""

import logging
from datetime import UTC, datetime

import msgspec


class _LineFormatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if self._as_json:
            return msgspec.json.encode(fields).decode()
        return "{time} {level:<7} {message}".format_map(fields)


def set_up_logging(*, as_json: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_LineFormatter(as_json))
    logging.basicConfig(handlers=[handler], level=logging.INFO)
    # kafka-python logs every retry. Ripplerank logs the failures that matter itself, once each.
    logging.getLogger("kafka").propagate = False
