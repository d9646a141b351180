"""Page identity, link events, and the ways they get in: Kafka, files and the crawler."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .kafka.producer import Producer

__all__ = ["Producer"]


def __getattr__(name: str) -> object:
    # Every command imports this package, and few of them need kafka-python, which is slow to load.
    if name == "Producer":
        from .kafka.producer import Producer

        return Producer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
