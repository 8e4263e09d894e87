"""All nodes come to tell clients the same, without an operator."""

import shutil

import pytest

from harness.cluster import HOST, Shards, ports_serving, slot_of, tag_within
from harness.poll import until
from harness.process import free_port
from harness.programs import ROOT, peer, run

pytestmark = pytest.mark.venn_only

TAG = tag_within(0, 99)  # in shard a
SLOT, KEY = slot_of(TAG), f"{{{TAG}}}s"


def await_owner(shards, owner):
    for name in shards:
        client = shards.client(name)
        until(lambda c=client: ports_serving(c, SLOT) == [shards[owner].port], f"{name} to agree")


@pytest.mark.parametrize("told", ["a", "b"])
def test_either_end_finishes_a_move_for_all(servers, told):
    shards = Shards(servers)
    shards.client("a")("SADD", KEY, 1)
    shards.open_move(SLOT, "a", "b")
    shards.client("a")(*shards.migration("b", [KEY]))
    shards.client(told)("CLUSTER", "SETSLOT", SLOT, "NODE", "b")
    await_owner(shards, "b")
    assert shards.client("b")("SCARD", KEY) == 1
    shards.cli("check")


@pytest.mark.parametrize(("told", "owner"), [("c", "b"), ("c", "c"), ("b", "b")])
def test_a_mistaken_owner_is_corrected(servers, told, owner):
    shards = Shards(servers)
    shards.client("a")("SADD", KEY, 1)
    shards.client(told)("CLUSTER", "SETSLOT", SLOT, "NODE", owner)
    await_owner(shards, "a")


def test_a_move_that_ends_too_early_is_opened_again(servers):
    shards = Shards(servers)
    source, target = shards.client("a"), shards.client("b")
    for move in [("a", "b"), ("b", "a")]:  # Earlier moves, however recent, change nothing.
        shards.open_move(SLOT, *move)
        shards.finish_move(SLOT, *move)
    source("SADD", KEY, 1)
    shards.open_move(SLOT, "a", "b")
    target("CLUSTER", "SETSLOT", SLOT, "NODE", "b")
    until(lambda: b"-<-" in target("CLUSTER", "NODES"), "the target to import again")
    await_owner(shards, "a")
    shards.finish_move(SLOT, "a", "b")
    assert target("SCARD", KEY) == 1


def test_a_finished_move_is_not_undone_by_a_source_that_missed_its_end(servers):
    shards = Shards(servers)
    source, target, earlier = shards["a"], shards.client("b"), servers.folder()
    shards.client("a")("SADD", KEY, "old")
    shards.open_move(SLOT, "a", "b")
    source.stop()
    shutil.copytree(source.dir, earlier, dirs_exist_ok=True)
    source.start()
    shards.finish_move(SLOT, "a", "b")
    target("SADD", KEY, "new")
    source.stop()
    shutil.copytree(earlier, source.dir, dirs_exist_ok=True)
    source.start()
    await_owner(shards, "b")
    assert sorted(target("SMEMBERS", KEY)) == [b"new", b"old"]


@pytest.mark.parametrize("save", ["", "3600 1"])
def test_a_slot_s_owner_outlives_a_kill_with_the_log_off(servers, save):
    shards = Shards(servers, appendonly="no", save=save)
    shards.client("a")("SAVE")
    shards.open_move(SLOT, "a", "b")
    shards.finish_move(SLOT, "a", "b")
    for node in shards.values():
        node.kill()
    for node in shards.values():  # alone, so that no other node can tell it
        node.start()
        assert ports_serving(node.client(), SLOT) == [shards["b"].port]
        node.stop()


@pytest.mark.parametrize(
    "fixture",
    [
        "venn-0.2-slots.rdb",
        "venn-0.2-slots.aof",
        "venn-rdb-9.rdb",
        "venn-rdb-9.aof",
        "venn-rdb-9.slots",
    ],
)
def test_stored_slots_open(servers, fixture):
    path, folder, port, other = (
        ROOT / "tests/fixtures" / fixture,
        servers.folder(),
        free_port(),
        free_port(),
    )
    name = {".rdb": "dump.rdb", ".aof": "appendonly.aof", ".slots": "dump.rdb.slots"}[path.suffix]
    (folder / name).write_bytes(path.read_bytes())
    lines = [f"--cluster-shard a {HOST} {port} 0-16383", f"--cluster-shard b {HOST} {other}"]
    client = servers.start(
        "--cluster-enabled yes", *lines, dir=folder, port=port, appendonly="yes"
    ).client()
    assert [ports_serving(client, slot) for slot in (5, 6, 7)] == [[other], [other], [port]]
    assert client.error("GET", tag_within(7, 7)) == f"ASK 7 {HOST}:{other}"
    assert set(client("SMEMBERS", "kept")) == (
        set() if path.suffix == ".slots" else {b"7", b"a", b"b"}
    )


@pytest.mark.parametrize("lone", [False, True])
def test_every_node_lists_every_replica_without_sentinel(servers, lone):
    if lone:
        primary = servers.start(cluster_enabled="yes")
        nodes = [primary, *(servers.replica_of(primary, cluster_enabled="yes") for _ in range(2))]
    else:
        shards = Shards(servers)
        nodes = [*shards.values(), *map(shards.add_replica, "aabc")]
    clients = [node.client() for node in nodes]

    def agree_on(count):
        first, *others = (client("CLUSTER", "SLOTS") for client in clients)
        return sum(len(run) - 2 for run in first) == count and all(each == first for each in others)

    until(lambda: agree_on(len(nodes)), "one layout")
    ids = {client("CLUSTER", "MYID") for client in clients}
    assert {line.split()[0] for line in clients[-1]("CLUSTER", "NODES").splitlines()} == ids
    nodes.pop().stop()
    clients.pop()
    until(lambda: agree_on(len(nodes)), "the layout without the replica that left")


def test_valkey_cli_reshards(servers):
    shards = Shards(servers)
    shards.client("a")("SADD", KEY, 1)
    ends = ["--cluster-from", shards.id_of("a"), "--cluster-to", shards.id_of("b")]
    entry = f"{HOST}:{shards['a'].port}"
    run(
        peer("valkey", "cli"),
        "--cluster",
        "reshard",
        entry,
        *ends,
        "--cluster-slots",
        100,
        "--cluster-yes",
    )
    assert shards.client("b")("SCARD", KEY) == 1
    shards.cli("check")


def test_a_default_node_grows_into_two_shards_as_the_manual_says(servers):
    conf = servers.folder() / "venn.conf"
    conf.touch()
    first = servers.start(conf, dir=conf.parent, save=None)
    first.client()("SADD", KEY, 1)
    line = f"a {HOST} {first.port} 0-16383"
    assert "needs cluster-enabled" in first.client().error("CONFIG", "SET", "cluster-shard", line)
    conf.write_text(f"cluster-enabled yes\ncluster-shard {line}\n")
    first.restart()

    shards = Shards(servers, {})
    shards["a"] = first
    shards.cli("call", "config", "set", "cluster-shard", f"d {HOST} {(port := free_port())}")
    shards.cli("call", "config", "rewrite")
    shards["d"] = shards.start(
        port, ["cluster-enabled yes", first.client()("CLUSTER", "LAYOUT").decode()]
    )
    shards.reshard("a", "d", 100)
    assert shards.client("d")("SCARD", KEY) == 1
