"""Seeded random commands from the whole command table."""

import hashlib
import os
import random
import re

from .data import YEAR_2100_MS
from .resp import as_bytes

SEED = int(os.environ.get("VENN_SEED", "1"))

# Each line is a weight and a template. [x] is optional, (x|y) is a choice, x+ is one to four of x,
# and a lower-case word is one of the fields in Workload.
_TABLE = """
30 SADD set members
 8 SREM set members
 2 SCARD set
 3 SISMEMBER set member
 3 SMISMEMBER set members
 3 SMEMBERS set
 4 SMOVE set set member
 4 SPOP set [count]
 3 SRANDMEMBER set [(count|offset)]
 3 SSCAN set 0 [MATCH glob] [COUNT (7|100|5000|0)]
 9 (SINTER|SUNION|SDIFF) set+
 9 (SINTERSTORE|SUNIONSTORE|SDIFFSTORE) set set+
 3 SINTERCARD (1 set|2 set set|3 set set set|small set) [LIMIT count]
12 SADD unstored members
 3 (SREM unstored members|SMOVE unstored unstored member)
 4 DEL unstored
 8 OBJECT ENCODING unstored
22 ZADD sorted [[(NX|XX)]] [[(GT|LT)]] [CH] scored
 6 (ZADD sorted [(NX|XX)] [(GT|LT)] INCR|ZINCRBY sorted) score member
 4 ZREM sorted members
 6 (ZCARD sorted|ZSCORE sorted member|ZMSCORE sorted members|ZCOUNT sorted bound bound)
 3 (ZRANK|ZREVRANK) sorted member [WITHSCORE]
 5 (ZRANGE|ZREVRANGE) sorted place place [REV] [WITHSCORES] [[[LIMIT offset offset]]]
 5 (ZRANGEBYSCORE|ZREVRANGEBYSCORE) sorted bound bound [WITHSCORES] [LIMIT offset place]
 4 ZRANGE sorted bound bound BYSCORE [REV] [WITHSCORES] [LIMIT offset place]
 3 ZRANGESTORE sorted sorted (place place|bound bound BYSCORE [LIMIT offset place]) [REV]
 3 (ZREMRANGEBYRANK sorted place place|ZREMRANGEBYSCORE sorted bound bound)
 3 ((ZPOPMIN|ZPOPMAX) sorted [count]|ZMPOP (1|2 sorted) sorted (MIN|MAX) [COUNT count])
 2 ZRANDMEMBER sorted [(count|offset) [WITHSCORES]]
 2 ZSCAN sorted 0 [MATCH glob] [COUNT (7|100|5000|0)]
 6 (ZUNION|ZINTER) combination [WITHSCORES]
 6 (ZUNIONSTORE|ZINTERSTORE) sorted combination
 3 (ZDIFF operands [WITHSCORES]|ZDIFFSTORE sorted operands|ZINTERCARD operands [LIMIT count])
 2 (SORT|SORT_RO) sorted [(ALPHA|BY NOSORT)] [DESC] [LIMIT offset offset]
 3 ZADD tied ties
 3 (ZRANGEBYLEX|ZREVRANGEBYLEX) tied edge edge [LIMIT offset place]
 2 ZRANGE tied edge edge BYLEX [REV] [[WITHSCORES]]
 2 (ZLEXCOUNT|ZLEXCOUNT|ZREMRANGEBYLEX) tied edge edge
 2 OBJECT ENCODING (tied|record|own)
14 (HSET|HSET|HMSET) hash pairs
 3 HDEL hash members
 5 ((HGET|HEXISTS|HSTRLEN) hash member|HMGET hash members|HLEN hash)
 4 (HGETALL|HKEYS|HVALS) hash
 5 (HSETNX hash member value|HINCRBY hash member integer|HINCRBYFLOAT hash member float)
 2 HRANDFIELD hash [(count|offset) [WITHVALUES]]
 2 HSCAN hash 0 [MATCH glob] [COUNT (7|100|5000|0)] [NOVALUES]
 4 (HEXPIRE hash seconds|HPEXPIRE hash milliseconds) [(NX|XX|GT|LT)] fields
 4 (HEXPIREAT hash date|HPEXPIREAT hash instant) [(NX|XX|GT|LT)] fields
 6 (HTTL|HPTTL|HEXPIRETIME|HPEXPIRETIME|HPERSIST|HGETDEL) hash fields
 3 HGETEX hash [(expiry|PERSIST)] fields
 4 HSETEX hash [(FNX|FXX)] [(expiry|KEEPTTL)] FIELDS (1|2 member value) member value
 4 (HSET own pairs|HSETEX own expiry FIELDS 1 member value|HDEL own members|DEL own)
 1 HSET record (W|X) small
 2 SORT (set|sorted) BY R:*->W [DESC] GET R:*->X GET # [GET R:*]
 3 (DEL|UNLINK) key [key]
 3 ((EXISTS|TOUCH) key+|TYPE key)
 2 (KEYS glob|DBSIZE|RANDOMKEY)
 1 SCAN 0 [MATCH glob] [COUNT (1|100|0)] [TYPE (SET|STRING|ZSET|HASH|LIST)]
 2 (RENAME|RENAMENX) key key
 2 (COPY key key [DB database] [REPLACE]|MOVE key database)
 3 (SORT|SORT_RO) set [ALPHA] [(ASC|DESC)] [LIMIT offset offset] [GET #] [GET W:*]
 2 (SORT|SORT_RO) set BY W:* [DESC] [LIMIT offset count] [GET W:*]
 1 SORT set (LIMIT 0|LIMIT X 1|BY|GET|X)
 2 SET weight (small|small|offset)
 3 (EXPIRE key seconds|PEXPIRE key milliseconds) [(NX|XX|GT|LT)] [[(NX|XX|GT|LT)]]
 3 (EXPIREAT key date|PEXPIREAT key instant) [(NX|XX|GT|LT)]
 6 (TTL|PTTL|EXPIRETIME|PEXPIRETIME|PERSIST) key
 8 PFADD counter [members]
 3 PFCOUNT counter+
 2 PFMERGE counter+
 4 GET counter
 6 SET string value [(NX|XX)] [GET] [(expiry|KEEPTTL)] [[[(NX|KEEPTTL|expiry)]]]
 4 ((GET|GETDEL|STRLEN) string|MGET string+)
 2 GETEX string [(expiry|PERSIST)]
 3 (GETSET|SETNX|APPEND) string value
 2 (SETEX string seconds|PSETEX string milliseconds) value
 2 (MSET|MSETNX) string value [string value]
 3 (GETRANGE string offset offset|SETRANGE string offset value)
 5 ((INCR|DECR) string|(INCRBY|DECRBY) string integer)
 3 SET string value comparison [(expiry|KEEPTTL)] [[[(NX|comparison)]]]
 1 SET string value (IFEQ|IFNE) value GET
 3 (DELEX key [comparison]|DIGEST string|SUBSTR string offset offset)
 3 MSETEX (1 string value|2 string value string value) [(NX|XX)] [(EX seconds|KEEPTTL)]
 3 INCRBYFLOAT string (float|integer)
 4 INCREX string [BYINT integer] [LBOUND integer] [UBOUND integer] [SATURATE] [renewal]
 2 INCREX string BYFLOAT float [LBOUND float] [UBOUND float] [SATURATE] [renewal]
 3 LCS string string [(LEN|IDX|IDX)] [MINMATCHLEN small] [WITHMATCHLEN]
 5 BITFIELD string INCRBY bit 300 1 operation+
 1 BITFIELD_RO string GET width position [operation]
 5 (EVAL|EVAL|EVAL_RO) script 2 set string member
 1 (SCRIPT LOAD script|SCRIPT EXISTS sha+|(EVALSHA|EVALSHA_RO) sha 2 set string member)
.2 SWAPDB database database
 4 (SETBIT string (count|offset) (0|1|1|2)|GETBIT string count)
 3 BITCOUNT string [offset offset [(BYTE|BIT)]]
 3 BITPOS string (0|1) [offset [offset [(BYTE|BIT)]]]
 3 BITOP (AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE) string string+
 2 (WATCH key+|UNWATCH)
 1 (PING [value]|ECHO value|(FUNCTION|SCRIPT) FLUSH [(SYNC|ASYNC)]|CLIENT (GETNAME|SETNAME name))
.6 SELECT database
.3 (EXEC|DISCARD|RESET)
.3 NO-SUCH-COMMAND [value]
.1 (FLUSHDB|FLUSHALL) [(SYNC|ASYNC)]
"""

