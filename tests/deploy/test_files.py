"""What can be checked of the image, the Compose file and the unit without an engine or an init to run them."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import yaml

from ripplerank_cli.main import main
from tests.support.needs import ROOT, program

DEPLOY = ROOT / "deploy"
DOCKERFILE, UNIT, COMPOSE = (
    (DEPLOY / name).read_text() for name in ("Dockerfile", "ripplerank.service", "compose.yaml")
)


def test_the_compose_file_fits_the_specification():
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.compose-spec"]
    done = subprocess.run([*command, DEPLOY / "compose.yaml"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_compose_publishes_on_loopback_only_and_mounts_files_that_exist():
    for service in yaml.safe_load(COMPOSE)["services"].values():
        assert all(port.startswith("127.0.0.1:") for port in service["ports"])
        sources = [volume.partition(":")[0] for volume in service["volumes"]]
        assert all((DEPLOY / source).exists() for source in sources if source.startswith("."))


def test_every_variable_that_is_set_is_an_option_of_serve():
    options = {option.envvar for option in main.get_command(None, "serve").params}
    assert set() < set(re.findall(r"RIPPLERANK_[A-Z_]+", DOCKERFILE + UNIT + COMPOSE)) <= options


def test_the_image_is_not_root_and_keeps_its_data_and_compiled_code_in_its_volume():
    volume = re.search(r"^VOLUME (\S+)", DOCKERFILE, re.M)[1]
    assert int(re.search(r"^USER (\d+)", DOCKERFILE, re.M)[1]) > 0
    assert f"NUMBA_CACHE_DIR={volume}/" in DOCKERFILE and f"RIPPLERANK_DATA={volume}/" in DOCKERFILE


def test_the_build_context_holds_all_that_the_wheel_is_made_of():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = ["pyproject.toml", project["project"]["readme"], *wheel["packages"], *wheel["force-include"]]
    assert {"!" + Path(path).parts[0] for path in needed} <= set((ROOT / ".dockerignore").read_text().split())


def test_the_images_health_check_passes_on_a_ready_service_that_needs_tokens(locked):
    code = re.search(r'CMD \["python", "-c", "(.*)"\]', DOCKERFILE)[1]
    assert (
        subprocess.run([sys.executable, "-c", code.replace("8714", locked.url.rpartition(":")[2])]).returncode
        == 0
    )


def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    (unit := tmp_path / "ripplerank.service").write_text(UNIT.replace("/opt/ripplerank", sys.prefix))
    done = subprocess.run([program("systemd-analyze"), "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0 and unit.name not in done.stderr, done.stderr
