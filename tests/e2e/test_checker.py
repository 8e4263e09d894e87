"""Damaged files, and the tools that operators reach for."""

import os

import pytest

from harness.data import contents, fill
from harness.programs import CHECKER, ROOT, attempt, peer, run

pytestmark = pytest.mark.venn_only


@pytest.fixture
def logged(servers):
    server = servers.start(appendonly="yes")
    fill(server.client())
    server.client()("SAVE")
    return server


def test_a_log_that_redis_check_aof_emptied_is_no_empty_database(logged):
    expected = contents(logged)
    logged.stop()
    log = logged.dir / "appendonly.aof"
    run(peer("redis", "check-aof"), "--fix", log, input="y\n")
    assert log.stat().st_size == 0
    logged.spawn()
    assert logged.wait() == 1
    assert "redis-check-aof" in logged.log
    log.unlink()
    logged.start()
    assert contents(logged) == expected


@pytest.mark.parametrize("tool", [CHECKER, ROOT / "docker/redis-check"], ids=["own", "image"])
def test_fix_keeps_a_copy_and_the_writes_before_the_damage(logged, tool):
    path = {"PATH": f"{CHECKER.parent}:{os.environ['PATH']}"}
    log = logged.dir / "appendonly.aof"
    expected = contents(logged)
    logged.client()("SADD", "last", "marker")
    assert attempt(tool, "--fix", log, env=path).returncode == 2, "the server holds the lock"
    logged.stop()
    assert "sound log" in run(tool, log, env=path)
    damaged = log.read_bytes().replace(b"marker", b"market")
    log.write_bytes(damaged)
    assert attempt(tool, log, env=path).returncode == 1
    assert log.read_bytes() == damaged
    run(tool, "--fix", log, env=path)
    assert (logged.dir / "appendonly.aof.damaged").read_bytes() == damaged
    logged.start()
    assert contents(logged) == expected


def test_snapshots_are_checked_and_never_cut(logged):
    snapshot = logged.dir / "dump.rdb"
    assert f"sound snapshot of {len(contents(logged))} keys" in run(CHECKER, snapshot)
    assert "2 of type array" in run(CHECKER, ROOT / "tests/fixtures/redis-8.8.rdb")
    short = snapshot.read_bytes()[:-100]
    snapshot.write_bytes(short)
    assert attempt(CHECKER, "--fix", snapshot).returncode == 1
    assert snapshot.read_bytes() == short
