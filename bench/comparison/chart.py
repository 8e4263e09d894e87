"""The ratios as an SVG bar chart on a logarithmic axis. Bars grow from 1x, a tie."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import groupby

from .model import Comparison, Result
from .report import times

WIDTH, MARGIN, TOP, LINE = 900, 20, 84, 20
VALUE_RIGHT, PLOT_LEFT, PLOT_RIGHT = 420, 440, 860
INK, MUTED, GRID, AHEAD, BEHIND = "#1f2328", "#656d76", "#d8dee4", "#3b82c4", "#d9772b"


@dataclass(frozen=True)
class _Axis:
    decades: range

    def x(self, ratio: float) -> float:
        share = (math.log10(ratio) - self.decades[0]) / (len(self.decades) - 1)
        return round(PLOT_LEFT + share * (PLOT_RIGHT - PLOT_LEFT), 1)


def svg(comparison: Comparison) -> str:
    results = [result for result in comparison.results if result.ratio]
    marks = [1, 10, *(each.ratio or 1 for each in results)]
    axis = _Axis(range(math.floor(math.log10(min(marks))), math.ceil(math.log10(max(marks))) + 1))

    bars, y = [], TOP
    for title, members in groupby(results, key=lambda result: result.group.title):
        y += LINE + 6
        bars.append(_text(MARGIN, y, title, 'font-weight="bold"'))
        for result in members:
            y += LINE
            bars += _bar(result, axis, y)

    subject, *peers = comparison.servers
    heading = f"{subject} against {' and '.join(peers) or 'itself'}"
    legend = "The better peer's cost over the subject's: right is better."
    height = y + 2 * LINE
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" font-size="12" fill="{INK}"'
        ' font-family="Helvetica, Arial, DejaVu Sans, sans-serif">',
        f"<title>{escape(heading)}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        _text(MARGIN, 32, heading, 'font-size="17" font-weight="bold"'),
        _text(MARGIN, 54, legend, f'fill="{MUTED}"'),
        *_grid(axis, y + LINE // 2),
        *bars,
        "</svg>\n",
    ]
    return "\n".join(parts)


def _grid(axis: _Axis, bottom: int) -> Iterator[str]:
    for decade in axis.decades:
        x = axis.x(10.0**decade)
        yield _upright(x, TOP + 6, bottom, GRID if decade else MUTED)
        yield _text(x, TOP, times(10.0**decade), f'text-anchor="middle" fill="{MUTED}"')


def _bar(result: Result, axis: _Axis, y: int) -> Iterator[str]:
    ratio = result.ratio or 1
    left, right = sorted((axis.x(1), axis.x(ratio)))
    fill = AHEAD if ratio >= 1 else BEHIND
    yield _text(MARGIN + 12, y, result.row.title)
    yield _text(VALUE_RIGHT, y, times(ratio), 'text-anchor="end"')
    yield f'<rect x="{left}" y="{y - 10}" width="{right - left:.1f}" height="12" fill="{fill}"/>'


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(text.replace("`", ""))}</text>'


def _upright(x: float, top: int, bottom: int, colour: str) -> str:
    return f'<path d="M{x} {top}V{bottom}" stroke="{colour}"/>'
