"""WAITAOF. tests/storage cuts the power after what it reports."""

import pytest


@pytest.mark.parametrize("policy", ["no", "everysec", "always"])
def test_a_write_is_synced_under_any_policy(servers, policy):
    client = servers.start(appendonly="yes", appendfsync=policy).client()
    for member in range(3):
        assert client.pipeline([["SADD", "k", member], ["WAITAOF", 1, 0, 0]]) == [1, [1, 0]]


def test_it_waits_for_a_log_that_is_being_turned_on(server, client):
    client.pipeline([["SET", "k", 1], ["CONFIG", "SET", "appendonly", "yes"]])
    assert client("WAITAOF", 1, 0, 0) == [1, 0]
    assert any(server.dir.glob("*.aof"))


@pytest.mark.venn_only
def test_it_claims_nothing_for_an_unfinished_unit_or_for_replicas(servers):
    client = servers.start(appendonly="yes", appendfsync="always").client()
    replies = client.pipeline([["MULTI"], ["SET", "k", 1], ["WAITAOF", 1, 0, 0], ["EXEC"]])
    assert replies[-1] == ["OK", [0, 0]]
    script = "redis.call('SET', 'k', 2) return redis.call('WAITAOF', 1, 0, 0)"
    assert client("EVAL", script, 0) == [0, 0]
    assert "numreplicas must be 0" in client.error("WAITAOF", 1, 1, 0)


def test_refusals_match_redis(servers):
    pair = [servers.start(), servers.start(kind="redis")]
    ours, theirs = (server.client() for server in pair)
    for words in ("0 0 0", "1 0 0", "2 0 0", "x 0 0", "0 -1 0", "0 x 0", "0 0 -1", "0 0 x", "0 0"):
        assert ours.ask("WAITAOF", *words.split()) == theirs.ask("WAITAOF", *words.split())
    for client in (ours, theirs):
        client("REPLICAOF", "127.0.0.1", servers.start().port)
    assert ours.error("WAITAOF", 0, 0, 0) == theirs.error("WAITAOF", 0, 0, 0)
