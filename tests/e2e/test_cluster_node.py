"""One node in Cluster mode, and the settings of many."""

import random
import re

import pytest

from harness.cluster import HOST, SLOTS, await_serving, slot_of
from harness.poll import until
from harness.proxy import Proxy

pytestmark = pytest.mark.venn_only

# Commas part the requests of one connection, and _ stands for a space.
AS_IN_REDIS = """
CLUSTER KEYSLOT 123456789, CLUSTER KEYSLOT {}a, CLUSTER KEYSLOT a{b}{c}, CLUSTER KEYSLOT {{a}}
CLUSTER KEYSLOT }{a, CLUSTER KEYSLOT é{ü}, CLUSTER KEYSLOT, CLUSTER NONSENSE
SADD {a}1 1 2, SADD {a}2 2, SINTER {a}1 {a}2, SINTER a b, SINTERSTORE a {a}1 b, SMOVE a b 1
SINTERCARD 2 a b, SINTERCARD 3 a b, MSET a 1 b 2, MSET a 1 {a}3 2, DEL a b, RENAME a b, WATCH a b
PFCOUNT a b, BITOP AND a b, MSETEX 2 a 1 b 2, MIGRATE h 1 _ 0 1 KEYS a b
CLUSTER COUNTKEYSINSLOT 15495, CLUSTER COUNTKEYSINSLOT 16384, CLUSTER COUNTKEYSINSLOT x
CLUSTER GETKEYSINSLOT 1 5, CLUSTER GETKEYSINSLOT 15495 0, CLUSTER GETKEYSINSLOT 1 -1
SELECT 0, SELECT 1, MOVE a 1, SWAPDB 0 0, COPY a {a}4 DB 1, COPY a {a}4 DB 0, COPY a b
READONLY, READWRITE, ASKING, SSUBSCRIBE a b, SPUBLISH a b
SORT {a}1 BY w*, SORT {a}1 BY {a}w*, SORT {a}1 BY nosort, SORT {a}1 GET w*, SORT {a}1 GET {b}*
SORT {a}1 GET #, SORT {a}1 GET {a}*, SORT {a}1 BY *{a}
MULTI, SET a 1, SET b 2, EXEC, GET b
MULTI, SINTER a b, SET a 1, EXEC
MULTI, SET a 1, SET {a}5 2, PING, EXEC
MULTI, SET a 1, SPUBLISH b 2, EXEC
WATCH b, MULTI, SET a 1, EXEC
EVAL return_1 2 a b, EVAL return_redis.call('get','b') 1 a
EVAL return_redis.pcall('mget','a','b') 0
EVAL #!lua⏎return_redis.pcall('get','b') 1 a
EVAL #!lua⏎redis.call('get','a')_return_redis.pcall('get','b') 0
EVAL #!lua_flags=allow-cross-slot-keys⏎return_redis.call('get','b') 1 a
EVAL #!lua_flags=no-cluster⏎return_1 0
CLUSTER SETSLOT 16384 STABLE, CLUSTER SETSLOT 1 STABLE, CLUSTER SETSLOT 1 NODE x
CLUSTER SETSLOT 1 MIGRATING x, CLUSTER SETSLOT 1 IMPORTING x, CLUSTER SETSLOT 1 ELSE
CLUSTER REPLICAS x, CLUSTER ADDSLOTSRANGE 5 4, CLUSTER DELSLOTS 1 1
"""


def test_replies_match_redis(servers):
    ours = servers.start(cluster_enabled="yes").client()
    theirs = servers.start(kind="redis", cluster_enabled="yes").client()
    theirs("CLUSTER", "ADDSLOTSRANGE", 0, SLOTS - 1)
    await_serving(theirs)
    differences = []
    for request in re.split(r", |\n", AS_IN_REDIS.strip()):
        words = [word.replace("_", " ").replace("⏎", "\n").strip() for word in request.split()]
        if (our := ours.ask(*words)) != (their := theirs.ask(*words)):
            differences.append((request, our, their))
    assert differences == []
    for client in (ours, theirs):
        assert client.info().items() >= {"redis_mode": "cluster", "cluster_enabled": 1}.items()
        assert client("COMMAND", "INFO", "ssubscribe")[0][3:6] == [1, -1, 1]
    shards = [client("CLUSTER", "SHARDS")[0] for client in (ours, theirs)]
    assert shards[0][:3] == shards[1][:3]
    assert shards[0][3][0][::2] == shards[1][3][0][::2]


def test_expressions_keep_to_one_slot(servers):
    client = servers.start(cluster_enabled="yes").client()
    assert client("SQUERYSTORE", "{a}0", "k1 & k2", 2, "{a}1", "{a}2") == 0
    for request in ("SQUERY k1&k2 2 a b", "SQUERYSTORE b k1 1 a", "SQUERYTOP k1 2 a b"):
        assert client.error(*request.split()).startswith("CROSSSLOT")


def test_it_is_ready_at_once_and_takes_a_set_up_script(servers, protocol):
    server = servers.start(cluster_enabled="yes")
    client = server.client(protocol)
    own = client("CLUSTER", "MYID")
    assert re.fullmatch(rb"[0-9a-f]{40}", own)
    assert b"cluster_state:ok\r\ncluster_slots_assigned:16384" in client("CLUSTER", "INFO")
    assert client("CLUSTER", "SLOTS") == [[0, 16383, [HOST.encode(), server.port, own, []]]]
    line = f"{own.decode()} {HOST}:{server.port}@0 myself,master - 0 0 0 connected 0-16383\n"
    assert client("CLUSTER", "NODES").removeprefix(b"txt:") == line.encode()
    assert client("CLUSTER", "ADDSLOTSRANGE", 0, 16383) == "OK"
    assert "owns every slot" in client.error("CLUSTER", "DELSLOTS", 1)
    assert "no cluster bus" in client.error("CLUSTER", "MEET", HOST, 1)
    assert "only for the log" in client.error("SLOTRECORD", 1, "x", "", "")
    assert client.error("FAILOVER").startswith("ERR FAILOVER not allowed in cluster mode.")


