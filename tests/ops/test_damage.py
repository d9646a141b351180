"""A damaged store is refused and loses nothing more, or else opens with everything in it."""

import gc
import json
import shutil

import pytest

from ripplerank_scorer.errors import CannotRun
from ripplerank_scorer.index import index
from ripplerank_scorer.queries.export import ExportParams, export
from ripplerank_scorer.store.load import load_graph
from tests.support.exact import Exact
from tests.support.local import Local
from tests.support.sample import SAMPLE, one_line_error, sample_events
from tests.support.service import run_cli

LATER = sample_events(3, 300)
DAMAGE = {
    "removed": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "halved": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "clipped": lambda path: path.write_bytes(path.read_bytes()[:-3]),
    "altered": lambda path: path.write_bytes(altered(path.read_bytes())),
}
FILES = [
    "manifest.json",
    *(
        f"store/{name}"
        for name in (
            "*.sst",
            "*.log",
            "MANIFEST-*",
            "CURRENT",
            "OPTIONS-*",
            "*.json",
            "IDENTITY",
            "last-write",
        )
    ),
]


def altered(content):
    middle = len(content) // 2
    return (
        content[:middle] + bytes(byte ^ 0xFF for byte in content[middle : middle + 4]) + content[middle + 4 :]
    )


def precious(data):
    return {path: path.read_bytes() for path in (data / "manifest.json", *data.glob("store/*.sst"))}


@pytest.fixture(scope="module")
def crashed(sample_folder, tmp_path_factory):
    """The folder as a power cut would leave it: its newest commits are only in the log."""
    folder = tmp_path_factory.mktemp("crashed")
    with Local(shutil.copytree(sample_folder, folder / "live")) as local:
        for first in range(0, len(LATER), 50):
            local.send(LATER[first : first + 50])
        return shutil.copytree(folder / "live", folder / "data", ignore=shutil.ignore_patterns("view"))


@pytest.fixture(scope="module")
def exact():
    return Exact(SAMPLE + LATER)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", FILES)
def test_any_damage_to_any_file_is_refused_or_harmless(crashed, exact, tmp_path, pattern, damage):
    data = shutil.copytree(crashed, tmp_path / "data")
    file = max(data.glob(pattern), key=lambda path: (path.stat().st_size, path.name))
    whole = file.read_bytes()
    DAMAGE[damage](file)
    try:
        local = Local(data)
    except CannotRun as error:
        assert pattern in FILES[:5], "this file holds nothing that cannot be made again"
        assert "backup" in str(error)
        local = None
    if local is None:  # The refusal must have harmed nothing, so the file from a copy mends it.
        gc.collect()
        file.write_bytes(whole)
        local = Local(data)
    with local:
        exact.check(local.ratings)


def test_a_manifest_with_another_number_in_it_is_refused(stored):
    manifest = stored / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"assumed_links":10', '"assumed_links":11'))
    with pytest.raises(CannotRun, match="checksum"):
        Local(stored)


def exported(local):
    return sorted(b"".join(export(local.index, ExportParams())).splitlines())


def zeroed(path):
    """Clears 512 bytes in the middle of what the file holds."""
    content = bytearray(path.read_bytes())
    filled = [at for at, byte in enumerate(content) if byte]
    start = filled[len(filled) // 2] if filled else 0
    content[start : start + 512] = bytes(len(content[start : start + 512]))
    path.write_bytes(content)


@pytest.mark.parametrize("damage", [DAMAGE["removed"], DAMAGE["halved"], DAMAGE["altered"], zeroed])
def test_damage_to_any_file_of_the_view_is_noticed_before_it_is_used(sample_folder, tmp_path, damage):
    exact = Exact(SAMPLE)
    with Local(shutil.copytree(sample_folder, tmp_path / "sound")) as sound:
        events = exported(sound)
    files = [path.name for path in (sample_folder / "view").iterdir()]
    assert len(files) > 10
    for name in files:
        data = shutil.copytree(sample_folder, tmp_path / name)
        damage(data / "view" / name)
        with Local(data) as local:
            exact.check(local.ratings)
            assert exported(local) == events


def test_a_sound_view_is_served_before_the_links_are_loaded(stored, monkeypatch):
    steps = []
    monkeypatch.setattr(
        index, "load_graph", lambda *args, **options: steps.append("load") or load_graph(*args, **options)
    )
    with Local(stored, view_ready=lambda *_: steps.append("serve")):
        assert steps == ["serve", "load"]


def test_serve_refuses_a_damaged_store_in_one_line(stored):
    DAMAGE["altered"](max(stored.glob("store/*.sst"), key=lambda path: path.stat().st_size))
    before = precious(stored)
    assert "restore a backup" in one_line_error(run_cli("serve", "--data", stored, "--port", 0))
    assert precious(stored) == before


def test_a_store_from_a_newer_version_is_refused_and_not_touched(stored):
    (stored / "manifest.json").write_text(json.dumps({"format": 2, "shards": 8}))
    before = {path: path.stat().st_mtime_ns for path in stored.glob("*/*")}
    assert "upgrade Ripplerank" in one_line_error(run_cli("lookup", "a.example", "--data", stored))
    assert {path: path.stat().st_mtime_ns for path in stored.glob("*/*")} == before