# Commands whose replies two correct servers need not share.
UNPREDICTABLE = {
    *b"SPOP SRANDMEMBER ZRANDMEMBER HRANDFIELD RANDOMKEY SCAN SSCAN ZSCAN HSCAN".split()
}

_INTEGERS = [0, 1, -1, 63, 64, -64, -65, 2**15, -(2**15) - 1, 2**31, 2**32, 2**63 - 1, -(2**63)]
_NEAR_INTEGERS = ["+1", "01", "-0", " 1", "1 ", "1.5", 2**63, -(2**63) - 1]
_STRINGS = ["", "a", "b", "x" * 64, "x" * 65, "y" * 3000, b"\xff\0\r\n"]
_BAD_ARGUMENTS = ["", "x", "-1", "0", "1.5", "NX", 2**64, -(2**63)]
_GLOBS = ["*", "s*", "*1", "?", "user:1*", "*[0-3]", "[^u]*", "*:?5", "\\a", "-*", "*x*x*"]
_FLOATS = [0.1, -0.25, 3, 1e3, "5.0e-3", 1e20, "inf", "nan", "0x10"]
_SCORES = [0, "-0", 1, 2, -3, 0.1, 72.49, "inf", "-inf", 1e21, 1.5e-7, 2**53, 2**62, 5e-324, "+7"]
_SCRIPTS = [
    "if redis.call('SISMEMBER', KEYS[1], ARGV[1]) == 0 then "
    "return redis.call('SADD', KEYS[1], ARGV[1]) end",
    "redis.call('SREM', KEYS[1], ARGV[1]) return {redis.call('INCR', KEYS[2]), ARGV}",
    "redis.setresp(3) return {redis.pcall('GET', KEYS[2]), redis.pcall('SCARD', KEYS[1])}",
    "#!lua\nreturn redis.call('SET', KEYS[2], cjson.encode({redis.call('SCARD', KEYS[1])}))",
]
_FAMILIES = {
    "dense": lambda n: n,
    "signed": lambda n: (n + 1) // 2 * (-1) ** n,
    "strided": lambda n: n * 1000,
    "wide": lambda n: n * 0x9E3779B97F4A7C15 % 2**64 - 2**63,
    "text": lambda n: f"user:{n}",
}
# Sizes on both sides of each encoding's limit, and large enough to split a table.
_SIZES = {1: 30, 2: 20, 5: 20, 40: 10, 127: 2, 128: 2, 129: 2, 300: 3, 512: 2, 513: 2, 2500: 1}


