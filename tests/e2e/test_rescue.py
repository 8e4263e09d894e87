"""A full sync destroys no write that the primary never had, and raises no false alarm."""

import pytest

from harness.data import assert_replicated, contents, fill, names
from harness.disk import FALLIBLE_DISK, full_disk
from harness.poll import until
from harness.servers import await_info

pytestmark = pytest.mark.venn_only

storage = pytest.mark.parametrize("stored", [{"save": "3600 1"}, {"appendonly": "yes"}], ids=str)


def rescues(server):
    return sorted(server.dir.glob("dump.rdb.rescued-*"))


def open_rescue(servers, path):
    folder = servers.folder()
    (folder / "dump.rdb").write_bytes(path.read_bytes())
    return contents(servers.start(dir=folder))


def await_logged(server):
    await_info(server.client(), aof_rewrite_in_progress=0, aof_rewrite_scheduled=0)


def restart_empty(primary, replica):
    primary.kill()
    primary.start()
    primary.client()("SADD", "after", primary.pid)
    await_info(primary.client(), connected_slaves=1)  # Redis takes a new id for its first replica
    assert_replicated(primary, replica)


@storage
@pytest.mark.parametrize("kind", ["venn", "redis"])
def test_a_primary_that_restarts_empty(servers, stored, kind):
    primary = servers.start(kind=kind)
    replica = servers.replica_of(primary, **stored)
    fill(primary.client())
    assert_replicated(primary, replica)
    expected = contents(replica)
    restart_empty(primary, replica)

    (path,) = rescues(replica)
    assert open_rescue(servers, path) == expected
    assert " # ERROR: the primary never had" in replica.log
    state = replica.client().info("replication")
    assert (state["rescue_snapshots"], state["rescue_last_snapshot"]) == (1, f'"{path.name}"')
    path.unlink()
    assert replica.client().info("replication")["rescue_snapshots"] == 0


@storage
def test_the_replica_restarts_too(servers, stored):
    primary = servers.start()
    primary.client()("SADD", "s", "a")
    replica = servers.replica_of(primary, **stored)
    assert replica.stop() == 0
    primary.restart()
    primary.client()("SADD", "s", "b")
    replica.start()
    assert_replicated(primary, replica)
    assert len(rescues(replica)) == 1


def test_a_primary_that_restarts_from_an_older_snapshot(servers):
    primary = servers.start()
    primary.client().pipeline([("SADD", "s", "saved"), ("SAVE",), ("SADD", "s", "unsaved")])
    replica = servers.replica_of(primary, appendonly="yes")
    restart_empty(primary, replica)
    assert len(rescues(replica)) == 1


@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.parametrize("went_on_alone", [False, True])
def test_a_former_primary_rejoins(servers, is_killed, went_on_alone):
    old = servers.start(appendonly="yes", repl_backlog_size=1)
    new = servers.replica_of(old, repl_backlog_size=1)
    old.client()("SADD", "s", "shared", "removed")
    assert_replicated(old, new)
    new.client().pipeline([("REPLICAOF", "NO", "ONE"), ("DEL", "s"), ("SADD", "t", *names(9000))])
    if went_on_alone:
        old.client()("SADD", "s", "only here")
    expected = contents(old)
    if is_killed:
        old.kill()
        old.start()
    old.client()("REPLICAOF", "127.0.0.1", new.port)
    assert_replicated(new, old)
    assert new.client().info("stats")["sync_full"] == 1
    assert [open_rescue(servers, path) for path in rescues(old)] == [expected] * went_on_alone


@storage
@pytest.mark.parametrize("kind", ["venn", "redis"])
def test_ordinary_restarts_rescue_nothing(servers, stored, kind):
    primary = servers.start(kind=kind, **stored)
    primary.client()("SADD", "early", "a")
    replica = servers.replica_of(primary, **stored)
    for number, node in enumerate([primary, replica, primary] if kind == "venn" else [replica] * 2):
        await_logged(replica)
        if "appendonly" in stored:
            node.kill()
            node.start()
        else:
            node.restart()
        primary.client().pipeline([("FLUSHDB",), ("SADD", f"s{number}", "a")])
        assert_replicated(primary, replica)
    assert rescues(replica) == []


def test_the_largest_and_the_newest_are_kept(servers):
    primary = servers.start()
    primary.client()("SADD", "s", *names(1000))
    replica = servers.replica_of(primary, appendonly="yes", max_rescue_snapshots=2)
    expected = [contents(replica)]
    for _ in range(4):
        expected[1:] = [contents(replica)]
        restart_empty(primary, replica)
    assert [open_rescue(servers, path) for path in rescues(replica)] == expected


def test_the_sync_is_refused_while_the_data_cannot_be_saved(servers):
    primary = servers.start()
    primary.client()("SADD", "s", *names(10_000))
    replica = servers.replica_of(primary, save="3600 1", under=FALLIBLE_DISK)
    client = replica.client()
    with full_disk(replica, 4096):
        primary.restart()
        replica.await_log("cannot be saved aside")
        assert client("SCARD", "s") == 10_000
        await_info(client, rescue_last_status="err", master_link_status="down")
    until(lambda: client("SCARD", "s") == 0, "the sync")
    await_info(client, rescue_last_status="ok", rescue_snapshots=1)


def test_a_server_that_stores_nothing_rescues_nothing(servers):
    primary = servers.start()
    primary.client()("SADD", "s", "a")
    replica = servers.replica_of(primary)
    restart_empty(primary, replica)
    assert list(replica.dir.iterdir()) == []
