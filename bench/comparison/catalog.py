"""Every row of the comparison. Titles give sizes at scale 1.

Rows with the same data and flags share one loaded process for each server.
"""

from dataclasses import replace

from . import datasets as data
from .catalog_columns import COLUMNS
from .catalog_expiry import EXPIRY
from .catalog_inputs import INPUTS
from .catalog_queries import QUERIES
from .catalog_score_queries import SCORE_QUERIES
from .catalog_strings import STRINGS, UUID_DAYS, days_rows, pair_algebra, uuid_set
from .catalog_waits import WAITS
from .datasets import MILLION, Dataset
from .model import Group, Row
from .probes.commands import Cpu
from .probes.lifecycle import Load, Save, Start
from .probes.memory import Churned, Footprint, Idle
from .probes.stalls import SlowestAdd
from .probes.traffic import Encrypted, Evicting, Replicated, Traffic


def on(dataset: Dataset, *rows: Row) -> list[Row]:
    return [replace(row, data=dataset) for row in rows]


def algebra(dataset: Dataset, target: float, keys: str = "a b") -> list[Row]:
    count = Cpu(f"SINTERCARD {len(keys.split())} {keys}")
    return [Row("sintercard", "SINTERCARD", count, target, dataset)] + [
        Row(verb.lower(), verb, Cpu(f"{verb} {{dest}} {keys}"), target, dataset)
        for verb in ("SINTERSTORE", "SUNIONSTORE", "SDIFFSTORE")
    ]


USER = "user:__rand_int__"
SADD = Traffic(f"SADD a {USER}", 2 * MILLION, effect="SCARD a")
SHORTER_SADD = replace(SADD, requests=MILLION)
SISMEMBER = Traffic(f"SISMEMBER a {USER}", 2 * MILLION)
PFADD = Traffic(f"PFADD a {USER}", 500_000, effect="PFCOUNT a")
ADD_IF_NEW = """
if redis.call('SISMEMBER', KEYS[1], ARGV[1]) == 1 then return 0 end
return redis.call('SADD', KEYS[1], ARGV[1])"""
EVALSHA = Traffic(f"EVALSHA {{sha}} 1 a {USER}", 500_000, effect="SCARD a", script=ADD_IF_NEW)
CHAIN = Cpu("SINTERSTORE tmp a b", "SDIFFSTORE {dest} tmp c", "DEL tmp")
QUERY = Cpu('SQUERYSTORE {dest} "(k1 & k2) - k3" 3 a b c')

# Forked children go unmeasured, so no server may move its work into a rewrite.
APPEND_ONLY = "--appendonly yes --appendfsync everysec --auto-aof-rewrite-percentage 0"
RESTRICTED = "--user default on nopass %R~catalog:* ~a* +@all -flushall"
EVICTING = "--maxmemory 20mb --maxmemory-policy allkeys-lru"
CLUSTER = ("--cluster-enabled", "yes")

# fmt: off
CORE = [
    Group("strings", "Strings: two sets of 1M `user:N`, half shared",
          pair_algebra(data.user_pair(MILLION))),
    Group("days", "Sixty days of 100,000 UUIDs from 500,000", days_rows(UUID_DAYS)),
    Group("ids", "Ids: two sets of 1M integers drawn from 10M", algebra(data.id_pair, 50)),
    Group("commands", "Commands: 50 clients, 2M possible members", [
        Row("sadd", "SADD, pipelined", SADD, 3),
        *on(data.benchmark_set,
            Row("sismember", "SISMEMBER, pipelined", SISMEMBER, 3),
            Row("unpipelined", "SISMEMBER, not pipelined",
                replace(SISMEMBER, requests=50_000, pipeline=1), 1)),
        Row("pfadd", "PFADD, pipelined", PFADD, 2),
        Row("maxmemory", "SADD to new keys at `maxmemory`",
            Evicting(f"SADD new:__rand_int__ {USER}", 500_000, pipeline=32), 2,
            data.keys_past_the_limit, tuple(EVICTING.split())),
    ]),
    Group("reads", "Reads", [
        Row("smembers", "SMEMBERS of 200,000 `user:N`", Cpu("SMEMBERS a"), 5,
            data.user_set(200_000)),
        Row("pfcount", "PFCOUNT of 30 dense counters",
            Cpu(f"PFCOUNT {' '.join(data.COUNTER_KEYS)}"), 1, data.dense_counters),
    ]),
    Group("memory", "Memory for each member or key", [
        Row("users", "1M `user:N`", Footprint(), 1.7, data.user_set(MILLION)),
        Row("uuids", "1M UUIDs", Footprint(), 2, uuid_set),
        Row("dense-ids", "1M ids from 10M", Footprint(), 8, data.id_set),
        Row("sparse-ids", "1M random 62-bit ids", Footprint(), 1.8, data.random_id_set),
        Row("small-sets", "300,000 keys of 5 short tags", Footprint("DBSIZE"), 1.8,
            data.tagged_articles("article:{}:tags")),
    ]),
]

