"""Many shards: redirections, moving slots, and messages."""

import pytest

from harness.cluster import (
    HOST,
    TIMEOUT,
    Shards,
    await_serving,
    ports_serving,
    slot_of,
    start_sentinel,
    tag_within,
)
from harness.data import YEAR_2100_MS
from harness.poll import until
from harness.process import free_port, frozen

pytestmark = pytest.mark.venn_only

TAG = tag_within(0, 99)  # in shard a
SLOT = slot_of(TAG)
ONE, TWO, NEW = (f"{{{TAG}}}{name}" for name in ("one", "two", "new"))
TRYAGAIN = "TRYAGAIN Multiple keys request during rehashing of slot"
# So that a rebalance has few slots to move.
SMALL = {"a": "0-99", "b": "100-199", "c": "200-16383"}


@pytest.fixture
def shards(servers):
    return Shards(servers)


def to(kind, node):
    return f"{kind} {SLOT} {HOST}:{node.port}"


def test_redirections_through_a_move(shards):
    a, b, c = map(shards.client, "abc")
    a.pipeline([["SADD", ONE, 1], ["SADD", TWO, 2]])
    assert b.error("SCARD", ONE) == to("MOVED", shards["a"])
    queued = shards.client("a")
    queued.pipeline([["MULTI"], ["SADD", ONE, 5]])
    shards.open_move(SLOT, "a", "b")
    assert f"[{SLOT}->-{shards.id_of('b')}]".encode() in a("CLUSTER", "NODES")
    assert f"[{SLOT}-<-{shards.id_of('a')}]".encode() in b("CLUSTER", "NODES")
    a(*shards.migration("b", [ONE]))

    assert a("SCARD", TWO) == 1
    assert a.error("SCARD", ONE) == a.error("SADD", NEW, 1) == to("ASK", shards["b"])
    assert queued.error("EXEC") == to("ASK", shards["b"])
    assert queued.error("EXEC") == "ERR EXEC without MULTI"
    assert a.error("SINTER", ONE, TWO) == TRYAGAIN
    assert "non local key" in a.error("EVAL", f"return redis.call('SADD', '{NEW}', 1)", 1, TWO)
    assert "still hold keys" in a.error("CLUSTER", "SETSLOT", SLOT, "NODE", "b")
    assert b.pipeline([["ASKING"], ["SCARD", ONE]])[1] == 1
    assert b.error("SCARD", ONE) == c.error("SCARD", ONE) == to("MOVED", shards["a"])
    b("ASKING")
    assert b.error("SINTER", ONE, TWO) == TRYAGAIN
    assert b.pipeline([["ASKING"], ["MULTI"], ["SCARD", ONE], ["SADD", ONE, 3], ["EXEC"]])[4] == [
        1,
        1,
    ]
    assert b.error("SCARD", ONE) == to("MOVED", shards["a"])

    shards.finish_move(SLOT, "a", "b")
    assert a.error("SCARD", ONE) == c.error("SCARD", ONE) == to("MOVED", shards["b"])
    assert b("SUNION", ONE, TWO) == [b"1", b"2", b"3"]
    assert "All 16384 slots covered" in shards.cli("check")


def test_an_unowned_slot_is_down_and_a_stranger_serves_nothing(servers):
    shards = Shards(servers, {"a": "100-16383"})
    client = shards.client("a")
    assert client.error("GET", ONE) == "CLUSTERDOWN Hash slot not served"
    assert client("SET", "served", 1) == "OK"
    client("CLUSTER", "ADDSLOTS", SLOT)
    assert client("SET", ONE, 1) == "OK"
    stranger = shards.start()
    stranger.await_log("This node is in no shard")
    assert stranger.client().error("GET", "served") == "CLUSTERDOWN The cluster is down"
    client("CLUSTER", "DELSLOTS", SLOT)
    shards["a"].restart()
    shards["a"].await_log("Keys in slots that this shard does not own: 1")


