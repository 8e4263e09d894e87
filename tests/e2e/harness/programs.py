"""Finding and running the programs that the tests need."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
SERVER = Path(os.environ.get("VENN_SERVER", ROOT / "build/venn-server")).absolute()
CHECKER = SERVER.with_name("venn-check")
PEERS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "venn-peers"


def missing(what):
    """Skips the test, except in CI, where a skip would pass unnoticed."""
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    give_up(f"needs {what}")


def installed(name):
    return shutil.which(name) or missing(f"{name} on the PATH")


def peer(name, program="server"):
    """Returns a program of "redis", "redis7" or "valkey"."""
    path = PEERS / name / "bin" / f"{name.removesuffix('7')}-{program}"
    return path if path.exists() else missing(f"{path.name} from scripts/install-peers")


def binary(name):
    """Returns the server of "venn", or of a peer."""
    return SERVER if name == "venn" else peer(name)


def redis_cli():
    """Prefers the peer's, which is newer than the system's."""
    return shutil.which("redis-cli", path=PEERS / "redis/bin") or installed("redis-cli")


@functools.cache
def is_venn(program):
    return "venn" in run(program, "--version").lower()


def attempt(*command, env=None, **options):
    """Runs a command to its end, with `env` added to the environment and both outputs as one."""
    return subprocess.run(
        [str(word) for word in command],
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
        **options,
    )


def run(*command, **options):
    """Returns the output of a command that must succeed."""
    result = attempt(*command, **options)
    assert result.returncode == 0, f"{command} exited {result.returncode}:\n{result.stdout}"
    return result.stdout
