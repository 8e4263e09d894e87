"""Keeps adding visitors to 200 pages, through any reshard or failover, until someone sets the key
"stop". It prints how many have been acknowledged."""

import itertools
import os
import sys
import time

from redis.cluster import ClusterNode, RedisCluster
from redis.exceptions import RedisClusterException, RedisError

PORTS = os.environ.get("VENN_PORTS", "6379").split(",")


def connect() -> "RedisCluster[bytes]":
    return RedisCluster(startup_nodes=[ClusterNode("127.0.0.1", int(port)) for port in PORTS])


def main() -> None:
    db = None
    for visitor in itertools.count(1):
        # Adding a member twice does no harm, so a write in doubt is simply sent again.
        while True:
            try:
                db = db or connect()
                db.sadd(f"redis-py:{{{visitor % 200}}}", visitor)
                must_stop = db.get("stop")
                break
            except (RedisError, RedisClusterException) as error:
                sys.stderr.write(f"retrying: {error!r}\n")
                db = None  # redis-py 4.3 cannot read the slots again while its first node is down
                time.sleep(0.1)
        print(visitor, flush=True)
        if must_stop:
            return
        time.sleep(0.005)


if __name__ == "__main__":
    main()
