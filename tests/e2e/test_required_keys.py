"""REQUIRE makes a missing key an error, where it would be an empty set."""

import pytest

from harness.resp import Error, encode

pytestmark = pytest.mark.venn_only


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        ("SQUERY", "ASC"),
        ("SQUERYCARD", ""),
        ("SQUERYTOP", "BY k1 LIMIT 1"),
        ("SQUERYFACETS", "BY k1"),
        ("SQUERYSTATS", "OF k4"),
        ("SQUERYEXPORT", "ROARING32"),
        ("SQUERYDRAW", "COUNT 1"),
        ("SQUERYSTORE mail", "EX 600"),
    ],
)
def test_every_query_takes_it(client, head, tail):
    def query(options):
        keys = ["all", "out", "marker", "a\r\nb"]
        return [*head.split(), "k1 - k2", len(keys), *keys, *options.split(), *tail.split()]

    client("SADD", "all", 1, 2)
    client("SADD", "marker", 1)
    assert client.error(*query("REQUIRE k1..k3")) == 'ERR required key "out" does not exist'
    assert client("DBSIZE") == 2
    client("SADD", "out", 2)
    assert client(*query("REQUIRE k2 require k1..k3")) == client(*query(""))
    assert client.error(*query("REQUIRE k2 REQUIRE k4")).endswith(r'"a\r\nb" does not exist')
    assert "from k1 to k4" in client.error(*query("REQUIRE k5"))


def test_a_set_whose_last_member_is_due_is_missing(servers):
    client = servers.start(enable_test_clock="yes").client()
    client("SADDEX", "out", "EX", 3600, "MEMBERS", 1, "ann")
    query = ["SQUERYCARD", "k1", 1, "out", "REQUIRE", "k1"]
    assert client(*query) == 1
    client("CLOCK", "ADVANCE", 3_600_000)
    assert '"out"' in client.error(*query)


@pytest.mark.parametrize("removal", [("DEL", "out"), ("SREM", "out", "u1")])
def test_a_store_notices_a_key_that_goes_while_it_runs(servers, removal):
    server = servers.start(slice_microseconds=50)
    client, other = server.client(), server.client()
    client("SADD", "all", *(f"u{n}" for n in range(100_000)))
    client("SADD", "out", "u1")
    store = ["SQUERYSTORE", "mail", "atleast(2, k1, k2, k1) - k2", 2, "all", "out", "REQUIRE", "k2"]
    client.write(encode("PING") + encode(*store))
    client.read()
    other(*removal)
    # If it ended before the removal, it has left that member out.
    reply = client.read()
    assert "does not exist" in reply if isinstance(reply, Error) else reply == 99_999
    assert other("SISMEMBER", "mail", "u1") == 0


def test_too_many_mentions_are_refused(client):
    client("SADD", "a", 1)
    query = ["SQUERYCARD", "k1", 1000, *["a"] * 1000, *["REQUIRE", "k1..k1000"] * 1000]
    assert client(*query) == 1
    assert "over a limit" in client.error(*query, "REQUIRE", "k1")
