import io
import json
import zipfile
from importlib.metadata import version

import pytest

from ripplerank_server.extension_zip import build_zip
from tests.support.needs import ROOT


def unpack(browser):
    archive = zipfile.ZipFile(io.BytesIO(build_zip(browser)))
    return archive, json.loads(archive.read("manifest.json"))


@pytest.mark.parametrize("browser", ["chrome", "firefox"])
def test_a_zip_holds_every_source_file_and_the_packages_version(browser):
    archive, manifest = unpack(browser)
    source = ROOT / "extension"
    files = [path.relative_to(source).as_posix() for path in source.rglob("[!.]*") if path.is_file()]
    assert sorted(archive.namelist()) == sorted(files)
    assert manifest["version"] == version("ripplerank")


@pytest.mark.parametrize("browser", ["chrome", "firefox"])
def test_the_server_offers_each_zip_without_a_token(service, browser):
    answer = service.request("GET", f"/extension/{browser}.zip", headers={"Authorization": None})
    assert answer.body == build_zip(browser)


def test_each_manifest_has_only_the_keys_that_its_browser_knows():
    chrome, firefox = unpack("chrome")[1], unpack("firefox")[1]
    assert chrome["background"] == {"service_worker": "worker/main.js", "type": "module"}
    assert firefox["background"] == {"scripts": ["worker/main.js"], "type": "module"}
    assert chrome.keys() - firefox.keys() == {"minimum_chrome_version"}
    assert firefox.keys() - chrome.keys() == {"browser_specific_settings"}
