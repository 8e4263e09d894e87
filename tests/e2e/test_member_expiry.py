"""Members' deadlines: against Redis's hash fields, in events, in files and on replicas."""

import random
import shutil

import pytest

from harness import programs
from harness.events import heard, listen
from harness.poll import until
from harness.resp import Error, encode
from harness.servers import await_info, await_link

pytestmark = pytest.mark.venn_only

FIXTURES = programs.ROOT / "tests/fixtures"
LATER = 4_000_000_000_000
LAST = 2**46 - 1
PAYLOAD = FIXTURES / "venn-format-2.dump"
CAUSE = "Some set members have deadlines"
# What the fixtures hold, besides a member that is long due.
HELD = {"plain": -1, "7": LATER, "-5000000000": LATER + 1, "user:1": LATER + 2, "m" * 200: LAST}


def fill(client, key="timed"):
    for member, deadline in HELD.items():
        client("SADDEX", key, *(["PXAT", deadline] if deadline > 0 else []), "MEMBERS", 1, member)


def deadlines(client, key="timed"):
    members = client("SMEMBERS", key)
    times = client("SPEXPIRETIME", key, "MEMBERS", len(members), *members)
    return dict(zip(map(bytes.decode, members), times, strict=True))


def await_a_millisecond(client):
    def now():
        seconds, microseconds = map(int, client("TIME"))
        return seconds * 1000 + microseconds // 1000

    began = now()
    until(lambda: now() > began + 1, "the clock")


def in_terms_of_members(reply):
    if not isinstance(reply, Error):
        return reply
    for fields, members in [("FIELD", "MEMBER"), ("Field", "Member"), ("field", "member")]:
        reply = reply.replace(fields, members)
    return (
        reply.replace("FXX or FNX", "MXX or MNX").replace("'hsetex", "'saddex").replace("'h", "'s")
    )


