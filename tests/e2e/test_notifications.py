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
        ("Em", "SUNIONSTORE d k; GETDEL k; SPOP k; SET k 1 GET", "keymiss keymiss keymiss"),
        ("A", "SET k 1", ""),
    ],
)
def test_classes_choose_events_in_order(server, client, classes, commands, events):
    listener = listen(server, classes)
    client.pipeline(command.split() for command in commands.split(";"))
    assert heard(listener) == [(f"__keyevent@0__:{event}", "k") for event in events.split()]


def test_the_channels_for_fields_are_redis_s(servers):
    lines = """HSET h a 1 bb 2 a 3; HDEL h a a absent; HSETNX h c 1; HINCRBY h c 1
        HINCRBYFLOAT h c 1
        HEXPIRE h 99 FIELDS 2 c absent; HPERSIST h FIELDS 2 c bb; HSETEX h EX 99 FIELDS 2 d 1 e 2
        HSETEX h PXAT 1 FIELDS 1 f 1; HGETEX h PERSIST FIELDS 2 d c; HGETDEL h FIELDS 2 d d
        HEXPIRE h 0 FIELDS 3 bb c e; ZADD z 1 a; SET string 1"""
    commands = [line.split() for line in lines.replace(";", "\n").splitlines()]
    commands += [("HSET", "a|b\nc", "d\ne", 1), ("HSET", "a|b", "d\ne", 1)]
    streams = []
    for server in (servers.start(), servers.start(kind="redis")):
        listener = listen(server, "AKSTIV")
        server.client().pipeline(commands)
        streams.append(heard(listener))
    assert streams[0] == streams[1]


@pytest.mark.venn_only
def test_only_the_members_that_changed_are_named(server, client):
    listener = listen(server, "sS")
    lines = """SADD s a b a; SADD s b c; SREM s a absent; SEXPIRE s 99 MEMBERS 2 b absent
        SPERSIST s MEMBERS 2 b c; SMOVE s t b; SPOP s 5; SPOP t; HSET h f 1"""
    client.pipeline(line.split() for line in lines.replace(";", "\n").splitlines())
    assert [f"{channel[-1]} {message}" for channel, message in heard(listener)] == [
        *("s sadd|1:a,1:b", "s sadd|1:c", "s srem|1:a", "s sexpire|1:b", "s spersist|1:b"),
        *("s srem|1:b", "t sadd|1:b", "s spop|1:c", "t spop|1:b"),
    ]


@pytest.mark.venn_only
@pytest.mark.parametrize(("add", "expire"), [("SADD", "SPEXPIRE"), ("HSET", "HPEXPIRE")])
def test_a_departure_is_announced_with_who_left(server, client, add, expire):
    word, event = ("MEMBERS", b"sexpired") if add == "SADD" else ("FIELDS", b"hexpired")
    client(add, "room", "ann", "ann", "bob", "bob")
    client("CONFIG", "SET", "notify-keyspace-events", "shT")
    listener = server.client()
    listener("SUBSCRIBE", b"__subkeyevent@0__:" + event)
    for member in (b"ann", b"bob"):  # The second takes the key with it.
        client(expire, "room", 1, word, 1, member)
        assert listener.read()[2] == b"4:room|3:" + member


@pytest.mark.venn_only
def test_members_are_named_only_to_users_of_the_key(server, client):
    listener = listen(server, "sSTIV")
    client("ACL", "SETUSER", "u", "on", "nopass", "+@all", "&*", "~mine")
    channels = ["space@0__:secret", "spaceitem@0__:secret\nmine", "spaceevent@0__:sadd|secret"]
    server.client()("SUBSCRIBE", *(f"__subkey{channel}" for channel in channels))
    user = server.client()
    user("AUTH", "u", "any")
    assert user("PUBSUB", "CHANNELS") == []
    user("PSUBSCRIBE", "__*")
    client("SADD", "secret", "mine")
    assert (len(heard(listener)), heard(user)) == (4, [])


@pytest.mark.venn_only
@pytest.mark.parametrize(("rights", "messages"), [("%R~*", 2), ("%W~*", 1), ("(%R~*)", 1)])
def test_members_are_named_only_to_users_that_may_read_them(server, client, rights, messages):
    client("CONFIG", "SET", "notify-keyspace-events", "sET")
    client("ACL", "SETUSER", "u", "on", "nopass", "+@all", "&*", rights)
    user = server.client()
    user("AUTH", "u", "any")
    user("PSUBSCRIBE", "__*")
    client("SADD", "tokens", "secret")
    assert len(heard(user)) == messages


@pytest.mark.venn_only
def test_a_replica_names_the_last_members_that_expire(servers):
    primary = servers.start()
    listener = listen(servers.replica_of(primary), "sT")
    primary.client()("SADDEX", "room", "PX", 50, "MEMBERS", 1, "ann")
    while (message := listener.read())[2] != b"__subkeyevent@0__:srem":
        pass
    assert message[3] == b"4:room|3:ann"


def test_hits_and_misses_are_redis_s(servers):
    pair = [servers.start(), servers.start(kind="redis")]
    clients, watchers = ([server.client() for server in pair] for _ in range(2))
    for command in Workload(f"{SEED}/misses").commands(1500):
        if command[0] in UNPREDICTABLE:
            continue
        counts = []
        for client, watcher in zip(clients, watchers, strict=True):
            watcher("CONFIG", "RESETSTAT")
            client.ask(*command)
            stats = watcher.info("stats")
            counts.append((stats["keyspace_hits"], stats["keyspace_misses"]))
        # A command that fails may do so before or after its lookups.
        assert stats["total_error_replies"] or counts[0] == counts[1], b" ".join(command)[:300]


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
