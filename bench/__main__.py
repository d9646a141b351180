"""Runs every module here that has a `run`, and prints a table."""

import importlib
import pkgutil
import tempfile
from pathlib import Path

import click
import msgspec

from .figures import LINKS, Figure, Scale

_HERE = Path(__file__).parent
TOPICS = [
    module.name
    for module in pkgutil.iter_modules([str(_HERE)])
    if not module.ispkg and "\ndef run(scale" in (_HERE / f"{module.name}.py").read_text(encoding="utf-8")
]


@click.command()
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS))
@click.option(
    "--scale", type=click.Choice(list(LINKS)), default="10m", show_default=True, help="Links in the index."
)
@click.option("--seed", default=1, show_default=True)
@click.option(
    "--json", "json_path", type=click.Path(path_type=Path), help="Write the figures to this file too."
)
def main(topics: tuple[str, ...], scale: str, seed: int, json_path: Path | None) -> None:
    """Run the benchmarks, or only those named. Leave the machine otherwise idle."""
    figures: dict[str, list[Figure]] = {}
    with tempfile.TemporaryDirectory(prefix="ripplerank-bench-") as root:
        for topic in topics or TOPICS:
            click.secho(f"\n{topic}", bold=True)
            with tempfile.TemporaryDirectory(dir=root) as scratch:
                for figure in importlib.import_module(f"bench.{topic}").run(
                    Scale(scale, seed, Path(scratch))
                ):
                    figures.setdefault(topic, []).append(figure)
                    click.echo(_row(figure))
            if json_path:
                results = msgspec.json.encode({"scale": scale, "seed": seed, "figures": figures})
                json_path.write_bytes(msgspec.json.format(results))


def _row(figure: Figure) -> str:
    value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
    row = f"  {figure.name:<72} {value:>11} {figure.unit:<9}"
    if figure.meets_target is None:
        return row.rstrip()
    target = f"≥ {figure.at_least:,g}" if figure.at_least is not None else f"≤ {figure.at_most:,g}"
    return f"{row} {target:<10} {'met' if figure.meets_target else 'MISSED'}"


if __name__ == "__main__":
    main()