def random_request(choose):
    """A command without its first letter, whose times are all past or far off."""
    key, members = choose(["k"] * 8 + ["absent", "text"]), [choose("abcd") for _ in range(3)]
    members = members[: choose([1, 2, 3])]
    count = choose([len(members)] * 12 + [0, -1, "x", 2, 9])
    words = [choose(["MEMBERS"] * 15 + ["what"]), count, *members]
    name = choose(["EXPIREAT", "PEXPIREAT", "EXPIRETIME", "PEXPIRETIME", "PERSIST"])
    if name.endswith("AT"):
        time = choose([LATER // 1000 + n for n in range(4)] * 3 + [LATER + 1, 0, -1, "x", 2**46])
        conditions = [choose(["NX", "XX", "GT", "lt"]) for _ in range(choose([0, 1, 1, 1, 2]))]
        words = [time, *choose([conditions + words, words + conditions])]
    return name, key, words


def test_replies_and_errors_are_those_of_hash_fields(servers, client):
    redis = servers.start(kind="redis").client()
    choose = random.Random(1).choice
    for each in (client, redis):
        each("SET", "text", 1)
    for step in range(1500):
        if step % 10 == 0:
            for each in (client, redis):
                each("DEL", "k")
            client("SADD", "k", *"abc")
            redis("HSET", "k", *"a1b1c1")
        name, key, words = random_request(choose)
        expected = redis.ask("H" + name, key, *("FIELDS" if w == "MEMBERS" else w for w in words))
        assert client.ask("S" + name, key, *words) == in_terms_of_members(expected), (name, words)


def test_bad_additions_get_redis_errors_and_change_nothing(servers, client):
    redis = servers.start(kind="redis").client()
    renamed = {"MEMBERS": ["FIELDS"], "MNX": ["FNX"], "MXX": ["FXX"], "a": ["a", "value"]}
    for words in [
        *(f"{time} MEMBERS 1 a" for time in ["EX x", "PX -1", f"EX {2**63 - 1}", f"PXAT {2**46}"]),
        *(f"{twice} MEMBERS 1 a" for twice in ["EX 1 EX 1", "KEEPTTL PX 1", "MNX MXX", "MXX MXX"]),
        *(f"EX 1 MEMBERS {count} a" for count in [0, -1, "x", 2]),
        *(f"MEMBERS 1 a {extra}" for extra in ["EX", "what", "MEMBERS 1 a"]),
    ]:
        for_hash = [new for word in words.split() for new in renamed.get(word, [word])]
        expected = in_terms_of_members(redis.error("HSETEX", "k", *for_hash))
        assert client.error("SADDEX", "k", *words.split()) == expected
    assert client("DBSIZE") == 0


@pytest.mark.parametrize(
    ("words", "syntax"),
    [
        ("SADDEX k 60 a", "SADDEX key EX seconds MEMBERS"),
        ("SADDEX k 60 a b c", "SADDEX key EX seconds MEMBERS"),
        ("SADDEX k KEEPTTL 60 a", "SADDEX key EX seconds MEMBERS"),
        ("EXPIREMEMBER k a 60", "SEXPIRE key seconds MEMBERS"),
        ("expirememberat k a 60", "SEXPIREAT key unix-seconds MEMBERS"),
        ("PEXPIREMEMBERAT k a 60", "SPEXPIREAT key unix-milliseconds MEMBERS"),
        ("FIELDEXPIRE k 60 a", "SEXPIRE key seconds MEMBERS"),
        ("FIELDTTL k a", "STTL key MEMBERS"),
    ],
)
def test_dragonflys_and_keydbs_forms_are_shown_the_syntax(client, words, syntax):
    assert syntax in client.error(*words.split())
    assert syntax in client.error("EVAL", "return redis.call(unpack(ARGV))", 0, *words.split())
    assert client("DBSIZE") == 0


def test_events(server, client):
    listener = listen(server, "Egs")
    client("SADDEX", "s", "EX", 1000, "MEMBERS", 3, "a", "b", "c")
    client("SPERSIST", "s", "MEMBERS", 1, "a")
    client("SEXPIRE", "s", 0, "MEMBERS", 1, "a")
    client("SPEXPIRE", "s", 1, "MEMBERS", 1, "b")
    await_info(client, expired_subkeys=1)
    client("SPEXPIRE", "s", 1, "MEMBERS", 1, "c")
    await_info(client, expired_subkeys=2, expired_keys=0)
    names = " ".join(channel.partition(":")[2] for channel, _ in heard(listener))
    assert names == "sadd sexpire spersist srem sexpire sexpired sexpire sexpired del"


def test_watch_and_tracking_see_an_expiry(server):
    watcher, cache = server.client(), server.client(protocol=3)
    cache("CLIENT", "TRACKING", "ON", "BCAST", "NOLOOP")
    cache.write(encode("SADD", "s", "a", "b") + encode("SPEXPIRE", "s", 1, "MEMBERS", 1, "a"))
    assert [cache.read() for _ in range(3)] == [2, [1], [b"invalidate", [b"s"]]]

    def is_watching_in_time():
        add = ("SADDEX", "s", "PX", 200, "MEMBERS", 1, "a")
        return watcher.pipeline([["UNWATCH"], add, ["WATCH", "s"], ["SCARD", "s"]])[-1] == 2

    until(is_watching_in_time, "WATCH to come before the deadline")
    until(lambda: watcher("SCARD", "s") == 1, "the deadline")
    assert not isinstance(watcher.pipeline([["MULTI"], ["EXEC"]])[-1], list)


@pytest.mark.parametrize("keeping", ["snapshot", "log", "rewritten log"])
def test_deadlines_survive_a_kill(servers, keeping):
    server = servers.start(appendonly="no" if keeping == "snapshot" else "yes")
    client = server.client()
    fill(client)
    client("SQUERYSTORE", "plain", "k1", 1, "timed")
    client("SUNIONSTORE", "union", "timed", "absent")
    client("SADDEX", "timed", "PX", 1, "MEMBERS", 1, "brief")
    if keeping == "snapshot":
        client("SAVE")
    elif keeping == "rewritten log":
        client("BGREWRITEAOF")
        await_info(client, aof_rewrites=1, aof_rewrite_in_progress=0)
    server.kill()
    server.start()
    client = server.client()
    assert deadlines(client) == deadlines(client, "union") == HELD
    assert deadlines(client, "plain") == dict.fromkeys(HELD, -1)


@pytest.mark.parametrize(("kind", "name"), [("rdb", "dump.rdb"), ("aof", "appendonly.aof")])
def test_fixtures_open(servers, kind, name):
    folder = servers.folder()
    shutil.copy(FIXTURES / f"venn-format-2.{kind}", folder / name)
    assert "is a sound" in programs.run(programs.CHECKER, folder / name)
    client = servers.start(dir=folder, appendonly="yes" if kind == "aof" else "no").client()
    assert deadlines(client) == HELD
    client("RESTORE", "copy", 0, PAYLOAD.read_bytes())
    assert deadlines(client, "copy") == HELD


@pytest.mark.parametrize("kind", ["redis", "valkey"])
def test_peers_refuse_deadlines_and_load_an_export(servers, kind):
    source, folder = FIXTURES / "venn-format-2.rdb", servers.folder()
    shutil.copy(source, folder / "refused.rdb")
    assert "signature" in servers.refuse(kind=kind, dir=folder, dbfilename="refused.rdb")
    export = [programs.CHECKER, source, "--without-deadlines", folder / "dump.rdb"]
    assert "4 members no longer expire" in programs.run(*export)
    assert "exists already" in programs.attempt(*export).stdout
    peer = servers.start(kind=kind, dir=folder).client()
    assert {member.decode() for member in peer("SMEMBERS", "timed")} == HELD.keys()
    assert "payload" in peer.error("RESTORE", "k", 0, PAYLOAD.read_bytes())


def test_a_snapshot_is_redis_format_again_once_no_deadline_is_left(server, client):
    client("CONFIG", "SET", "snapshot-format", "rdb")
    fill(client)
    client("SAVE")
    assert (server.dir / "dump.rdb").read_bytes().startswith(b"VENNDB002")
    client("SPERSIST", "timed", "MEMBERS", len(HELD), *HELD)
    client("SAVE")
    assert (server.dir / "dump.rdb").read_bytes().startswith(b"REDIS0009")


def test_a_replica_is_exact_after_its_primary_has_gone(servers, server, client):
    fill(client)
    replica = servers.replica_of(server).client()
    client.pipeline(
        [
            ["MULTI"],
            ["SADDEX", "timed", "PX", 1, "MEMBERS", 1, "brief"],
            ["CLIENT", "PAUSE", 600_000, "WRITE"],  # so that the primary never sends the expiry
            ["EXEC"],
        ]
    )
    await_info(replica, slave_repl_offset=client.info()["master_repl_offset"])
    await_a_millisecond(client)
    assert deadlines(client) == HELD
    assert client.info()["expired_subkeys"] == 0
    server.kill()
    assert deadlines(replica) == HELD


@pytest.mark.parametrize(
    ("kind", "is_chained", "is_restored"),
    [("redis", False, False), ("valkey", False, True), ("redis", True, True)],
)
def test_a_peer_is_cut_off_and_told_why(servers, server, client, kind, is_chained, is_restored):
    followed = servers.replica_of(server) if is_chained else server
    replica = servers.replica_of(followed, kind=kind)
    peer = replica.client()
    # These leave no deadline, so they reach it as commands that it has.
    client("SADDEX", "s", "MEMBERS", 3, "a", "b", "c")
    client("SEXPIRE", "s", 0, "MEMBERS", 1, "b")
    until(lambda: sorted(peer("SMEMBERS", "s")) == [b"a", b"c"], "the plain writes")

    if is_restored:
        client("RESTORE", "timed", 0, PAYLOAD.read_bytes())
    else:
        fill(client)
    replica.await_log(CAUSE)
    assert CAUSE in followed.log
    assert peer.info()["master_link_status"] == "down"
    assert peer("SISMEMBER", "timed", 7) == 0

    client("SPERSIST", "timed", "MEMBERS", len(HELD), *HELD)
    await_link(peer, "up")
    assert peer("SCARD", "timed") == len(HELD)


def test_a_replica_that_speaks_like_venn_0_1_is_refused(server, client):
    fill(client)
    old = server.client()
    old("REPLCONF", "listening-port", 1, "capa", "eof", "capa", "psync2")
    assert CAUSE in old.error("PSYNC", "?", -1)


def test_a_full_memory_takes_no_new_deadline(client):
    client("SADDEX", "s", "PXAT", LATER, "MEMBERS", 1, "a")
    client("CONFIG", "SET", "maxmemory", 1)
    assert client.error("SEXPIRE", "s", 100, "MEMBERS", 1, "a").startswith("OOM")
    assert client("SPERSIST", "s", "MEMBERS", 1, "a") == [1]


def test_a_stored_result_with_no_deadline_is_compact(client):
    client("SADDEX", "timed", "PXAT", LATER, "MEMBERS", 1, "a")
    client("SADD", "plain", "a", "b")
    assert client("SUNIONSTORE", "both", "timed", "plain") == 2
    assert client("OBJECT", "ENCODING", "both") == b"listpack"
