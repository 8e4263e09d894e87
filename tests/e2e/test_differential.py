"""The same random commands go to Venn and to Redis 8.8, and the replies must match."""

import collections
import os
from functools import partial

import pytest

from harness.data import YEAR_2100_MS, contents
from harness.resp import Error, Null
from harness.workload import SEED, UNPREDICTABLE, Workload

STEPS = int(os.environ.get("VENN_DIFFERENTIAL_STEPS", "10000"))

UNORDERED = {b"SMEMBERS", b"SINTER", b"SUNION", b"SDIFF", b"KEYS", b"HKEYS", b"HVALS"}
# Replies that depend on a server's clock, with their units in a second.
TIMED = {b"TTL": 1, b"PTTL": 1000, b"EXPIRETIME": 1, b"PEXPIRETIME": 1000}

NOT_GENERATED = {
    "Redis 8.8 lacks it": "SUNIONCARD SDIFFCARD SQUERY SQUERYCARD SQUERYSTORE",
    "test_queries.py has it": "SQUERYTOP SQUERYFACETS SQUERYDRAW",
    "test_score_queries.py has it": "SQUERYSTATS SQUERYEXPORT",
    "its reply describes the server": "HELLO INFO MEMORY SLOWLOG TIME COMMAND CONFIG LASTSAVE ROLE",
    "it ends or takes over the connection": "QUIT SHUTDOWN MONITOR SYNC PSYNC REPLCONF",
    "Venn always refuses it": "DEBUG",
    "test_cluster_*.py have it": "CLUSTER READONLY READWRITE ASKING RESTORE-ASKING",
    "test_access.py has it": "AUTH",
    "test_users.py has it": "ACL",
    "test_snapshots.py, test_append_log.py have it": "SAVE BGSAVE BGREWRITEAOF",
    "payloads rightly differ; test_migration.py has it": "DUMP RESTORE",
    "test_migrate_command.py has it": "MIGRATE",
    "test_failover.py has it": "FAILOVER",
    "test_monitoring.py has it": "LATENCY MODULE",
    "test_clock.py has it": "CLOCK",
    "test_hot_keys.py has it": "HOTKEYS",
    "test_waitaof.py has it": "WAITAOF",
    "test_member_expiry.py has it": "SADDEX SEXPIRE SPEXPIRE SEXPIREAT SPEXPIREAT STTL SPTTL "
    "SEXPIRETIME SPEXPIRETIME SPERSIST",
    "test_roaring.py has it": "SIMPORT SEXPORT",
    "test_replication.py has it": "REPLICAOF SLAVEOF WAIT",
    "test_pubsub.py has it": "SUBSCRIBE UNSUBSCRIBE PSUBSCRIBE PUNSUBSCRIBE PUBLISH PUBSUB "
    "SSUBSCRIBE SUNSUBSCRIBE SPUBLISH",
}


def brief(value):
    text = repr(value)
    return text if len(text) <= 400 else f"{text[:300]} ... {text[-100:]}"


def shape(reply):
    """Blanks the strings of a reply, and keeps its types and lengths."""
    if isinstance(reply, list):
        return type(reply)(map(shape, reply))
    return type(reply)() if isinstance(reply, bytes | float) else reply


def unsigned_zeros(reply):
    """Only a skiplist keeps the sign of a zero, and results may rightly differ in encoding."""
    if isinstance(reply, list):
        return type(reply)(map(unsigned_zeros, reply))
    return reply + 0.0 if isinstance(reply, float) else b"0" if reply == b"-0" else reply


def pairs(flat):
    return list(zip(flat[::2], flat[1::2], strict=True))


def same(name, ours, theirs):
    if type(ours) is not type(theirs):
        return False
    if name == b"HGETALL" and isinstance(ours, list):
        return sorted(pairs(ours)) == sorted(pairs(theirs))
    if name[:1] == b"H" and name[1:] in TIMED and isinstance(ours, list):
        return len(ours) == len(theirs) and all(map(partial(same, name[1:]), ours, theirs))
    if name in UNORDERED and isinstance(ours, list):
        return sorted(map(repr, ours)) == sorted(map(repr, theirs))
    if name == b"OBJECT" and (ours, theirs) == (b"listpack", b"listpackex"):
        return True  # Redis keeps that name after the last deadline has gone.
    if name[:1] == b"Z":
        ours, theirs = unsigned_zeros(ours), unsigned_zeros(theirs)
    if name in TIMED and isinstance(ours, int):
        from_the_clock = theirs > 0 and ("TTL" in name.decode() or theirs < year_2100(name))
        return abs(ours - theirs) <= (30 * TIMED[name] if from_the_clock else 0)
    return repr(ours) == repr(theirs)


def year_2100(name):
    """The workload's absolute deadlines start here, and its relative ones all fall earlier."""
    return YEAR_2100_MS // 1000 * TIMED[name]


def whole_scan(client, command):
    at = 1 if command[0] == b"SCAN" else 2
    is_paired = command[0] in (b"ZSCAN", b"HSCAN") and command[-1] != b"NOVALUES"
    found, cursor = set(), None
    while cursor != b"0":
        cursor, page = client(*command[:at], cursor or 0, *command[at + 1 :])
        if command[0] == b"ZSCAN":  # whose digits depend on the encoding
            page[1::2] = map(float, page[1::2])
        found.update(pairs(page) if is_paired else page)
    return found


