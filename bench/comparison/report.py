"""Results as text: a line of progress, a Markdown table and JSON."""

import json
from collections.abc import Iterable
from itertools import groupby

from .model import Comparison, Result, Verdict
from .probes.base import Unit

TIME_STEPS = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")]
SIZE_STEPS = [(1e6, "MB"), (1e3, "kB"), (1.0, "B")]


def times(ratio: float | None) -> str:
    return "" if ratio is None else f"{_three_digits(ratio)}x"


def progress(result: Result) -> str:
    figures = result.problem or f"{' / '.join(_costs(result))}  {times(result.ratio)}"
    return f"{result.group.path(result.row):<24} {result.verdict:<9} {figures}"


def markdown(comparison: Comparison) -> str:
    header = ["work", *comparison.servers, "ratio", "target", "verdict"]
    lines = [header, ["---", *["---:"] * (len(header) - 2), "---"]]
    for title, results in groupby(comparison.results, key=lambda result: result.group.title):
        lines.append(_padded([f"**{title}**"], len(header)))
        lines += [_cells(result, len(comparison.servers)) for result in results]
    legend = (
        f"Scale {comparison.scale:g}, median of {comparison.repeats}. Times are the server's"
        " processor time unless marked as wall time.\n"
        f"A ratio is the better peer's cost over that of {comparison.servers[0]}."
    )
    return "\n".join([*(f"| {' | '.join(cells)} |" for cells in lines), "", legend])


def as_json(comparison: Comparison) -> str:
    rows = [
        {
            "name": result.group.path(result.row),
            "title": result.row.title,
            "unit": result.row.probe.unit,
            "against_itself": result.row.against_itself,
            "samples": result.samples,
            "costs": result.costs,
            "ratio": result.ratio,
            "target": result.row.target,
            "verdict": result.verdict,
            "problem": result.problem,
        }
        for result in comparison.results
    ]
    settings = {"scale": comparison.scale, "repeats": comparison.repeats}
    return json.dumps({"servers": comparison.servers, **settings, "rows": rows}, indent=2) + "\n"


def _cells(result: Result, servers: int) -> list[str]:
    row, verdict = result.row, result.verdict
    title = f"{row.title} (wall time)" if row.probe.unit is Unit.WALL else row.title
    costs = [" against ".join(_costs(result))] if row.against_itself else _costs(result)
    outcome = f"**{verdict}**" if verdict in (Verdict.MISSED, Verdict.FAILED) else str(verdict)
    if result.problem:
        # The arguments that an error echoes are noise, and may hold Markdown.
        outcome += f" ({result.problem.partition(', with args')[0]})".replace("|", "\\|")
    return [title, *_padded(costs, servers), times(result.ratio), times(row.target), outcome]


def _costs(result: Result) -> list[str]:
    steps = SIZE_STEPS if result.row.probe.unit is Unit.MEMORY else TIME_STEPS
    return [_with_unit(cost, steps) for cost in result.costs]


def _with_unit(value: float, steps: list[tuple[float, str]]) -> str:
    size, symbol = next((step for step in steps if value >= step[0]), steps[-1])
    return f"{_three_digits(value / size)} {symbol}"


def _three_digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _padded(cells: Iterable[str], width: int) -> list[str]:
    return [*cells, *[""] * width][:width]