SHAPES = [
    Group("random-ids", "Random ids: two sets of 1M 62-bit integers, half shared",
          algebra(data.random_id_pair, 3)),
    Group("long", "Long members: two sets of 200,000 of 100 bytes, half shared",
          algebra(data.long_pair, 1)),
    Group("skewed", "Skewed sizes: 1,000 against 1M", algebra(data.skewed_pair, 1, "small large")),
    Group("many", "Many inputs: 50 sets of 20,000",
          algebra(data.many_sets, 1, " ".join(data.MANY_KEYS))),
    Group("mixed", "Mixed encodings: SINTERSTORE of 1M ids", on(data.mixed_encodings,
        Row("hashtable", "with 1M strings", Cpu("SINTERSTORE {dest} ids strings"), 1),
        Row("intset", "with an intset of 500", Cpu("SINTERSTORE {dest} ids intset"), 1),
        Row("listpack", "with a listpack of 100", Cpu("SINTERSTORE {dest} ids listpack"), 1),
    )),
    Group("pipelines", "Other pipelines", [
        Row("small-sinter", "SINTER of two listpacks of 20", Traffic("SINTER a b", 100_000), 1,
            data.listpack_pair),
        Row("many-keys", "SISMEMBER over 300,000 keys",
            Traffic("SISMEMBER article:__rand_int__:tags tag7", 500_000, keyspace=data.TAGGED_KEYS),
            1, data.tagged_articles("article:{:012}:tags")),
        Row("smismember", "SMISMEMBER of 100 members",
            Traffic("SMISMEMBER a" + f" {USER}" * 100, 10_000, pipeline=4), 1, data.benchmark_set),
        Row("evalsha", "EVALSHA of SISMEMBER, then SADD", EVALSHA, 1),
        Row("restricted", "SADD by a user with key patterns", SHORTER_SADD, 1,
            flags=tuple(RESTRICTED.split())),
        Row("spop", "each single SPOP from a set of 500,000",
            Traffic("SPOP a", 250_000, effect="SCARD a"), 1, data.user_set(500_000)),
    ]),
    Group("query", "SQUERYSTORE of `(k1 & k2) - k3`, 1M members each", on(data.user_trio,
        Row("own-chain", "against its own SINTERSTORE, SDIFFSTORE, DEL", CHAIN, 1,
            extension=QUERY, against_itself=True),
        Row("peer-chain", "against that chain on the peers", CHAIN, 1, extension=QUERY),
    )),
]

OPERATIONS = [
    Group("growth", "Growth and churn", [
        Row("slowest-sadd", "slowest SADD on the way to 20M members",
            SlowestAdd(20 * MILLION), None),
        Row("churn", "memory for each of 1M, 90% replaced ten times",
            Churned(size=MILLION, rounds=10), None),
    ]),
    Group("snapshot", "Snapshots", [
        *on(data.user_set(10 * MILLION),
            Row("save", "SAVE of 10M `user:N`", Save(), 1),
            Row("load", "loading them at start", Load(), 3)),
        Row("load-ids", "loading 3M ids from 30M", Load(), 3, data.large_id_set),
        Row("load-keys", "loading 300,000 keys of 5 short tags", Load(), 3,
            data.tagged_articles("article:{}:tags")),
    ]),
    Group("durability", "Pipelined SADD, with its writes passed on", [
        Row("appendonly", "to the log, `appendfsync everysec`", SHORTER_SADD, None,
            flags=tuple(APPEND_ONLY.split())),
        Row("replica", "to one replica (the primary's cost)", Replicated(SHORTER_SADD), None,
            flags=("--repl-diskless-sync-delay", "0")),
    ]),
    Group("tls", "Over TLS: 50 clients", [
        Row("tls-sadd", "SADD, pipelined", Encrypted(SADD), 1),
        Row("tls-sismember", "SISMEMBER, pipelined", Encrypted(SISMEMBER), 1, data.benchmark_set),
    ]),
    # Venn has one loop whatever this says. Processor time shows what the peers' threads cost, and
    # not what they gain on a machine with cores to spare.
    Group("io-threads", "With `io-threads 2`: 50 clients", [
        Row("threaded-sadd", "SADD, pipelined", SADD, None, flags=("--io-threads", "2")),
    ]),
    Group("cluster", "One node in Cluster mode", [
        Row("sadd", "SADD, pipelined", SADD, 3, flags=CLUSTER),
        Row("many-keys", "SISMEMBER over 300,000 keys",
            Traffic("SISMEMBER article:__rand_int__:tags tag7", 500_000, keyspace=data.TAGGED_KEYS),
            1, data.tagged_articles("article:{:012}:tags"), CLUSTER),
        Row("new-keys", "SADD to new keys",
            Traffic("SADD new:__rand_int__ tag7", 500_000, effect="DBSIZE"), 1, flags=CLUSTER),
        Row("small-sets", "memory for each of 300,000 keys of 5 short tags", Footprint("DBSIZE"), 1,
            data.tagged_articles("article:{}:tags"), CLUSTER),
    ]),
    Group("startup", "An empty server", [
        Row("first-pong", "start to first PONG", Start(), 1),
        Row("idle", "idle resident memory", Idle(), 1),
    ]),
]
# fmt: on

SUITES = {
    "core": CORE,
    "spellings": STRINGS,
    "waits": WAITS,
    "inputs": INPUTS,
    "queries": QUERIES,
    "score-queries": SCORE_QUERIES,
    "shapes": SHAPES,
    "expiry": EXPIRY,
    "types": COLUMNS,
    "operations": OPERATIONS,
}
