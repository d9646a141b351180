"""A consistent copy of the store, made between two commits."""

from pathlib import Path

import msgspec

from ..index import Index
from ..store.manifest import MANIFEST
from ..store.opening import STORE
from ..store.rocks import check_copy
from .registry import Later, query


class Target(msgspec.Struct):
    folder: str
    """An empty folder on the data folder's disk, so that the store's files are linked and not copied."""


@query
def checkpoint(index: Index, params: Target) -> Later:
    """Make the folder a data folder of its own. It has no view, which is only a cache."""
    folder, manifest = Path(params.folder), msgspec.json.encode(index.manifest)
    index.tidy()  # No backup may hold a site that was forgotten.
    if not index.rocks.is_writable:
        index.check_room()
    index.rocks.checkpoint(folder / STORE)

    def finish() -> None:
        check_copy(folder / STORE)
        (folder / MANIFEST).write_bytes(manifest)

    return Later(finish)
