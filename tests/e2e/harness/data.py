"""Filling a server with data, and comparing what servers hold."""

import hashlib
import itertools
import random

from .poll import until

YEAR_2100_MS = 4_102_444_800_000


def names(count, prefix="user"):
    return [f"{prefix}:{n}".encode() for n in range(count)]


def scored(members):
    """Gives ZADD's arguments, with every form of score."""
    scores = itertools.cycle([0, 7, -300, 70_000, 2**40, 72.49, "inf", "-inf", 1e-300])
    return [word for member in members for word in (next(scores), member)]


def valued(fields):
    """Gives HSET's arguments."""
    return [word for field in fields for word in (field, field)]


def fill(client):
    """Writes every kind of value that a file or a sync must carry, in two databases."""
    rng = random.Random(1)
    sets = {
        "int16": range(-5, 5),
        "int32": [1, 70_000, -70_000],
        "int64": [0, -(2**63), 2**63 - 1],
        "listpack": ["", "a", "007", 7, -4000, 2**15, 2**23, 2**31, 2**40, "x" * 64],
        "dense": range(20_000),
        "sparse": [rng.getrandbits(64) - 2**63 for _ in range(2000)],
        "strings": names(5000),
        "mixed": [*range(1000), "a", b"\0\xff\r\n", "long" * 5000],
    }
    columns = {name: sets[name] for name in ("listpack", "mixed")}
    strings = {
        "empty": "",
        "int8": -7,
        "int16": 300,
        "int32": 70_000,
        "int64": 2**40,
        "padded": "007",
        "compressible": "abc" * 10_000,
        "noise": rng.randbytes(70_000),
        "\0\r\n": b"\0\xff",
    }
    client.pipeline(
        [
            *(("SADD", f"set:{name}", *members) for name, members in sets.items()),
            *(("SET", f"string:{name}", value) for name, value in strings.items()),
            *(("ZADD", f"zset:{name}", *scored(members)) for name, members in columns.items()),
            *(("HSET", f"hash:{name}", *valued(members)) for name, members in columns.items()),
            ("PFADD", "hll:sparse", *names(50)),
            ("PFADD", "hll:dense", *names(5000)),
            ("SETBIT", "bitmap", 100_000, 1),
            ("PEXPIREAT", "set:listpack", YEAR_2100_MS + 1),
            ("PEXPIREAT", "string:int8", YEAR_2100_MS + 2),
            ("SELECT", 9),
            ("SADD", "elsewhere", "a"),
            ("EXPIRE", "elsewhere", 86_400),
            ("SELECT", 0),
        ]
    )


def _fields_of(client, key, deadlines):
    listed = client("HGETALL", key)
    fields = listed[::2]
    times = client.ask("HPEXPIRETIME", key, "FIELDS", len(fields), *fields)
    if not isinstance(times, list):  # Redis 7.0
        times = [-1] * len(fields)
    times = [time if deadlines else time > 0 for time in times]
    return sorted(zip(fields, listed[1::2], times, strict=True))


def _value_of(client, key, kind, deadlines):
    if kind == "zset":
        # Adding zero drops the sign of a negative one, as a listpack does.
        listed = client("ZRANGE", key, 0, -1, "WITHSCORES")
        return listed[::2], [float(score) + 0.0 for score in listed[1::2]]
    if kind == "hash":
        return _fields_of(client, key, deadlines)
    return sorted(client("SMEMBERS", key)) if kind == "set" else client("GET", key)


def contents(server, deadlines=True):
    """Maps each (database, key) of Venn's types to its type, a digest, and its deadline."""
    client = server.client()
    found = {}
    for database in client.info("keyspace"):
        client("SELECT", database.removeprefix("db"))
        for key in client.scan("SCAN"):
            kind, deadline = client.pipeline([("TYPE", key), ("PEXPIRETIME", key)])
            if kind not in ("set", "string", "zset", "hash"):
                continue
            value = _value_of(client, key, kind, deadlines)
            digest = hashlib.sha256(repr(value).encode()).hexdigest()[:16]
            found[database, key] = (kind, digest, deadline if deadlines else deadline > 0)
    client.close()
    return found


def has_caught_up(replica, goal):
    """Whether the replica has applied all that a primary had sent when its INFO was `goal`."""
    state = replica.info("replication")
    return (
        state.get("master_link_status") == "up"
        and state["master_replid"] == goal["master_replid"]
        and state["slave_repl_offset"] >= goal["master_repl_offset"]
    )


def assert_replicated(primary, *replicas):
    """Waits for the replicas to apply all that the primary has done, and compares their data."""
    goal = primary.client().info("replication")
    expected = contents(primary)
    assert expected, "there is nothing to compare"
    for replica in replicas:
        client = replica.client()
        until(lambda client=client: has_caught_up(client, goal), "the replica to catch up")
        assert contents(replica) == expected
