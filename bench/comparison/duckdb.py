"""DuckDB's shell, in memory and on one thread."""

import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from . import usage
from .resp import ServerError

_END = "end-of-answer"


class DuckDb:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def ask(self, statements: str) -> list[str]:
        """Returns a line for each row."""
        assert self._process.stdin
        assert self._process.stdout
        print(f"{statements};\n.print {_END}", file=self._process.stdin, flush=True)
        lines: list[str] = []
        for line in self._process.stdout:
            if line.strip() == _END:
                return lines
            lines.append(line.strip())
        raise ServerError(f"DuckDB stopped: {' '.join(lines)}")

    def load(self, table: str, columns: str, rows: Iterable[str]) -> None:
        with NamedTemporaryFile("w", suffix=".csv") as file:
            file.writelines(f"{row}\n" for row in rows)
            file.flush()
            self.ask(f"CREATE TABLE {table} ({columns}); COPY {table} FROM '{file.name}'")

    def settled_cpu_seconds(self) -> float:
        return usage.cpu_seconds_once_quiet(self._process.pid)


@contextmanager
def launch_duckdb(binary: Path) -> Iterator[DuckDb]:
    command = [str(binary), "-bail", "-batch", "-csv", "-noheader"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            database = DuckDb(process)
            database.ask("SET threads = 1")
            yield database
        finally:
            process.kill()