@pytest.mark.parametrize("through", ["log", "rewritten log", "snapshot"])
def test_owners_and_open_moves_are_stored_and_replicated(servers, through):
    shards = Shards(servers, appendonly="no" if through == "snapshot" else "yes")
    early, client = shards.add_replica("a"), shards.client("a")
    shards.reshard("a", "b", 100)
    shards.open_move(200, "a", "c")
    client("FLUSHALL")
    before = client("CLUSTER", "LAYOUT")
    assert before.split(b"\n")[1].endswith(b" 0-99 5461-10922")
    opened = tag_within(200, 200)
    for replica in (early, shards.add_replica("a")):
        reader = replica.client()
        reader("READONLY")
        until(lambda r=reader: str(r.ask("GET", opened)).startswith("ASK"), "the open move")
        assert reader.error("GET", ONE) == to("MOVED", shards["b"])
        assert "only with masters" in reader.error("CLUSTER", "SETSLOT", 1, "STABLE")

    if through != "log":
        client("SAVE" if through == "snapshot" else "BGREWRITEAOF")
        until(lambda: not client.info()["aof_rewrite_in_progress"], "the rewrite")
    shards["a"].kill()
    shards["a"].start()
    client = shards.client("a")
    assert client("CLUSTER", "LAYOUT") == before
    assert client.error("GET", opened) == f"ASK 200 {HOST}:{shards['c'].port}"


def test_a_shard_is_added_filled_and_retired(servers):
    shards = Shards(servers, SMALL)
    shards.client("a").pipeline(("SADD", f"{ONE}{n}", n) for n in range(30))
    shards.reshard("a", "b", 1)
    expected = shards.sets()

    line = f"d {HOST} {(port := free_port())}"
    for name in "abc":
        shards.client(name)("CONFIG", "SET", "cluster-shard", line)
        shards.client(name)("CONFIG", "REWRITE")
    layout = shards.client("a")("CLUSTER", "LAYOUT").decode()
    shards["d"] = shards.start(port, ["cluster-enabled yes", layout])
    shards["b"].restart()
    assert "4 masters" in shards.cli("check")

    def rebalance(**weights):
        pairs = (f"{shards.id_of(name)}={weight}" for name, weight in weights.items())
        shards.cli("rebalance", "--cluster-use-empty-masters", "--cluster-weight", *pairs)

    assert "still has a part" in shards.client("b").error("CLUSTER", "FORGET", "a")
    rebalance(a=0, b=1, c=160, d=1)
    assert shards.sets() == expected
    assert shards.client("d")("DBSIZE") == 30
    shards.pop("a").stop()
    for name in shards:
        shards.client(name).pipeline([["CLUSTER", "FORGET", "a"], ["CONFIG", "REWRITE"]])
    shards["c"].restart()
    assert "30 keys in 3 masters" in shards.cli("check")


@pytest.mark.parametrize("moved", [0, 1, 2, 3])
def test_redis_cli_fixes_a_half_moved_slot(shards, moved):
    keys = [ONE, TWO, NEW]
    shards.client("a").pipeline(("SADD", key, 1) for key in keys)
    expected = shards.sets()
    shards.open_move(SLOT, "a", "b")
    shards.client("a")(*shards.migration("b", [f"{ONE}missing", *keys[:moved]]))
    assert "open" in shards.cli("check", expected=1)
    shards.cli("fix")
    shards.cli("check")
    assert shards.sets() == expected


def test_a_paused_store_does_not_land_in_a_slot_that_has_left(shards):
    writer, admin = shards.client("a"), shards.client("a")
    writer("SADD", ONE, *(f"m{n}" for n in range(60_000)))
    writer("SADD", TWO, "x")
    shards.client("b")("CLUSTER", "SETSLOT", SLOT, "IMPORTING", "a")
    admin("CONFIG", "SET", "slice-microseconds", 1)
    with frozen(shards["a"]):
        writer.write(f"SUNIONSTORE {NEW} {ONE} {TWO}\r\n".encode())
        admin.write(f"CLUSTER SETSLOT {SLOT} MIGRATING b\r\n".encode())
    assert (admin.read(), writer.read()) == ("OK", TRYAGAIN)
    assert admin("CLUSTER", "COUNTKEYSINSLOT", SLOT) == 2


def test_publish_reaches_each_node_once(shards):
    nodes = [*shards.values(), shards.add_replica("a"), shards.add_replica("b")]
    listeners = [node.client() for node in nodes]
    for listener in listeners:
        listener("SUBSCRIBE", "news")
    for number, node in enumerate([*nodes, nodes[0]]):
        assert node.client()("PUBLISH", "news", number) == 1
        for listener in listeners:
            assert listener.read() == [b"message", b"news", b"%d" % number]

    shards["c"].restart()
    listener = shards.client("c")
    listener("SUBSCRIBE", "news")
    shards.client("a")("EVAL", "redis.call('PUBLISH', 'news', 'again')", 0)
    assert listener.read()[2] == b"again"


