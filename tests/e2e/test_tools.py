"""redis-cli's modes and the Prometheus exporter."""

import contextlib
import os
import pty
import re
import select
import subprocess
import termios

import pytest

from harness.data import contents, fill, names
from harness.exporter import scrape
from harness.poll import PATIENCE
from harness.programs import redis_cli, run


@pytest.fixture
def cli(server):
    return lambda *args, **options: run(redis_cli(), "-p", server.port, *args, **options)


@contextlib.contextmanager
def cli_on_terminal(server, *args):
    """Gives a function that types some keys and then waits for a pattern on the screen."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 200))
    env = {"TERM": "xterm", "REDISCLI_HISTFILE": os.devnull}
    command = [redis_cli(), "-p", str(server.port), *args]
    child = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)

    def interact(keys, pattern):
        os.write(ours, keys)
        screen = b""
        while not (match := re.search(pattern, screen)):
            assert select.select([ours], [], [], PATIENCE)[0], f"no {pattern} in {screen}"
            screen += os.read(ours, 4096)
        return match

    try:
        yield interact
    finally:
        child.kill()
        child.wait()
        os.close(ours)


def test_interactive_hints(server):
    with cli_on_terminal(server) as interact:
        interact(b"", rb"\d+> ")
        assert interact(b"sadd ", rb"key member \[member \.\.\.\]")
        assert interact(b"s a b\r", rb"\(integer\) 2")


def test_stat(server, client):
    client("MSET", "a", 1, "b", 2)
    with cli_on_terminal(server, "--stat", "-i", "0.05") as interact:
        keys, clients = interact(b"", rb"\n(\d+) +[\d.]+[BKM] +(\d+) ").groups()
    assert (keys, clients) == (b"2", b"2")


def test_scan(cli, client):
    client.pipeline(("SADD", key, "a") for key in names(500) + names(50, "other"))
    assert set(cli("--scan", "--pattern", "user:*").encode().split()) == set(names(500))


@pytest.mark.parametrize(("mode", "size"), [("--bigkeys", "5000 members"), ("--memkeys", "bytes")])
def test_biggest_keys(cli, client, mode, size):
    client.pipeline([("SADD", "big", *names(5000)), ("SADD", "small", 1), ("SET", "text", "abc")])
    report = cli(mode)
    assert re.search(rf"Biggest +set found .*big.* has .*{size}", report)
    assert re.search(r"Biggest +string found .*text", report)


def test_pipe(cli, client):
    commands = "".join(f"SADD s {n}\r\n" for n in range(20_000))
    assert "errors: 0, replies: 20000" in cli("--pipe", input=commands)
    assert client("SCARD", "s") == 20_000


def test_resp3(cli, client):
    client("SADD", "s", "a")
    assert cli("-3", "--no-raw", "SMEMBERS", "s") == '1~ "a"\n'


def test_rdb_backup(servers, server, cli, client):
    fill(client)
    folder = servers.folder()
    cli("--rdb", folder / "dump.rdb")
    assert contents(servers.start(dir=folder)) == contents(server)


def test_prometheus_exporter(servers, server, client):
    client.pipeline([("SADD", "s", "a"), ("SADD", "t", "a"), ("EXPIRE", "t", 1000)])
    metrics = scrape(servers, server)
    assert metrics["redis_up"] == "1"
    assert metrics['redis_db_keys{db="db0"}'] == "2"
    assert metrics['redis_db_keys_expiring{db="db0"}'] == "1"
    assert metrics['redis_commands_total{cmd="sadd"}'] == "2"
    assert float(metrics["redis_memory_used_bytes"]) > 0
