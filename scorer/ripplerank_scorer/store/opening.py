"""Opening the store in a data folder."""

import secrets
from pathlib import Path

import msgspec

from ripplerank_ingest.identity import bundled_suffix_list

from ..disk import room
from ..disk.durable import write_durably
from ..errors import CannotRun
from . import keys
from .journal import Head, read_head
from .manifest import DEFAULT_ASSUMED_LINKS, FORMAT, MANIFEST, Manifest, read_manifest
from .rocks import Rocks, WriteBatch

STORE = "store"


def open_store(data: Path, assumed_links: int | None) -> tuple[Manifest, Rocks, Head]:
    """Creates the store if the folder has none. On a full disk it is opened for reading only. Raises `CannotRun`."""
    manifest = read_manifest(data)
    if manifest and assumed_links not in (None, manifest.assumed_links):
        raise CannotRun(
            f"the store in {data} was created with --assumed-links {manifest.assumed_links}; "
            "to change that, export it and import the events into a new data folder"
        )
    try:
        room.check_room(data, room.MARGIN_BYTES)
        elsewhere = None
    except room.DiskFull:
        if manifest is None:
            raise
        elsewhere = room.make_memory_folder(data)
    rocks = Rocks(data / STORE, create=manifest is None, elsewhere=elsewhere)
    head = read_head(rocks)
    if manifest is None:
        if head.commit:
            raise CannotRun(f"{data / MANIFEST} is missing; put it back from a backup")
        manifest = Manifest(FORMAT, secrets.token_hex(8), assumed_links or DEFAULT_ASSUMED_LINKS)
        batch = WriteBatch()
        batch.put(keys.SUFFIX_LIST, bundled_suffix_list().encode())
        rocks.write(batch)
        write_durably(data / MANIFEST, msgspec.json.encode(manifest))
    return manifest, rocks, head
