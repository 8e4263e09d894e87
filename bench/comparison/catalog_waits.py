"""The rows on what a heavy command costs everyone else."""

from dataclasses import replace

from . import datasets as data
from .datasets import MILLION
from .model import Group, Row
from .probes.base import Probe
from .probes.commands import Cpu
from .probes.memory import Allocated, StoresAtTheLimit
from .probes.waits import (
    Bystander,
    Duration,
    ReplicaReader,
    Subscriber,
    chain,
    long_sadd,
    on_new_keys,
    restore,
    unlink_small_tables,
)

TARGET = 50
PAIR = data.ordered_pair(2 * MILLION)
UNION = "SUNIONSTORE dest a b"
WRITTEN_UNION = Bystander(chain(UNION), "SADD a", has_steady_reply=False)
# The first key of the line is an input of the job, and each of the others waits for the one before.
LINE = Bystander(
    chain(f"{UNION} new:0"),
    "PING",
    behind=[on_new_keys("DEL", 20_000), on_new_keys("SUNIONCARD {count}", 20_000)],
    has_steady_reply=False,
)
LINE_ON_PEERS = replace(LINE, behind=[LINE.behind[0], on_new_keys("SUNION", 20_000)])
CROWD = StoresAtTheLimit(clients=30, limit_over_data=2.5)


def wait(name: str, title: str, probe: Probe, target: float | None = TARGET) -> Row:
    return Row(name, title, probe, target, PAIR, ("--repl-diskless-sync-delay", "0"))


# fmt: off
WAITS = [
    Group("bystander", "Another client's longest wait: two sets of 2M `user:N`, half shared", [
        # The machine's own pauses, which any other row may meet.
        wait("floor", "no work at all, for 200 ms", Bystander(chain("WAIT 1 200")), None),
        wait("wait", "SUNIONSTORE; it adds to another key", Bystander(chain(UNION))),
        wait("destination", "SUNIONSTORE; it reads the destination",
             Bystander(chain(UNION), "SCARD dest")),
        wait("input", "SUNIONSTORE; it adds to an input", WRITTEN_UNION),
        wait("sintercard", "SINTERCARD; it adds to an input",
             Bystander(chain("SINTERCARD 2 a b"), "SADD a")),
        wait("smembers", "SMEMBERS; it adds to that set",
             Bystander(chain("SMEMBERS a"), "SADD a", has_steady_reply=False)),
        wait("copy", "COPY; it adds to the source", Bystander(chain("COPY a dest"), "SADD a")),
        wait("multi", "MULTI, SUNIONSTORE, EXPIRE, EXEC",
             Bystander(chain("MULTI", UNION, "EXPIRE dest 3600", "EXEC"))),
        wait("dump", "DUMP", Bystander(chain("DUMP a"))),
        wait("restore", "RESTORE", Bystander(restore)),
        wait("sort", "SORT ALPHA LIMIT 0 10", Bystander(chain("SORT a ALPHA LIMIT 0 10"))),
        wait("srandmember", "SRANDMEMBER of half a set", Bystander(chain("SRANDMEMBER a {half}"))),
        wait("spop", "SPOP of half a set",
             Bystander(chain("SPOP spare {half}", after="COPY a spare"))),
        # The peers free a big set on another thread, so there is no stall of theirs to beat.
        wait("unlink", "UNLINK of a set of 3M", Bystander(chain("UNLINK dest", after=UNION)), None),
        wait("unlink-tables", "UNLINK of 1,000 sets of 1,000 long members",
             Bystander(unlink_small_tables), None),
        wait("unlink-keys", "UNLINK of 100,000 keys", Bystander(on_new_keys("UNLINK", 100_000))),
        wait("long-sadd", "SADD of 500,000 members", Bystander(long_sadd)),
        wait("bitop", "BITOP OR of two strings of 128 MB",
             Bystander(chain("BITOP OR bits bits bits", after=f"SETBIT bits {2**30 - 1} 1"))),
        replace(wait("line", "SUNIONSTORE, then DEL and SUNIONCARD of 20,000 keys", LINE_ON_PEERS),
                extension=LINE),
        wait("subscriber", "its own SUNIONSTORE; it awaits a message", Subscriber(chain(UNION))),
        wait("replica", "SUNIONSTORE; it reads a replica",
             ReplicaReader(chain(UNION, "WAIT 1 0"), "SISMEMBER a user:1")),
        Row("keys", "KEYS over 1M keys", Bystander(chain("KEYS key:*")), TARGET, data.many_keys),
    ]),
    Group("live", "Heavy commands on live sets", [
        replace(wait("written", "SUNIONSTORE under a writer of its input, against alone",
                     Duration(WRITTEN_UNION, is_alone=True), 1 / 1.5),
                extension=Duration(WRITTEN_UNION), against_itself=True),
        wait("copy-time", "COPY of 2M members", Cpu("COPY a {dest}")),
        # In a process of its own, where no replication backlog grows.
        Row("copy-memory", "memory that the copy takes", Allocated("COPY a dest"), TARGET, PAIR),
        Row("crowd", "peak memory of 30 SUNIONSTOREs, against `maxmemory`",
            replace(CROWD, gives_the_limit=True), 1 / 2.5, data.ordered_pair(400_000),
            extension=CROWD, against_itself=True),
    ]),
]
# fmt: on
