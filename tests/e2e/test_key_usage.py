"""What eviction knows of a key's use: under LRM, and across a restart."""

import pytest

from harness.data import names
from harness.poll import until
from harness.resp import Null


def make_idle(client, key, seconds, ttl=0):
    client("SADD", key, "a")
    client("RESTORE", key, ttl, client("DUMP", key), "REPLACE", "IDLETIME", seconds)


@pytest.mark.parametrize("kind", ["venn", "redis"])
def test_under_lrm_only_a_change_counts(servers, kind):
    client = servers.start(kind=kind, maxmemory_policy="allkeys-lrm").client()
    changes = ["SADD k b", "EXPIRE k 100", "SUNIONSTORE k k", "EVAL redis.call('SADD','k',1) 0"]
    for request in [*changes, "SMEMBERS k", "TOUCH k", "SADD k a", "SREM k b", "COPY k other"]:
        client("DEL", "k")
        make_idle(client, "k", 1000)
        client(*request.split())
        assert (client("OBJECT", "IDLETIME", "k") < 1000) == (request in changes), request


@pytest.mark.venn_only
@pytest.mark.parametrize("policy", ["allkeys-lrm", "volatile-lrm"])
def test_lrm_evicts_what_is_only_read(servers, policy):
    client = servers.start(maxmemory_policy=policy).client()
    read, written = names(100, "read"), names(100, "written")
    make_idle(client, "lasting", 9000)
    for key in read + written:
        make_idle(client, key, 1000 if key in read else 2000, ttl=10**7)
    client.pipeline(("SADD", key, key * 2000) for key in written)  # Equal strings would be shared.
    client.pipeline(("SCARD", key) for key in read)
    client("CONFIG", "SET", "maxmemory", client.info()["used_memory"] - 500_000)
    client("SADD", "new", 1)
    until(lambda: client("EXISTS", *written) < len(written), "eviction, which takes slices")
    assert client("EXISTS", *read) < 20 < client("EXISTS", *written)
    assert (client("OBJECT", "IDLETIME", "lasting") is Null.BULK) == (policy == "allkeys-lrm")


@pytest.mark.parametrize(
    ("writer", "reader"), [("venn", "venn"), ("venn", "redis"), ("redis", "venn")]
)
@pytest.mark.parametrize(("policy", "measure"), [("lfu", "FREQ"), ("lru", "IDLETIME")])
def test_a_snapshot_keeps_what_the_policy_evicts_by(servers, writer, reader, policy, measure):
    settings = {"maxmemory_policy": f"allkeys-{policy}", "lfu_decay_time": 0}
    settings["dir"] = servers.folder()
    client = servers.start(kind=writer, **settings).client()
    if reader == "redis":
        client("CONFIG", "SET", "snapshot-format", "rdb")
    client("SADD", "plain", "a")
    client("RESTORE", "k", 10**7, client("DUMP", "plain"), measure, 200)
    client("SAVE")
    loaded = servers.start(kind=reader, **settings).client()
    assert 199 <= loaded("OBJECT", measure, "k") < 260
    assert loaded("OBJECT", measure, "plain") < 60
