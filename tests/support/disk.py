"""A disk that can fill up: a small tmpfs, in a mount namespace that ends with the test."""

import errno
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.needs import lacking, program


@pytest.fixture
def disk(tmp_path):
    """The mount, as any process of this user reaches it."""
    script = 'mount -t tmpfs -o size=160m tmpfs "$0" && echo mounted && read end'
    command = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", script, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as keeper:
        if not keeper.stdout.readline():
            lacking("needs user namespaces, to mount a small disk")
        yield Path(f"/proc/{keeper.pid}/root{tmp_path}")


def fill(disk, leaving_mib):
    with (disk / "ballast").open("ab") as ballast:
        while (more := shutil.disk_usage(disk).free - (leaving_mib << 20)) > 0:
            try:
                os.posix_fallocate(ballast.fileno(), ballast.seek(0, os.SEEK_END), more)
            except OSError as error:
                assert error.errno == errno.ENOSPC  # A running service took a block meanwhile.


def free(disk):
    (disk / "ballast").unlink()


def files_holding(folder, text):
    """A random text cannot be compressed, so it stands in the store's files as it is."""
    return [path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]