class Twins:
    """Keeps a connection to Venn and one to Redis in the same state."""

    def __init__(self, venn, redis, protocol):
        self.venn, self.redis, self.protocol = (
            venn.client(protocol),
            redis.client(protocol),
            protocol,
        )
        self.recent = collections.deque(maxlen=15)
        self.queued = []

    def run(self, command):
        self.recent.append(command)
        name = command[0]
        if name in UNPREDICTABLE:
            check = self._check_scan if name.endswith(b"SCAN") else self._check_pick
            check(command)
            return
        ours, theirs = self.venn.ask(*command), self.redis.ask(*command)
        if name == b"EXEC" and isinstance(ours, list) and isinstance(theirs, list):
            self._expect(len(ours) == len(theirs), ours, theirs)
            for replies in zip(self.queued, ours, theirs, strict=True):
                self._expect(same(*replies), *replies[1:])
        else:
            self._expect(same(name, ours, theirs), ours, theirs)

        if theirs == "QUEUED":
            self.queued.append(name)
        elif name == b"MULTI" and theirs == "OK":
            self.queued = []
        elif theirs == "RESET":
            self.venn("HELLO", self.protocol)
            self.redis("HELLO", self.protocol)

    def _check_scan(self, command):
        """Pages differ, but whole scans do not."""
        ours, theirs = self.venn.ask(*command), self.redis.ask(*command)
        if isinstance(ours, Error) or isinstance(theirs, Error):
            self._expect(ours == theirs, ours, theirs)
            return
        self._expect([*map(type, ours)] == [bytes, list], ours, theirs)
        ours, theirs = (whole_scan(client, command) for client in (self.venn, self.redis))
        self._expect(ours == theirs, sorted(ours - theirs), sorted(theirs - ours))

    def _check_pick(self, command):
        """Venn's picks must have the form of Redis's and be present there."""
        name, *args = command
        ours = self.venn.ask(*command)
        if name == b"SPOP" and args:  # Redis pops from a copy, and then removes what Venn chose.
            self.redis("COPY", args[0], "copy")
            theirs = self.redis.ask(name, "copy", *args[1:])
            self.redis("DEL", "copy")
        else:
            theirs = self.redis.ask(*command)
        self._expect(repr(shape(ours)) == repr(shape(theirs)), ours, theirs)
        if isinstance(ours, Error | Null) or ours == []:
            return
        picks = ours if isinstance(ours, list) else [ours]
        if name == b"RANDOMKEY":
            valid = self.redis("EXISTS", *picks) == 1
        elif name == b"SPOP":
            valid = self.redis("SREM", args[0], *picks) == len(picks)
        elif name != b"SRANDMEMBER":
            valid = self._are_in_column(name, args, picks)
        else:
            distinct = len(set(picks)) == len(picks) or int(args[1]) < 0
            valid = distinct and all(self.redis("SMISMEMBER", args[0], *picks))
        self._expect(valid, ours, theirs)

    def _are_in_column(self, name, args, picks):
        lookup = "ZMSCORE" if name == b"ZRANDMEMBER" else "HMGET"
        cells = None
        if len(args) == 3:
            picks, cells = zip(*(picks if self.protocol == 3 else pairs(picks)), strict=True)
        found = self.redis(lookup, args[0], *picks)
        distinct = len(set(picks)) == len(picks) or int(args[1]) < 0
        present = not any(isinstance(cell, Null) for cell in found)
        agree = cells is None or unsigned_zeros([*cells]) == unsigned_zeros(found)
        return distinct and present and agree

    def _expect(self, condition, ours, theirs):
        if not condition:
            if isinstance(ours, list) and isinstance(theirs, list):
                alike = len(os.path.commonprefix([[*map(repr, ours)], [*map(repr, theirs)]]))
                ours, theirs = (f"{alike} alike, then {each[alike:]}" for each in (ours, theirs))
            lines = [
                f"Replies differ with VENN_SEED={SEED} in RESP{self.protocol}, after:",
                *(f"  {brief(b' '.join(command))}" for command in self.recent),
                f"Venn:  {brief(ours)}",
                f"Redis: {brief(theirs)}",
            ]
            pytest.fail("\n".join(lines), pytrace=False)


def test_replies_match_redis(servers, protocol):
    venn, redis = servers.start(), servers.start(kind="redis")
    twins = Twins(venn, redis, protocol)
    workload = Workload(f"{SEED}/{protocol}")
    for _ in range(0, STEPS, 500):
        for command in workload.commands(500):
            twins.run(command)
        assert contents(venn, deadlines=False) == contents(redis, deadlines=False), f"seed {SEED}"


@pytest.mark.venn_only
def test_every_command_is_generated_or_exempt(client):
    offered = {name.decode().upper().partition("|")[0] for name in client("COMMAND", "LIST")}
    generated = {command[0].decode() for command in Workload(0).commands(20_000)}
    exempt = {name for names in NOT_GENERATED.values() for name in names.split()}
    assert offered - exempt == generated - {"NO-SUCH-COMMAND"}
