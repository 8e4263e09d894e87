"""The command line."""

import argparse
import math
import re
import shutil
import signal
import sys
import time
from pathlib import Path

from . import chart, report
from .catalog import SUITES
from .datasets import Scale
from .model import Comparison, Group, Verdict
from .runner import FAULTS, Plan, run
from .server import launch

DESCRIPTION = """\
Measures the first Redis-compatible server against the rest, and prints a Markdown table.
Exits 1 if a row fails or the servers' answers differ; a missed target is only reported."""


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    if not (groups := _select(options.only)):
        parser.error(f"no suite, group or row matches '{options.only.pattern}'")
    if not 0 < options.scale < math.inf or options.repeats < 1:
        parser.error("--scale and --repeats must be positive")
    for output in (options.json, options.chart):
        if output and not output.parent.is_dir():  # Better to learn it now than after the run.
            parser.error(f"no such directory: {output.parent}")
    benchmark = options.redis_benchmark or _find_redis_benchmark(options.binaries)
    plan = Plan(options.binaries, Scale(options.scale), options.repeats, benchmark)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwinding stops the servers.
    try:
        comparison = _compare(plan, groups)
        print(report.markdown(comparison))
        for output, render in ((options.json, report.as_json), (options.chart, chart.svg)):
            if output:
                output.write_text(render(comparison), encoding="utf-8")
    except FAULTS as fault:
        parser.exit(1, f"{parser.prog}: {fault}\n")
    except KeyboardInterrupt:
        return 130
    return int(any(result.verdict is Verdict.FAILED for result in comparison.results))


def _compare(plan: Plan, groups: list[Group]) -> Comparison:
    began = time.monotonic()
    servers = list(map(_identify, plan.binaries))
    print(" / ".join(servers), file=sys.stderr)
    results = []
    for result in run(plan, groups):
        print(f"{time.monotonic() - began:4.0f}s  {report.progress(result)}", file=sys.stderr)
        results.append(result)
    paths = [group.path(row) for group in groups for row in group.rows]
    results.sort(key=lambda result: paths.index(result.group.path(result.row)))
    return Comparison(servers, plan.scale.factor, plan.repeats, results)


def _identify(binary: Path) -> str:
    with launch(binary) as server:
        return server.name()


def _select(pattern: re.Pattern[str]) -> list[Group]:
    groups = (group.matching(pattern, suite) for suite in SUITES for group in SUITES[suite])
    return [group for group in groups if group.rows]


def _find_redis_benchmark(binaries: list[Path]) -> Path | None:
    beside = [binary.with_name("redis-benchmark") for binary in binaries[1:] + binaries[:1]]
    found = (shutil.which(str(name)) for name in [*beside, "redis-benchmark"])
    return next((Path(path) for path in found if path), None)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=DESCRIPTION,
        epilog=_list_rows(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("binaries", metavar="BINARY", nargs="+", type=_program, help="the subject, then its peers")
    add("--only", metavar="REGEX", type=_regex, default=".*", help="whole names, as listed below")
    add("--scale", metavar="N", type=float, default=1.0, help="multiplies data sizes (default: 1)")
    add("--repeats", metavar="N", type=int, default=3, help="samples for each median (default: 3)")
    add("--json", metavar="FILE", type=Path, help="also write every sample as JSON")
    add("--chart", metavar="FILE.svg", type=Path, help="also draw the ratios")
    add("--redis-benchmark", metavar="PATH", type=_program, help="default: by a peer, or on PATH")
    return parser


def _list_rows() -> str:
    lines = ["--only matches a suite, a group, a row or group/row:"]
    for suite, groups in SUITES.items():
        lines.append(f"  {suite}")
        lines += [f"    {g.name:<11} {' '.join(row.name for row in g.rows)}" for g in groups]
    return "\n".join(lines)


def _program(name: str) -> Path:
    if not (found := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"not an executable: {name}")
    return Path(found).absolute()  # Not resolved: Redis picks its role by the name it runs under.


def _regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error