def test_a_client_is_told_the_address_that_reached_the_node_or_the_announced_one(servers):
    server = servers.start(cluster_enabled="yes", bind="127.0.0.2 127.0.0.1")
    direct = server.client(address=("127.0.0.2", server.port))
    assert direct("CLUSTER", "SLOTS")[0][2][:2] == [b"127.0.0.2", server.port]
    proxy = Proxy(server.port)
    servers.callback(proxy.close)
    client = server.client(address=(HOST, proxy.port))

    def told(name, value):
        client("CONFIG", "SET", f"cluster-{name}", value)
        host, port, _, more = client("CLUSTER", "SLOTS")[0][2]
        return host if isinstance(host, bytes) else None, port, more

    assert told("announce-port", 7000) == (b"127.0.0.1", 7000, [])
    assert told("announce-ip", "10.0.0.1") == (b"10.0.0.1", 7000, [])
    assert told("announce-hostname", "v") == (b"10.0.0.1", 7000, [b"hostname", b"v"])
    assert told("preferred-endpoint-type", "hostname") == (b"v", 7000, [b"ip", b"10.0.0.1"])
    assert told("preferred-endpoint-type", "unknown-endpoint")[0] is None
    assert "DNS name" in client.error("CONFIG", "SET", "cluster-announce-ip", "a\nb")


def test_each_slot_lists_just_its_keys_whatever_happens_to_them(servers):
    server = servers.start(cluster_enabled="yes", appendonly="yes")
    client, rng = server.client(), random.Random(1)

    def check(node):
        reader = node.client()
        keys = reader("KEYS", "*")
        for tag in "abc":
            wanted = sorted(key for key in keys if key.startswith(b"{%s}" % tag.encode()))
            assert reader("CLUSTER", "COUNTKEYSINSLOT", slot_of(tag)) == len(wanted)
            assert sorted(reader("CLUSTER", "GETKEYSINSLOT", slot_of(tag), 9999)) == wanted
            assert len(reader("CLUSTER", "GETKEYSINSLOT", slot_of(tag), 3)) == min(len(wanted), 3)

    client("SET", "{c}flushed", 1)
    client("FLUSHALL")
    client.pipeline(("SADD", f"{{a}}{n}", 1) for n in range(2500))
    forms = ["SADD K 1", "SREM K 1", "DEL K", "SUNIONSTORE K K K", "COPY K K", "PEXPIRE K 1"]
    for form in rng.choices([*forms, "RENAME K K"], k=1000):
        tag = rng.choice("ab")
        client.ask(*(f"{{{tag}}}{rng.randrange(60)}" if w == "K" else w for w in form.split()))
    until(lambda: "expires=0" in client.info("keyspace")["db0"], "the keys to expire")
    check(server)
    replica = servers.replica_of(server, cluster_enabled="yes")
    check(replica)
    reader = replica.client()
    assert reader.error("SCARD", "{a}99") == f"MOVED {slot_of('a')} {HOST}:{server.port}"
    assert reader.pipeline([["READONLY"], ["SCARD", "{a}99"]]) == ["OK", 1]
    server.restart()
    check(server)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cluster-shard b h 2 100-200", "slot 100 is already in shard a"),
        ("cluster-shard b h 2 200 200", "slot 200 is already in shard b"),
        ("cluster-shard b h 2 300-200", '"300-200" is no slot'),
        ("cluster-shard b h 2 16384", '"16384" is no slot'),
        ("cluster-shard b h 2 200-", '"200-" is no slot'),
        ("cluster-shard b h 200-300", "a port must be"),
        ("cluster-shard b h", "expected NAME HOST PORT"),
        ("cluster-shard a h 2", "there is already a shard named a"),
        ("cluster-shard b h 1", "shard a already has that address"),
        ("cluster-shard 'b c' h 2", "a shard's name is"),
        ("cluster-sentinel h", "expected HOST PORT"),
    ],
)
def test_a_bad_line_stops_the_start(servers, tmp_path, line, cause):
    conf = tmp_path / "venn.conf"
    conf.write_text(f"cluster-enabled yes\r\nCLUSTER-SHARD\ta h 1 0-100\r\n\r\n{line}\r\n")
    assert f'{conf}:4: "{line.split()[0]}": {cause}' in servers.refuse(conf)


def test_what_cluster_mode_cannot_serve_stops_the_start(servers):
    assert "needs cluster-enabled" in servers.refuse(cluster_shard="a h 1")
    assert "needs cluster-shard" in servers.refuse(cluster_enabled="yes", cluster_sentinel="h 1")
    plain = servers.start()
    plain.client().pipeline([["SELECT", 3], ["SET", "a", 1], ["SAVE"]])
    assert "uses database 3" in servers.refuse(dir=plain.dir, cluster_enabled="yes")


def test_with_the_mode_off_its_commands_are_refused(client):
    for request in ("CLUSTER SLOTS", "CLUSTER KEYSLOT a", "ASKING", "READONLY", "READWRITE"):
        assert client.error(*request.split()) == "ERR This instance has cluster support disabled"
