"""Running as a service: systemd, log rotation, signals, and the settings that others ship."""

import configparser
import grp
import os
import signal
import socket
import uuid

import pytest

from harness.poll import PATIENCE, until
from harness.programs import ROOT, peer

# What Helm charts and distributions set, beyond Redis's own file.
SHIPPED = """
bind * -::*
tcp-backlog 511
supervised auto
oom-score-adj no
maxmemory "0"
maxmemory-policy volatile-lru
min-replicas-max-lag 5
slave-read-only yes
slave-announce-ip 10.0.0.7
rdbchecksum yes
rdbcompression yes
repl-diskless-sync yes
aof-use-rdb-preamble yes
loadmodule /opt/redis/modules/search.so
tls-auth-clients no
tls-protocols "TLSv1.2 TLSv1.3"
tls-prefer-server-ciphers yes
tls-session-caching no
shutdown-on-sigterm "save now"
latency-tracking-info-percentiles 50 99 99.9
primaryauth secret
rename-command FLUSHDB ""
rename-command FLUSHALL ""
"""


def notices(listener, last):
    lines = []
    while last not in lines:
        lines += listener.recv(4096).decode().splitlines()
    return lines


@pytest.mark.venn_only
@pytest.mark.parametrize(("mode", "abstract"), [("systemd", False), ("auto", True)])
def test_systemd_hears_of_readiness_and_of_the_stop(servers, tmp_path_factory, mode, abstract):
    path = f"@{uuid.uuid4()}" if abstract else str(tmp_path_factory.mktemp("s") / "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(path.replace("@", "\0"))
        systemd.settimeout(PATIENCE)
        under = ["env", f"NOTIFY_SOCKET={path}"]
        server = servers.spawn(under=under, supervised=mode, daemonize="yes")
        assert notices(systemd, "READY=1")[0] == "STATUS=Loading the data"
        expected = {"loading": 0, "process_supervised": "systemd", "process_id": server.pid}
        assert expected.items() <= server.client().info().items()
        assert server.stop() == 0
        assert notices(systemd, "STOPPING=1") == ["STOPPING=1"]


@pytest.mark.venn_only
@pytest.mark.parametrize(("mode", "warns"), [("systemd", True), ("upstart", True), ("auto", False)])
def test_without_a_supervisor(servers, mode, warns):
    server = servers.start(under=["env", "-u", "NOTIFY_SOCKET"], supervised=mode)
    assert ("has no effect" in server.log) == warns
    assert server.client().info()["process_supervised"] == "no"


def test_the_unit_waits_for_readiness():
    unit = configparser.ConfigParser()
    unit.read(ROOT / "packaging/venn.service")
    assert unit["Service"]["Type"] == "notify"
    assert "--supervised systemd" in unit["Service"]["ExecStart"]


@pytest.mark.parametrize("style", ["rename", "create", "truncate"])
def test_the_log_is_rotated_without_a_signal(servers, tmp_path, style):
    path, old = tmp_path / "venn.log", tmp_path / "venn.log.1"
    server = servers.spawn(logfile=path)
    until(lambda: path.exists() and "Ready to accept" in path.read_text(), "the ready line")
    if style != "truncate":
        path.rename(old)
    if style != "rename":
        path.write_text("")
    server.client()("SAVE")
    (line,) = (line for line in path.read_text().splitlines() if "saved" in line.lower())
    assert line.startswith(f"{server.pid}:M")
    assert "Ready to accept" not in path.read_text()


@pytest.mark.parametrize(
    ("how", "save", "saved"),
    [
        (signal.SIGTERM, "", True),
        (signal.SIGINT, "3600 1", False),
    ],
)
def test_each_signal_has_its_own_way_to_stop(servers, how, save, saved):
    server = servers.start(save=save, shutdown_on_sigterm="save now", shutdown_on_sigint="nosave")
    server.client()("SADD", "s", "a")
    assert server.stop(how) == 0
    assert (server.dir / "dump.rdb").exists() == saved


def test_values_are_read_as_redis_reads_them(servers):
    values = {
        "shutdown-on-sigint": ["FORCE now save", "default now", "save nosave", "soon", ""],
        "latency-tracking-info-percentiles": ["99.90 1e1", "50 101", "-1", "x", "5x", ""],
    }

    def outcomes(kind):
        client = servers.start(kind=kind).client()
        return [
            (client.ask("CONFIG", "SET", name, value), client("CONFIG", "GET", name))
            for name in values
            for value in values[name]
        ]

    assert outcomes("venn") == outcomes("redis")


@pytest.mark.venn_only
def test_group_of_the_unix_socket(servers, tmp_path_factory):
    path = tmp_path_factory.mktemp("s") / "venn.sock"
    group = grp.getgrgid(1 if os.getuid() == 0 else os.getgroups()[-1])
    assert "no such group" in servers.refuse(unixsocket=path, unixsocketgroup="no-such-group")
    servers.start(unixsocket=path, unixsocketgroup=group.gr_name)
    assert path.stat().st_gid == group.gr_gid


def test_redis_stock_file_starts(servers, tmp_path):
    stock = peer("redis").parents[1] / "etc/redis.conf"
    server = servers.start(stock, dir=tmp_path, pidfile=tmp_path / "pid")
    assert server.client()("SADD", "s", "a") == 1


@pytest.mark.venn_only
def test_settings_that_charts_ship(servers, tmp_path):
    (tmp_path / "chart.conf").write_text(SHIPPED)
    client = servers.start(tmp_path / "chart.conf").client()
    assert client("CONFIG", "GET", "masterauth") == [b"masterauth", b"secret"]


@pytest.mark.parametrize("kind", ["redis", "valkey"])
def test_every_setting_of_a_peer_starts_at_its_default(servers, tmp_path, kind):
    found = servers.start(kind=kind).client()("CONFIG", "GET", "*")
    lines = (b'%s "%s"\n' % pair for pair in zip(found[::2], found[1::2], strict=True))
    (tmp_path / "all.conf").write_bytes(b"".join(lines))
    assert servers.start(tmp_path / "all.conf", dir=tmp_path).client()("PING") == "PONG"
