"""A user is told the names of only those keys that it has some right to."""

import collections

import pytest

from harness.data import names
from harness.resp import Null, Push, encode
from harness.rows import fields

pytestmark = pytest.mark.venn_only

RULES = ["~{k}mine:*", "%W~{k}drop", "&*", "+@all", "(%R~{k}shared +get)"]
VISIBLE = [b"{k}drop", b"{k}mine:1", b"{k}mine:2", b"{k}shared"]
HIDDEN = names(40, "{k}theirs")
CALL = "return redis.call(unpack(ARGV))"


def tenant(server, protocol=2):
    client = server.client(protocol)
    client.pipeline([("ACL", "SETUSER", "u", "on", "nopass", *RULES), ("AUTH", "u", "any")])
    return client


def write_all(client):
    client("MSET", *(word for key in HIDDEN + VISIBLE for word in (key, 1)))


def ways_to_run(client):
    yield client
    yield lambda *request: client("EVAL_RO", CALL, 0, *request)
    yield lambda *request: client.pipeline([("MULTI",), request, ("EXEC",)])[-1][0]


@pytest.mark.parametrize("on_replica", [False, True])
def test_listings(servers, server, client, on_replica):
    write_all(client)
    for run in ways_to_run(tenant(servers.replica_of(server) if on_replica else server)):
        assert sorted(run("KEYS", "*")) == VISIBLE
        assert sorted(run("SCAN", 0, "COUNT", 1000)[1]) == VISIBLE
        assert {run("RANDOMKEY") for _ in range(100)} == {*VISIBLE}


def test_keys_in_a_slot_are_counted_out_among_the_visible(servers):
    server = servers.start(cluster_enabled="yes")
    client, user = server.client(), tenant(server)
    write_all(client)
    slot = client("CLUSTER", "KEYSLOT", "k")
    assert sorted(user("CLUSTER", "GETKEYSINSLOT", slot, 4)) == VISIBLE
    assert len(client("CLUSTER", "GETKEYSINSLOT", slot, 100)) == len(HIDDEN + VISIBLE)


def test_randomkey_is_even_among_rare_keys_and_ends_without_any(server, client):
    client.pipeline(("SET", key, 1) for key in names(3000))
    client("CONFIG", "SET", "slice-microseconds", 50)
    user = tenant(server)
    assert user("RANDOMKEY") is Null.BULK
    write_all(client)
    counts = collections.Counter(user.pipeline([("RANDOMKEY",)] * 600))
    assert sorted(counts) == VISIBLE
    assert all(90 < count < 210 for count in counts.values()), counts


def test_a_selector_without_commands_shows_names_and_no_data(server, client):
    write_all(client)
    user = tenant(server)
    client("ACL", "SETUSER", "u", "(%R~*)")
    assert len(user("KEYS", "*")) == len(HIDDEN + VISIBLE)
    assert user.error("GET", HIDDEN[0]).startswith("NOPERM")


def test_broadcast_tracking(server, client):
    user = tenant(server, 3)
    user("CLIENT", "TRACKING", "ON", "BCAST")
    client("SET", HIDDEN[0], 1)
    write_all(client)
    assert user.read() == Push([b"invalidate", VISIBLE])
    assert user("PING") == "PONG"


def test_keyspace_notifications(server, client):
    client("CONFIG", "SET", "notify-keyspace-events", "KEA")
    user, admin = tenant(server), server.client()
    for listener in (user, admin):
        listener.pipeline([("SUBSCRIBE", "__keyevent@0__:set"), ("PSUBSCRIBE", "__keyspace*")])
    client.pipeline([("SET", "secret", 1), ("SET", VISIBLE[0], 1)])
    assert admin.read()[2] == b"__keyspace@0__:secret"
    assert user.read()[2:] == [b"__keyspace@0__:" + VISIBLE[0], b"set"]
    assert user.read() == [b"message", b"__keyevent@0__:set", VISIBLE[0]]
    user.write(encode("PING"))
    assert user.read()[0] == b"pong"


def test_the_channels_of_other_keys_are_not_listed(server):
    shown = [b"__keyspace@0__:" + VISIBLE[0], b"news"]
    listener = server.client()
    listener.pipeline(("SUBSCRIBE", channel) for channel in [*shown, "__keyspace@0__:secret"])
    assert sorted(tenant(server)("PUBSUB", "CHANNELS")) == shown


def test_hot_keys(server, client):
    client("HOTKEYS", "START", "METRICS", 2, "CPU", "NET", "COUNT", 4)
    client.pipeline(("SET", key, "x" * 1000) for key in HIDDEN)
    write_all(client)
    report = fields(tenant(server)("HOTKEYS", "GET")[0])
    assert sorted(report["by-net-bytes"][::2]) == sorted(report["by-cpu-time-us"][::2]) == VISIBLE
