"""Draws the manual's chart from a run: `python -m bench.chart FIGURES.json > docs/images/speed.svg`."""

import json
import math
import sys
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import NamedTuple

_WIDTH, _LABELS, _BARS, _ROW = 760, 290, 370, 26
_OURS, _PEER = "#0d9488", "#94a3b8"


class _Panel(NamedTuple):
    title: str
    topic: str
    bars: list[tuple[str, str, str]]
    """Each bar has a label, the name of its figure, and a colour."""
    is_logarithmic: bool = False


_PANELS = [
    _Panel(
        "Fresh ratings after 1,000 changes (logarithmic; shorter is better)",
        "ranking",
        [
            ("igraph, recompute", "Recompute by igraph", _PEER),
            ("NetworKit, recompute", "Recompute by NetworKit", _PEER),
            ("Ripplerank, from cold", "Solve from cold", _OURS),
            ("Ripplerank, incremental", "1,000 changes: apply and settle", _OURS),
        ],
        is_logarithmic=True,
    ),
    _Panel(
        "From Kafka to durable and visible (longer is better)",
        "streaming",
        [
            ("kafka-python, only reading", "A bare kafka-python loop", _PEER),
            ("Ripplerank, one event a message", "One event a message: to", _OURS),
            ("Ripplerank, 1,000 events a message", "1,000 events a message: to", _OURS),
            ("Ripplerank, snapshots of new pages", "Snapshots of new sites' pages: to", _OURS),
            ("Ripplerank, snapshots of known pages", "Snapshots of known pages", _OURS),
        ],
    ),
]


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y + 17}" {style}>{escape(words)}</text>'


def _draw(panel: _Panel, figures: list[dict[str, str]], y: int) -> Iterator[str]:
    found = [next(figure for figure in figures if figure["name"].startswith(bar[1])) for bar in panel.bars]
    values = [float(figure["value"]) * (1000 if figure["unit"] == "s" else 1) for figure in found]
    lengths = [math.log10(1 + value) if panel.is_logarithmic else value for value in values]
    yield _text(16, y, panel.title, 'font-weight="600"')
    for (label, _, colour), figure, value, length in zip(panel.bars, found, values, lengths, strict=True):
        y += _ROW
        width, unit = _BARS * length / max(lengths), "ms" if figure["unit"] == "s" else figure["unit"]
        yield _text(_LABELS - 10, y, label, 'text-anchor="end"')
        yield f'<rect x="{_LABELS}" y="{y + 3}" width="{width:.0f}" height="18" rx="3" fill="{colour}"/>'
        yield _text(_LABELS + width + 8, y, f"{float(f'{value:.2g}'):,g} {unit}")


def chart(figures: dict[str, list[dict[str, str]]]) -> str:
    parts, y = list[str](), 10
    for panel in _PANELS:
        parts += _draw(panel, figures[panel.topic], y)
        y += _ROW * (len(panel.bars) + 2)
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH + 40}" height="{y - 10}" fill="#1e293b"'
    background = '<rect width="100%" height="100%" rx="8" fill="white"/>'
    return "\n".join([f'{head} font-family="sans-serif" font-size="13">', background, *parts, "</svg>"])


if __name__ == "__main__":
    print(chart(json.loads(Path(sys.argv[1]).read_bytes())["figures"]))
