"""The note that a clean stop leaves in the view's folder, so that the next start need not rebuild it."""

from pathlib import Path

import msgspec
import numpy as np

from ..graph import restore
from ..graph.graph import Graph
from ..graph.layout import DOMAIN_SENT, PAGE_SENT
from ..native.jit import BUILD
from ..store.manifest import sync_folder, write_durably

_NAME = "stamp"


class Stamp(msgspec.Struct):
    of: tuple[str, str, int]
    """The build, the store and the commit that the files belong to."""
    file_sizes: dict[str, int]
    kept: dict[str, bytes]
    pages_sent: bytes
    domains_sent: bytes

    def resume(self, graph: Graph) -> None:
        """Send again what was last sent, so that not even a rounding differs from before the stop."""
        pages = np.frombuffer(bytearray(self.pages_sent), PAGE_SENT)
        restore.restore_sent(graph.state, pages, np.frombuffer(bytearray(self.domains_sent), DOMAIN_SENT))


def leave_stamp(folder: Path, graph: Graph, store: str, commit: int) -> None:
    ids = np.flatnonzero(graph.pages["share"])
    pages = np.empty(len(ids), PAGE_SENT)
    pages["page"], pages["share"] = ids, graph.pages["share"][ids]
    domains = graph.domains["sent"][graph.domains["site"] >= 0]
    kept = graph.close()
    stamp = Stamp((BUILD, store, commit), _file_sizes(folder), kept, pages.tobytes(), domains.tobytes())
    write_durably(folder / _NAME, msgspec.msgpack.encode(stamp))


def take_stamp(folder: Path, store: str, commit: int) -> Stamp | None:
    """The stamp, if the files are this commit's. It is removed, as they are about to change."""
    path = folder / _NAME
    try:
        stamp = msgspec.msgpack.decode(path.read_bytes(), type=Stamp)
    except FileNotFoundError, msgspec.DecodeError:
        return None
    path.unlink()
    sync_folder(folder)
    return stamp if stamp.of == (BUILD, store, commit) and stamp.file_sizes == _file_sizes(folder) else None


def _file_sizes(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in folder.iterdir()}
