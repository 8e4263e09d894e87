"""Keyspace notifications."""

import pytest

from harness.events import heard, listen
from harness.workload import SEED, UNPREDICTABLE, Workload


def test_random_commands_announce_what_they_do_on_redis(servers):
    pair = [servers.start(), servers.start(kind="redis")]
    clients = [server.client() for server in pair]
    listeners = [listen(server, "EA") for server in pair]
    for command in Workload(f"{SEED}/notifications").commands(4000):
        if command[0] in UNPREDICTABLE:
            continue
        for client in clients:
            client.ask(*command)
        ours, theirs = (sorted(heard(listener)) for listener in listeners)
        assert ours == theirs, f"VENN_SEED={SEED}: {b' '.join(command)[:300]}"


@pytest.mark.parametrize(
    ("classes", "commands", "events"),
    [
        ("Es", "SADD k 1 2 3; SPOP k; SET other 1; SPOP k 5", "sadd spop spop"),
        ("EA", "SADD k 1; SPOP k; SET k 1 EX 100; PERSIST k", "sadd spop del set expire persist"),
        (
            "Enoc",
            "SADD k 1; SADD k 2; SET k 1; SET k 2",
            "new overwritten type_changed overwritten",
        ),
        ("Em", "GET k; TTL k; SET k 1; GET k", "keymiss keymiss"),
        ("A", "SET k 1", ""),
    ],
)
def test_classes_choose_events_in_order(server, client, classes, commands, events):
    listener = listen(server, classes)
    client.pipeline(command.split() for command in commands.split(";"))
    assert heard(listener) == [(f"__keyevent@0__:{event}", "k") for event in events.split()]


def test_expiry_and_eviction_are_announced_unasked(server, client):
    listener = listen(server, "Kxe")
    client.pipeline([("SELECT", 2), ("SET", "brief", 1, "PX", 1), ("SET", "spare", 1)])
    assert listener.read()[2:] == [b"__keyspace@2__:brief", b"expired"]
    client("CONFIG", "SET", "maxmemory-policy", "allkeys-lfu", "maxmemory", 1)
    assert listener.read()[2:] == [b"__keyspace@2__:spare", b"evicted"]


def test_a_replica_announces_what_it_applies(servers):
    primary = servers.start()
    listener = listen(servers.replica_of(primary), "KA")
    primary.client()("SADD", "s", 1)
    assert listener.read()[2:] == [b"__keyspace@0__:s", b"sadd"]
