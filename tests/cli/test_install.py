"""The wheel, and an install from the repository, run the main job outside the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import urllib.request
import venv
import zipfile

import pytest
from numba.core.caching import UserProvidedCacheLocator
from packaging.requirements import Requirement

from ripplerank_scorer.native.jit import CACHE
from ripplerank_scorer.runtime.warm import compile_once
from tests.support.local import link
from tests.support.needs import ROOT, lacking, program
from tests.support.service import json_lines


def uv(*args):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *args], check=True)


def wheel(folder):
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    (path,) = folder.glob("*.whl")
    with zipfile.ZipFile(path) as archive:
        assert all(name.startswith("ripplerank") for name in archive.namelist())
        assert sum(file.file_size for file in archive.infolist() if "/demo/" in file.filename) < 2_000_000
    return path


def repository(_):
    program("git")
    return f"git+{ROOT.as_uri()}" if (ROOT / ".git").exists() else lacking("needs a git checkout")


def lend_compiled_code(packages, cache):
    """numba files its code under the source's folder, so each install would compile for a minute."""
    compile_once()
    for source in (ROOT / "scorer").rglob("__init__.py"):
        installed = packages / source.relative_to(ROOT / "scorer")
        ours, theirs = (
            UserProvidedCacheLocator.get_suitable_cache_subpath(path) for path in (source, installed)
        )
        if (CACHE / ours).exists():
            shutil.copytree(CACHE / ours, cache / CACHE.name / theirs)


@pytest.mark.parametrize("source", [wheel, repository])
def test_an_install_imports_looks_up_and_serves_its_page_and_extension(tmp_path, monkeypatch, source):
    venv.create(home := tmp_path / "venv")
    uv("pip", "install", "--python", home, "--no-deps", source(tmp_path))
    # This lends it our libraries. It does not lend it the checkout, as `.pth` files are not read in turn.
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    lend_compiled_code(packages, tmp_path / "cache")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    command, options = home / "bin/ripplerank", {"cwd": tmp_path, "stdout": subprocess.PIPE}

    with subprocess.Popen([command, "serve", "--data", "data", "--port", "0"], **options) as serving:
        try:
            url = serving.stdout.readline().split()[-1].decode()
            events = json_lines([link("https://a.example/", "https://b.example/")])
            subprocess.run([command, "import", "-", "--data", "data"], input=events, check=True, **options)
            found = subprocess.run([command, "lookup", "b.example", "--json", "--server", url], **options)
            assert json.loads(found.stdout)["dr"] == 0.5
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            for path in ("/", "/shared/theme.css", "/extension/chrome.zip", "/openapi.json"):
                with opener.open(url + path) as answer:
                    assert len(answer.read()) > 200
        finally:
            serving.terminate()
    assert serving.returncode == 0


# The libraries that are loaded first would look for Windows' own modules if they saw its name.
AS_ON_PLATFORM = """
import click, msgspec, os, sys, types
_, sys.platform, machine, *missing = sys.argv
os.uname = lambda: types.SimpleNamespace(machine=machine)
sys.modules.update(dict.fromkeys(missing))
from ripplerank_cli.main import main
main(["serve", "--help"])
"""


@pytest.mark.parametrize(
    ("platform", "machine", "supported"),
    [
        ("linux", "aarch64", True),
        ("darwin", "arm64", True),
        ("darwin", "x86_64", False),
        ("win32", "AMD64", False),
    ],
)
def test_where_the_services_libraries_are_left_out_the_command_says_what_to_use(platform, machine, supported):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    environment = {"sys_platform": platform, "platform_machine": machine}
    needs = map(Requirement, project["dependencies"])
    missing = {need.name for need in needs if need.marker and not need.marker.evaluate(environment)}
    assert missing == (set() if supported else {"numba", "pyarrow", "rocksdict", "uvloop"})

    missing |= {"fcntl", "resource"} if platform == "win32" else set()
    command = [sys.executable, "-c", AS_ON_PLATFORM, platform, machine, *missing]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == (0 if supported else 1)
    assert ["WSL" in line and "Docker" in line for line in result.stderr.splitlines()] == (
        [] if supported else [True]
    )