class Workload:
    """An endless source of commands, each a list of byte strings.

    Every deadline is either past or days away, so that no reply depends on the speed of the test.
    """

    def __init__(self, seed, table=_TABLE):
        rows = [line.split(maxsplit=1) for line in table.splitlines() if line]
        self._weights, self._templates = [float(row[0]) for row in rows], [row[1] for row in rows]
        self._rng = rng = random.Random(seed)
        pick = rng.choice
        self._fields = {
            "key": self._key,
            "set": lambda: self._key("s"),
            "string": lambda: self._key("v"),
            "counter": lambda: self._key("h"),
            # Only single members ever reach these sets, so their encodings must be Redis's.
            "unstored": lambda: f"unstored{rng.randrange(3)}",
            "sorted": lambda: self._key("z"),
            "hash": lambda: self._key("f"),
            # A range of texts has a meaning only where all scores are equal.
            "tied": lambda: f"tied{rng.randrange(2)}",
            "ties": lambda: self._paired(lambda member: (0, member)),
            "scored": lambda: self._paired(lambda member: (self._score(), member)),
            "pairs": lambda: self._paired(lambda member: (member, self._short_value())),
            "fields": lambda: self._expand("FIELDS (1|2 member|4 member member member) member"),
            "own": lambda: "own",
            "record": lambda: f"R:{rng.randrange(20)}",
            "score": self._score,
            "bound": lambda: pick(["", "", "("]) + str(self._score()),
            "edge": lambda: pick(
                [b"-", b"+", *(e + as_bytes(*self._members(1)) for e in (b"[", b"("))]
            ),
            "place": lambda: pick([0, -1, rng.randint(-50, 50), rng.randint(-999, 999)]),
            "operands": lambda: self._expand("(1 sorted|2 sorted sorted|3 set sorted sorted)"),
            "combination": lambda: self._expand(
                "(operands|2 (set|sorted) sorted WEIGHTS score score) "
                "[AGGREGATE (SUM|MIN|MAX|COUNT)]"
            ),
            "weight": lambda: f"W:{rng.randrange(20)}",
            "database": lambda: pick([0, 0, 0, 0, 0, 0, 1, 16]),
            "member": lambda: self._members(1)[0],
            "members": lambda: self._members(rng.choices([*_SIZES], [*_SIZES.values()])[0]),
            "value": lambda: pick(pick([_STRINGS, _INTEGERS, _NEAR_INTEGERS, [rng.randbytes(40)]])),
            "name": lambda: pick([*_STRINGS, "two words"]),
            "integer": lambda: pick(_INTEGERS),
            "small": lambda: rng.randrange(5),
            "count": lambda: pick([0, 1, 2, 3, 10, 100, 1000]),
            "offset": lambda: rng.randint(-50, 50),
            "glob": lambda: pick(_GLOBS),
            # No two are alike, or GT and LT would depend on the tick of a clock.
            "seconds": lambda: rng.randrange(10**6, 10**9),
            "milliseconds": lambda: rng.randrange(10**9, 10**12),
            "date": lambda: pick([1, *(YEAR_2100_MS // 1000 + n for n in range(5))]),
            "instant": lambda: pick([1, *(YEAR_2100_MS + n for n in (0, 499, 500, 1000, 2000))]),
            "renewal": lambda: self._expand("(expiry|expiry ENX|PERSIST)"),
            "comparison": lambda: self._expand("((IFEQ|IFNE) value|(IFDEQ|IFDNE) digest)"),
            # Those of "a" and of "0", and one that is too short.
            "digest": lambda: pick(["e6c632b61e964e1f", "1982E3A7BB241055", "e6c6"]),
            "float": lambda: pick(_FLOATS),
            "width": lambda: pick(["i1", "u1", "i5", "u8", "i16", "u63", "i64"]),
            "position": lambda: pick([0, 1, 7, 100, "#0", "#3"]),
            "bit": lambda: "u1",
            # Redis saturates the least integer the wrong way. It also keeps to itself a BITFIELD
            # that only lengthens its string, so the table has each one change a far bit.
            "operand": lambda: pick([n for n in _INTEGERS if n != -(2**63)]),
            "operation": lambda: self._expand(
                "[OVERFLOW (WRAP|SAT|FAIL)] "
                "(GET width position|(SET|INCRBY) width position operand)"
            ),
            "script": lambda: pick(_SCRIPTS),
            "sha": lambda: hashlib.sha1(pick(_SCRIPTS).encode()).hexdigest(),
            "expiry": lambda: self._expand("(EX seconds|PX milliseconds|EXAT date|PXAT instant)"),
        }

    def commands(self, count):
        """Yields at least `count` commands, and leaves no transaction open."""
        for _ in range(count):
            if self._rng.random() < 0.03:
                yield from self._transaction()
            else:
                yield self._command()

    def _transaction(self):
        if self._rng.random() < 0.5:
            yield self._expand("WATCH key+")
            yield from (self._command() for _ in range(self._rng.randrange(4)))
        yield [b"MULTI"]
        for _ in range(self._rng.randrange(6)):
            command = self._command()
            if command[0] not in UNPREDICTABLE | {b"EXEC", b"DISCARD", b"RESET"}:
                yield command
        yield self._expand("(EXEC|EXEC|EXEC|EXEC|DISCARD|MULTI)")
        yield [b"DISCARD"]

    def _command(self):
        command = self._expand(self._rng.choices(self._templates, self._weights)[0])
        # A spoilt SORT may be valid yet leave its order open, so its bad forms are in the table.
        # So may a spoilt write leave the scores of a tied set unequal.
        is_fragile = command[0].startswith(b"SORT") or b" ".join(command[:2]).startswith(
            b"ZADD tied"
        )
        if self._rng.random() < 0.08 and not is_fragile:
            self._spoil(command)
        return command

    def _spoil(self, command):
        """Replaces, drops or adds arguments."""
        bad = as_bytes(self._rng.choice(_BAD_ARGUMENTS))
        # OBJECT keeps its key, as other keys may rightly differ in encoding.
        first = 3 if command[0] == b"OBJECT" else 1
        if command[1:2] in ([b"tied0"], [b"tied1"]):
            first = 2
        at = self._rng.randint(first, len(command))
        if self._rng.random() < 0.3:
            del command[at:]
        else:
            command[at : at + 1] = [bad]

    def _expand(self, template):
        rng = self._rng

        def decide(group):
            if group[0].startswith("("):
                return rng.choice(group[0][1:-1].split("|"))
            return rng.choice([group[0][1:-1], ""])

        changed = True
        while changed:  # Innermost brackets first.
            template, changed = re.subn(r"[(\[][^()\[\]]*[)\]]", decide, template)
        words = []
        for token in template.split():
            for _ in range(rng.randint(1, 4) if token.endswith("+") else 1):
                value = self._fields[token.rstrip("+")]() if token.islower() else token
                words += value if isinstance(value, list) else [value]
        return [as_bytes(word) for word in words]

    def _key(self, kind=None):
        """Picks a key that usually, but not always, holds the kind of value asked for."""
        if kind is None or self._rng.random() < 0.03:
            kind = self._rng.choice("ssvhzf")
        return f"{kind}{self._rng.randrange(8 if kind == 's' else 4)}"

    def _score(self):
        rng = self._rng
        return rng.choice([rng.choice(_SCORES), rng.randrange(20), rng.randrange(10**4) / 100])

    def _short_value(self):
        return self._fields["value" if self._rng.random() < 0.02 else "offset"]()

    def _paired(self, pair):
        return [word for member in self._fields["members"]() for word in pair(member)]

    def _members(self, count):
        """Picks from ranges narrow enough that sets overlap."""
        rng = self._rng
        family = rng.choices([*_FAMILIES.values()], [5, 2, 1, 2, 3])[0]
        members = [family(n) for n in rng.sample(range(max(20, 2 * count)), count)]
        if rng.random() < 0.15:
            oddities = rng.choice([_INTEGERS, _NEAR_INTEGERS, _STRINGS])
            members[rng.randrange(count)] = rng.choice(oddities)
        return members
