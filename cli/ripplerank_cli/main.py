"""Finds the command to run, and turns its failures into one line."""

import importlib
import os
import pkgutil
import sys

import click

from ripplerank_scorer import reports
from ripplerank_scorer.errors import CannotRun

from . import commands
from .output import printable

_MODULES = {
    module.name.rstrip("_").replace("_", "-"): module.name
    for module in pkgutil.iter_modules(commands.__path__)
}
_REPORTS = {name.replace("_", "-"): name for name in reports.NAMES}


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # The markers in pyproject.toml install the service's libraries on these platforms only.
        if not (sys.platform == "linux" or (sys.platform == "darwin" and os.uname().machine == "arm64")):
            raise click.ClickException(
                "this command runs only on Linux and on Macs with Apple silicon; use WSL on Windows, or Docker"
            )
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES | _REPORTS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _MODULES:
            module = importlib.import_module(f"{commands.__name__}.{_MODULES[cmd_name]}")
            command: click.Command = module.command
        elif cmd_name in _REPORTS:
            from .reports.command import report_command

            command = report_command(reports.load(_REPORTS[cmd_name]))
        else:
            return None
        command.short_help = (command.help or "").partition("\n")[0]  # Otherwise click truncates it.
        for option in command.params:
            if isinstance(option, click.Option):
                name = max(option.opts, key=len).lstrip("-")
                option.envvar = "RIPPLERANK_" + name.replace("-", "_").upper()
        return command

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except CannotRun as error:
            raise click.ClickException(printable(str(error))) from None
        except BrokenPipeError:
            # The reader closed the pipe early, as `head` does.
            _drop_output()
        except OSError as error:
            _drop_output()
            raise click.ClickException(printable(f"cannot read or write a file: {error}")) from None


def _drop_output() -> None:
    """Discard standard output, so that Python's flush at exit does not fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="ripplerank", prog_name="ripplerank")
def main() -> None:
    """Live URL Rating (UR) and Domain Rating (DR) from your own link data.

    Every option is also a variable: --read-token is RIPPLERANK_READ_TOKEN.
    """
    # Nothing here uses BLAS, whose idle threads would spin in every process that loads numpy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
