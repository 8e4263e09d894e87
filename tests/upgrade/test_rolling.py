"""An upgrade that rolls: replicas first, and then a failover. See scripts/test-upgrade."""

import os

import pytest

from harness import programs
from harness.data import assert_replicated, contents, fill, names
from harness.servers import Servers, await_link, syncs


@pytest.fixture
def servers(tmp_path, monkeypatch):
    def binary(kind):
        return os.environ["VENN_EARLIER"] if kind == "earlier" else programs.binary(kind)

    monkeypatch.setattr("harness.servers.binary", binary)
    with Servers(tmp_path) as servers:
        yield servers


class OnlySetsAndStrings:
    """A client that leaves out the types that 0.2.0 lacks."""

    def __init__(self, client):
        self.client = client

    def pipeline(self, commands):
        self.client.pipeline(command for command in commands if command[0][0] not in "HZ")


def write(client, tag):
    client("SADD", f"{tag}:a", *names(3000))
    client("SADD", f"{tag}:b", *names(2000), *range(1000))
    client("SQUERYSTORE", f"{tag}:either", "k1 ^ k2", 2, f"{tag}:a", f"{tag}:b")
    client("SIMPORT", f"{tag}:ids", "ROARING32", client("SEXPORT", "set:dense", "ROARING32"))


def test_a_new_replica_follows_and_then_leads(servers):
    old = servers.start(kind="earlier")
    fill(OnlySetsAndStrings(old.client()))
    write(old.client(), "before")
    new = servers.replica_of(old)
    write(old.client(), "streamed")
    assert_replicated(old, new)
    assert syncs(old) == (1, 0)

    old.client()("FAILOVER")
    await_link(old.client(), "up")
    write(new.client(), "after")
    assert_replicated(new, old, servers.replica_of(new, kind="earlier"))
    assert syncs(new) == (1, 1)


def test_deadlines_reach_a_new_replica(servers):
    old = servers.start(kind="earlier")
    old.client()("SADDEX", "room", "EX", 1000, "MEMBERS", 1, "ann")
    new = servers.replica_of(old)
    old.client()("SADDEX", "room", "EX", 2000, "MEMBERS", 1, "bob")
    assert_replicated(old, new)
    ask = ("SPEXPIRETIME", "room", "MEMBERS", 2, "ann", "bob")
    assert new.client()(*ask) == old.client()(*ask)


@pytest.mark.parametrize("storage", [{"save": "3600 1"}, {"appendonly": "yes"}])
def test_a_folder_opens(servers, storage):
    old = servers.start(kind="earlier", **storage)
    fill(OnlySetsAndStrings(old.client()))
    write(old.client(), "stored")
    expected = contents(old)
    old.stop()
    assert contents(servers.start(dir=old.dir, **storage)) == expected


def test_keys_migrate_both_ways(servers):
    old, new = servers.start(kind="earlier"), servers.start()
    old.client()("SADD", "s", *names(3000))
    expected = contents(old)
    for source, target in [(old, new), (new, old)]:
        source.client()("MIGRATE", "127.0.0.1", target.port, "s", 0, 10_000)
        assert contents(target) == expected
