"""A benchmark is given a `Scale`, and yields a `Figure` for each measurement."""

import time
from collections.abc import Callable
from pathlib import Path

import msgspec

LINKS = {"tiny": 20_000, "1m": 1_000_000, "10m": 10_000_000, "100m": 100_000_000}


class Scale(msgspec.Struct, frozen=True):
    name: str
    """This is a key of `LINKS`. `tiny` only shows that a benchmark runs, and the targets are set for `10m`."""
    seed: int
    scratch: Path
    """This folder starts empty, and is removed afterwards."""

    @property
    def links(self) -> int:
        return LINKS[self.name]

    @property
    def is_tiny(self) -> bool:
        return self.name == "tiny"


class Figure(msgspec.Struct, omit_defaults=True):
    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def meets_target(self) -> bool | None:
        if self.at_least is not None:
            return self.value >= self.at_least
        return None if self.at_most is None else self.value <= self.at_most


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
