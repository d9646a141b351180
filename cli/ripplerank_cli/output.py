"""Tables, JSON Lines, CSV and progress bars. Text from the index stays text in all of them."""

import functools
import itertools
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import click
import msgspec

from ripplerank_server.tables import csv_text

if TYPE_CHECKING:
    from rich.progress import Progress

Form = Literal["table", "json", "csv"]
Row = Mapping[str, Any]

# Control characters, and those that reorder what a terminal shows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CSV_ROWS = 1000


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def was_typed(parameter: str) -> bool:
    """What is typed wins over a variable that says otherwise."""
    source = click.get_current_context().get_parameter_source(parameter)
    return source is click.core.ParameterSource.COMMANDLINE


def form_options(function: Callable[..., None]) -> Callable[..., None]:
    """Adds --json and --csv, and passes the command a `form`."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
    @click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
    @functools.wraps(function)
    def command(as_json: bool, as_csv: bool, **options: Any) -> None:
        if as_json and as_csv:
            as_json, as_csv = was_typed("as_json"), was_typed("as_csv")
            if as_json == as_csv:
                raise click.UsageError("choose one of --json and --csv")
        function(form="json" if as_json else "csv" if as_csv else "table", **options)

    return command


def print_rows(rows: Iterable[Row], form: Form, shown: Mapping[str, str], fields: Sequence[str] = ()) -> None:
    """A table has the `shown` fields, under their titles. CSV has `fields`, or else those of the first row."""
    if form == "json" and sys.stdout.isatty():
        lines = (msgspec.json.encode(row).decode() for row in rows)
        sys.stdout.writelines(_UNSAFE.sub(lambda odd: f"\\u{ord(odd[0]):04x}", line) + "\n" for line in lines)
    elif form == "json":
        sys.stdout.flush()
        sys.stdout.buffer.writelines(msgspec.json.encode(row) + b"\n" for row in rows)
    elif form == "csv":
        _print_csv(iter(rows), fields, list(shown))
    else:
        _print_table(list(rows), shown)
    sys.stdout.flush()


def progress(unit: Literal["bytes", "items", "none"] = "items") -> Progress:
    """A progress display on standard error, which shows only on a terminal and leaves nothing behind."""
    from rich import progress as bars
    from rich.console import Console

    columns: list[bars.ProgressColumn] = [
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
    ]
    if unit == "bytes":
        columns += [bars.DownloadColumn(), bars.TransferSpeedColumn()]
    elif unit == "items":
        columns.append(bars.MofNCompleteColumn())
    console = Console(stderr=True)
    columns.append(bars.TimeElapsedColumn())
    return bars.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
    )


def csv_parts(rows: Iterator[Row], fields: Sequence[str]) -> Iterator[str]:
    header = True
    while text := csv_text(itertools.islice(rows, _CSV_ROWS), fields, header=header):
        yield text
        header = False


def _print_csv(rows: Iterator[Row], fields: Sequence[str], fallback: Sequence[str]) -> None:
    first = list(itertools.islice(rows, 1))
    for text in csv_parts(itertools.chain(first, rows), fields or (list(first[0]) if first else fallback)):
        sys.stdout.write("\n".join(map(printable, text.split("\r\n"))) if sys.stdout.isatty() else text)


def _print_table(rows: list[Row], shown: Mapping[str, str]) -> None:
    """Addresses are never cut or folded, so that they can be copied and clicked."""
    columns = []
    for field, title in shown.items():
        values = [row.get(field) for row in rows]
        cells = [title, *map(_cell, values)]
        numeric = any(type(value) in (int, float) for value in values)
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    click.secho(lines[0], bold=True)
    sys.stdout.writelines(line + "\n" for line in lines[1:])


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else printable(str(value))