def test_shard_channels_follow_their_slots(shards, protocol):
    replica = shards.add_replica("a")
    listeners = [node.client(protocol) for node in (shards["a"], replica)]
    for listener in listeners:
        assert listener("SSUBSCRIBE", TAG) == [b"ssubscribe", TAG.encode(), 1]
    assert shards.client("b").error("SSUBSCRIBE", TAG) == to("MOVED", shards["a"])
    assert replica.client()("SPUBLISH", TAG, "up") == 1
    for listener in listeners:
        assert listener.read() == [b"smessage", TAG.encode(), b"up"]
    shards.open_move(SLOT, "a", "b")
    client = shards.client("a")
    assert client("SPUBLISH", TAG, "hi") == 1
    assert client("WAIT", 1, TIMEOUT) == 1
    shards.finish_move(SLOT, "a", "b")
    for listener in listeners:
        assert listener.read() == [b"smessage", TAG.encode(), b"hi"]
        assert listener.read() == [b"sunsubscribe", TAG.encode(), 0]
        assert listener.error("SSUBSCRIBE", TAG) == to("MOVED", shards["b"])
    assert ports_serving(client, SLOT) == [shards["b"].port]


def test_all_of_it_with_tls_users_and_member_deadlines(servers, authority):
    port = free_port()
    lines = [
        "tls-cluster yes",
        "user default off",
        "user admin on >a ~* &* +@all",
        "user node on >n +psync +replconf +ping +cluster|relay",
        "masteruser node",
        "masterauth n",
        "cluster-sentinel-user asker",
        "cluster-sentinel-pass wrong",
    ]
    shards = Shards(servers, SMALL, [port], lines, login=("admin", "a"), tls=authority)
    replica = shards.add_replica("b")
    logins = ["sentinel auth-user {name} admin", "sentinel auth-pass {name} a"]
    users = ["user default off", "user asker on >s +sentinel"]
    start_sentinel(servers, port, shards.ports, *logins, *users, tls=authority)
    shards["a"].await_log("answered AUTH with")
    for node in [*shards.values(), replica]:
        client = shards.client(node)
        client("CONFIG", "SET", "cluster-sentinel-pass", "s")
        await_serving(client)

    a, b, reader = shards.client("a"), shards.client("b"), shards.client(replica)
    a("SADD", ONE, *range(20_000))
    a("SADDEX", ONE, "PXAT", YEAR_2100_MS, "MEMBERS", 2, "ann", 7)
    a("EXPIRE", ONE, 1000)
    shards.reshard("a", "b", SLOT + 1)
    assert a.error("SCARD", ONE) == to("MOVED", shards["b"])
    reader("READONLY")
    until(lambda: reader.ask("SCARD", ONE) == 20_001, "the replica to have the slot")
    for client in (b, reader):
        times = client("SPEXPIRETIME", ONE, "MEMBERS", 3, "ann", 7, 8)
        assert times == [YEAR_2100_MS, YEAR_2100_MS, -1]
        assert 900 < client("TTL", ONE) <= 1001

    reader("SUBSCRIBE", "news")
    a("PUBLISH", "news", "hi")
    assert reader.read() == [b"message", b"news", b"hi"]
    assert b"tls-port" in a("CLUSTER", "SHARDS")[0][3][0]
    assert "1 additional replica" in shards.cli("check")


def test_a_lone_node_s_first_line_must_have_every_slot(servers):
    server = servers.start(cluster_enabled="yes")
    client = server.client()
    other = f"d {HOST} {free_port()}"
    assert "this node's own" in client.error("CONFIG", "SET", "cluster-shard", other)
    client("CONFIG", "SET", "cluster-shard", f"a {HOST} {server.port} 0-16383")
    client("CONFIG", "SET", "cluster-shard", other)
    until(lambda: b"cluster_known_nodes:2" in client("CLUSTER", "INFO"), "the new lines")
    assert client("SET", ONE, 1) == "OK"


def test_unowned_slots_are_warned_of(servers):
    Shards(servers, {"a": "0 16383"})["a"].await_log("Slots that no shard owns: 16382")


def test_a_shard_that_no_sentinel_monitors_takes_no_write(servers):
    port = free_port()
    shards = Shards(servers, SMALL, [port])
    sentinel = start_sentinel(servers, port, {name: shards.ports[name] for name in "bc"})
    shards["a"].await_log("until a Sentinel monitors a")
    client = shards.client("a")
    assert client.error("SET", ONE, 1).startswith("CLUSTERDOWN")
    sentinel.client()("SENTINEL", "MONITOR", "a", HOST, shards.ports["a"], 1)
    until(lambda: client.ask("SET", ONE, 1) == "OK", "the Sentinel's word")
