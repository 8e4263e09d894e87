"""Seeded random writes of every type, on keys that they share, for Redis or Valkey to run."""

from .resp import Error, Null
from .workload import Workload

# In the form of the table in workload.py. A peer refuses the commands that it lacks.
# RESTORE and RESTORE-ASKING name a key in place of the payload, which is that key's DUMP.
WRITES = """
6 (SADD|SADD|SREM) key small+
2 (SMOVE key key small|SPOP key [small]|(SINTERSTORE|SUNIONSTORE|SDIFFSTORE) key key+)
3 (APPEND key small|INCR key|SETBIT key small 1|GETDEL key|GETSET key small|SETNX key small)
2 (BITOP (OR|NOT|DIFF) key key+|PFADD key small+|PFMERGE key key|GETEX key (expiry|PERSIST))
2 ((MSET|MSETNX) key small key small|SETEX key seconds small)
8 SET key small [(NX|XX|XX|IFEQ small|IFNE small)] [[GET]] [(expiry|KEEPTTL|KEEPTTL)]
3 MSETEX (1|2 key small) key small [(NX|XX)] [(expiry|KEEPTTL|KEEPTTL)]
2 (INCRBYFLOAT key 1.5|INCREX key [(EX seconds|PERSIST)])
7 ((DEL|UNLINK) key [key]|DELEX key [(IFEQ|IFNE) small]|DELIFEQ key small)
9 (EXPIRE key seconds|PEXPIRE key milliseconds|PEXPIREAT key instant) [[(NX|XX|GT|LT)]]
1 PERSIST key
1 BITFIELD key (SET|INCRBY) U8 small small
.5 SWAPDB 0 1
7 ((RENAME|RENAMENX) key key|COPY key key [DB database] [REPLACE]|MOVE key database)
3 (RESTORE|RESTORE-ASKING) key (0|milliseconds) key [REPLACE] [REPLACE]
9 (HSET key small small|(LPUSH|RPUSH) key small+|ZADD key small small|GEOADD key small small small)
3 (XADD key * small small|XGROUP CREATE key small 0 MKSTREAM|XTRIM key MAXLEN 0)
1 ARSET key small small
2 (HINCRBYFLOAT key small 1.5|VADD key VALUES 1 1 small|LSET key 0 small|ZINCRBY key 1 small)
3 ((ZUNIONSTORE|ZINTERSTORE|ZDIFFSTORE) key 1 key|ZRANGESTORE key key 0 -1|SORT key STORE key)
3 (HDEL key small+|HGETDEL key FIELDS 1 small|HINCRBY key small 1|ZPOPMIN key|ZREM key small)
4 ((HEXPIRE key (0|seconds) [(NX|GT)]|HPERSIST key|HGETEX key (expiry|PERSIST)) FIELDS 1 small)
3 HSETEX key [(FNX|FXX)] [(expiry|KEEPTTL)] FIELDS 1 small small
1 (ZMPOP 2 key key MAX|ZREMRANGEBYSCORE key small small|ZREMRANGEBYRANK key small small)
1 ((PUBLISH|SPUBLISH) key small|FUNCTION FLUSH)
2 SELECT database
"""
# After these, whether a key and its TTL still exist is known only to a server that holds it.
REMOVALS = """
2 ((LPOP|RPOP) key [small]|LMOVE key key LEFT RIGHT)
1 (LMPOP 2 key key LEFT|ARDEL key small|VREM key small)
.2 (FLUSHDB|FLUSHALL)
"""


class ForeignWorkload(Workload):
    prefix = ""

    def run(self, client, count):
        """Sends about `count` commands, of which many fail."""
        for command in self.commands(count):
            if command[0].startswith(b"RESTORE") and len(command) > 3:
                command[3] = client.ask("DUMP", command[3])
                if isinstance(command[3], Error | Null):
                    continue
            client.ask(*command)

    def _key(self, kind=None):
        return f"{self.prefix}k{self._rng.randrange(5)}"
