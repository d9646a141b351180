"""What a test needs from the machine. Without it the test skips, or fails under CI=true."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def lacking(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def shared(relative):
    """A path in the outside test sets, which lie beside the checkout."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        lacking(f"needs the outside test data at ../shared/{relative}")
    return path


def program(name):
    return shutil.which(name) or lacking(f"needs {name} on PATH")
