"""Packs the browser extension. `python -m ripplerank_server.extension_zip FOLDER` writes both zips there."""

import io
import json
import sys
import zipfile
from pathlib import Path
from typing import Literal, get_args

Browser = Literal["chrome", "firefox"]

_PACKAGE = Path(__file__).parent
# The wheel holds a copy inside this package. In a checkout the folder is at the top.
SOURCE = _PACKAGE / "extension" if (_PACKAGE / "extension").is_dir() else _PACKAGE.parents[1] / "extension"
_SUFFIXES = {".css", ".html", ".js", ".png", ".svg"}


def build_zip(browser: Browser) -> bytes:
    """Return the zip for one browser. The same source always gives the same bytes."""
    files = {"manifest.json": _manifest(browser)}
    for path in sorted(SOURCE.rglob("[!.]*")):
        if path.suffix in _SUFFIXES:
            files[path.relative_to(SOURCE).as_posix()] = path.read_bytes()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _manifest(browser: Browser) -> bytes:
    """Return the manifest without the other browser's keys, each of which would cause a warning."""
    manifest = json.loads((SOURCE / "manifest.json").read_bytes())
    if browser == "chrome":
        del manifest["background"]["scripts"], manifest["browser_specific_settings"]
    else:
        del manifest["background"]["service_worker"], manifest["minimum_chrome_version"]
    return json.dumps(manifest, indent=2).encode()


def write_zips(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for browser in get_args(Browser):
        path = folder / f"ripplerank-{browser}.zip"
        path.write_bytes(build_zip(browser))
        print(path)


if __name__ == "__main__":
    write_zips(Path(sys.argv[1]))
