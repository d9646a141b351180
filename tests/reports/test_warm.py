"""No report may wait for the compiler, since ingest would wait with it."""

import subprocess
import sys
from pathlib import Path

_SCRIPT = """
import sys, pathlib, numba.core.dispatcher
from ripplerank_scorer.runtime import warm
from tests.reports.asking import Reports
from tests.reports.test_tables import TABLES
from tests.reports.webs import SHOP, WEB

def compiled():
    modules = [module for name, module in sys.modules.items() if name.startswith("ripplerank_scorer")]
    found = [value for module in modules for value in vars(module).values()]
    kernels = [value for value in found if isinstance(value, numba.core.dispatcher.Dispatcher)]
    return {(kernel.__name__, str(kinds)) for kernel in kernels for kinds in kernel.signatures}

folder = pathlib.Path(sys.argv[1])
warm.compile_once()
warm._use_everything(folder)
before = compiled()
with Reports(folder / "other") as local:
    local.send(WEB)
    local.day = 1
    local.send([{"type": "page_deleted", "url": SHOP + "new"}])
    local.ask("what_if", events=WEB[:5])
    local.ask("overview", site=SHOP)
    for name, params in TABLES.items():
        for sort in local.ask(name.replace("-", "_"), **params)["sortable"]:
            list(local.export(name.replace("-", "_"), **params, sort=sort))
assert before and compiled() == before, compiled() - before
"""


def test_the_first_start_compiles_all_that_the_reports_use(tmp_path):
    command = [sys.executable, "-c", _SCRIPT, tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
