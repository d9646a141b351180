"""What a store is, in a plain file that can be read without touching the database."""

import zlib
from pathlib import Path
from typing import Annotated

import msgspec

from ..errors import CannotRun

FORMAT = 1
DEFAULT_ASSUMED_LINKS = 10
MANIFEST = "manifest.json"


class _Versioned(msgspec.Struct):
    format: int


class Manifest(_Versioned):
    id: str
    assumed_links: Annotated[int, msgspec.Meta(ge=1)]
    checksum: int | None = None
    """One wrong digit above would change every rating, or hide the history, without any other sign."""

    def __post_init__(self) -> None:
        expected = zlib.crc32(f"{int(self.id, 16)} {self.assumed_links}".encode())
        if self.checksum not in (None, expected):
            raise ValueError("it does not match its checksum")
        self.checksum = expected


def read_manifest(data: Path) -> Manifest | None:
    """The manifest of the store in a data folder, if it has one. Refuses a newer format."""
    path = data / MANIFEST
    if not path.exists():
        return None
    try:
        found = msgspec.json.decode(path.read_bytes(), type=_Versioned).format
        if found > FORMAT:
            raise CannotRun(
                f"the store in {data} has format {found}, and this version reads up to {FORMAT}; upgrade Ripplerank"
            )
        return msgspec.json.decode(path.read_bytes(), type=Manifest)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise CannotRun(f"{path} is damaged ({error}); restore a backup") from None
