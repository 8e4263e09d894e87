"""CLOCK ADVANCE, with which a user's test of expiry needs no sleep."""

import pytest

from harness.poll import until

pytestmark = pytest.mark.venn_only

HOUR = 3_600_000


@pytest.fixture
def server(servers):
    return servers.start(enable_test_clock="yes")


def seconds(client):
    return int(client("TIME")[0])


def test_is_refused_unless_the_server_started_with_the_setting(servers):
    client = servers.start().client()
    client("SET", "key", 1, "PX", HOUR)
    assert "immutable" in client.error("CONFIG", "SET", "enable-test-clock", "yes")
    assert "enable-test-clock yes" in client.error("CLOCK", "ADVANCE", 2 * HOUR)
    assert client("EXISTS", "key") == 1


def test_the_next_command_of_a_pipeline_sees_the_new_time(client):
    client("SET", "key", 1, "PX", HOUR)
    client("SADDEX", "set", "PX", HOUR, "MEMBERS", 1, "soon")
    client("SADDEX", "set", "PX", 3 * HOUR, "MEMBERS", 1, "late")
    before = seconds(client)
    step = [("CLOCK", "ADVANCE", 2 * HOUR), ("EXISTS", "key"), ("SMEMBERS", "set")]
    assert client.pipeline(step)[1:] == [0, [b"late"]]
    assert 7200 <= seconds(client) - before < 7300
    assert client.pipeline(step)[1:] == [0, []]


def test_what_nobody_asks_for_expires_on_replicas_too_and_no_link_times_out(servers):
    primary = servers.start(enable_test_clock="yes", timeout=600)
    client, replica = primary.client(), servers.replica_of(primary).client()
    client("SET", "key", 1, "PX", HOUR)
    until(lambda: replica("DBSIZE") == 1, "the key to reach the replica")
    client("CLOCK", "ADVANCE", 2 * HOUR)
    until(lambda: replica("DBSIZE") == 0, "its expiry to reach the replica")
    assert (client.info()["sync_full"], client.info()["sync_partial_ok"]) == (1, 0)


def test_time_moves_only_forwards_between_units_and_within_its_range(client):
    before = seconds(client)
    for bad in (-1, "1.5", "soon"):
        assert "not negative" in client.error("CLOCK", "ADVANCE", bad)
    assert "2200" in client.error("CLOCK", "ADVANCE", 2**63 - 1)
    assert "script" in client.error("EVAL", f"return redis.call('CLOCK', 'ADVANCE', {HOUR})", 0)
    client("MULTI")
    assert "transaction" in client.error("CLOCK", "ADVANCE", HOUR)
    client("DISCARD")
    assert 0 <= seconds(client) - before < 100

    client("CLOCK", "ADVANCE", 150 * 365 * 24 * HOUR)
    client("SET", "key", 1, "PX", HOUR)
    assert HOUR - 100_000 < client("PTTL", "key") <= HOUR
