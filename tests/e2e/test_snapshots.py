"""Snapshots across restarts and faults."""

import os
import signal

import pytest

from harness.data import contents, fill, names
from harness.disk import FALLIBLE_DISK, flip_middle_byte, full_disk
from harness.poll import until
from harness.servers import await_info


def save_in_background(client):
    client("BGSAVE")
    await_info(client, rdb_bgsave_in_progress=0)


@pytest.mark.parametrize("save", [lambda client: client("SAVE"), save_in_background])
def test_snapshot_survives_a_crash(server, client, save):
    fill(client)
    expected = contents(server)
    save(client)
    assert client.info("persistence")["rdb_changes_since_last_save"] == 0
    client("SADD", "unsaved", "a")
    server.kill()
    server.start()
    assert contents(server) == expected


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_signal_saves_by_default(servers, how):
    server = servers.start(save=None, dbfilename="sets.rdb")
    client = server.client()
    assert client("CONFIG", "GET", "save") == [b"save", b"3600 1 300 100 60 10000"]
    client("SADD", "s", "a")
    assert server.stop(how) == 0
    assert [path.name for path in server.dir.iterdir()] == ["sets.rdb"]
    server.start()
    assert server.client()("SMEMBERS", "s") == [b"a"]


@pytest.mark.parametrize(
    ("points", "option", "kept"),
    [("", "", 0), ("", "SAVE", 1), ("3600 1", "", 1), ("3600 1", "NOSAVE", 0)],
)
def test_shutdown_options(servers, points, option, kept):
    server = servers.start(save=points)
    client = server.client()
    client("SADD", "s", "a")
    client.last_words(f"SHUTDOWN {option}\r\n".encode())
    assert server.wait() == 0
    server.start()
    assert server.client()("EXISTS", "s") == kept


def test_save_point(servers):
    server = servers.start(save="1 2")
    client = server.client()
    started = client("LASTSAVE")
    client("SADD", "s", "a", "b")
    until(lambda: client("LASTSAVE") > started, "the save point")
    server.kill()
    server.start()
    assert server.client()("SCARD", "s") == 2


def test_background_save_holds_one_instant(server, client):
    client("SADD", "s", *names(200_000))
    client.pipeline([("BGSAVE",), ("SREM", "s", *names(1000)), ("SADD", "later", "a")])
    await_info(client, rdb_bgsave_in_progress=0, rdb_last_bgsave_status="ok")
    server.restart()
    assert server.client().pipeline([("SCARD", "s"), ("DBSIZE",)]) == [200_000, 1]


def test_full_disk_refuses_writes_until_it_recovers(servers):
    server = servers.start(under=FALLIBLE_DISK, save="3600 1")
    client = server.client()
    client.pipeline([("SADD", "s", "a"), ("SAVE",), ("SADD", "big", *names(10_000))])
    last_good = (server.dir / "dump.rdb").read_bytes()
    with full_disk(server, room=1000):
        save_in_background(client)
        assert client.info("persistence")["rdb_last_bgsave_status"] == "err"
        assert client.error("SADD", "s", "b").startswith("MISCONF")
        assert client("SMEMBERS", "s") == [b"a"]
        assert [path.read_bytes() for path in server.dir.iterdir()] == [last_good]
    save_in_background(client)
    assert client("SADD", "s", "b") == 1


@pytest.mark.venn_only
def test_failed_save_on_shutdown_keeps_the_data_in_service(servers):
    server = servers.start(under=FALLIBLE_DISK, save="3600 1")
    server.client()("SADD", "s", *names(10_000))
    with full_disk(server, room=1000):
        assert "Errors trying to SHUTDOWN" in server.client().error("SHUTDOWN")
        os.kill(server.pid, signal.SIGTERM)
        until(lambda: server.log.count("Cannot shut down safely") == 2, "the second refusal")
        assert server.client()("SCARD", "s") == 10_000
    assert server.stop() == 0


@pytest.mark.venn_only
def test_damaged_snapshot_stops_the_start(servers, server, client):
    fill(client)
    client("SAVE")
    server.stop()
    damaged = flip_middle_byte(server.dir / "dump.rdb")
    assert "dump.rdb" in servers.refuse(dir=server.dir, save=None)
    assert (server.dir / "dump.rdb").read_bytes() == damaged


def test_servers_share_a_working_folder(servers):
    folder = servers.folder()
    clients = [servers.start(dir=folder, save=None).client() for _ in range(3)]
    for n, client in enumerate(clients):
        client("SADD", f"s{n}", *names(50_000))
    for client in clients:
        client("BGSAVE")
    for client in clients:
        await_info(client, rdb_bgsave_in_progress=0, rdb_last_bgsave_status="ok")
    reader = servers.start(dir=folder).client()
    (key,) = reader("KEYS", "*")
    assert reader("SCARD", key) == 50_000
