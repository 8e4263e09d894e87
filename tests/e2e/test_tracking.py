"""CLIENT TRACKING, on which client-side caches are built."""

import pytest

from harness.poll import until
from harness.resp import Null, Push, encode
from harness.servers import await_info


def tracker(server, *options):
    client = server.client(3)
    client("CLIENT", "TRACKING", "ON", *options)
    return client


def invalidated(client):
    """Returns the keys in all the invalidations so far, with None for a flush."""
    keys, reply = [], client("PING")
    while isinstance(reply, Push):
        assert reply[0] == b"invalidate"
        keys += [None] if reply[1] is Null.RESP3 else [key.decode() for key in reply[1]]
        reply = client.read()
    return keys


def test_a_reader_is_told_once_for_each_read(server, client):
    reader = tracker(server)
    reader.pipeline([("SINTER", "a", "b"), ("EVAL", "return redis.call('GET', 'c')", 0)])
    client.pipeline([("SADD", "b", 1), ("SADD", "b", 2), ("SET", "c", 1), ("SET", "unread", 1)])
    assert invalidated(reader) == ["b", "c"]
    reader("SCARD", "b")
    client.pipeline([("SADD", "b", 2), ("SET", "unread", 2)])
    assert invalidated(reader) == []
    client("FLUSHALL")
    assert invalidated(reader) == [None]
    reader.pipeline([("GET", "c"), ("CLIENT", "TRACKING", "OFF")])
    client("SET", "c", 1)
    assert invalidated(reader) == []


def test_expiry_invalidates(server, client):
    reader = tracker(server)
    reader("GET", "k")
    client("SET", "k", 1)
    assert invalidated(reader) == ["k"]
    reader.pipeline([("MULTI",), ("PEXPIRE", "k", 50), ("EXEC",)])
    reader("GET", "k")
    until(lambda: invalidated(reader) == ["k"], "the key to expire")


def test_own_writes_are_told_after_the_reply_unless_noloop(server):
    for options, expected in [((), ["k"]), (("NOLOOP",), [])]:
        client = tracker(server, *options)
        replies = client.pipeline([("MULTI",), ("EXISTS", "k"), ("INCR", "k"), ("EXEC",)])
        assert [*map(type, replies[-1])] == [int, int]
        assert invalidated(client) == expected
        client("CLIENT", "TRACKING", "OFF")


@pytest.mark.parametrize(
    ("mode", "answer", "expected"), [("OPTIN", "YES", "bde"), ("OPTOUT", "NO", "acf")]
)
def test_caching_covers_the_next_request(server, client, mode, answer, expected):
    reader = tracker(server, mode)
    caching = f"CLIENT CACHING {answer}"
    requests = f"GET a; {caching}; GET b; GET c; {caching}; MULTI; GET d; GET e; EXEC; GET f"
    reader.pipeline(request.split() for request in requests.split(";"))
    client.pipeline(("SET", key, 1) for key in "abcdef")
    assert invalidated(reader) == [*expected]


def test_broadcast_goes_by_prefix(server, client):
    some, every = tracker(server, "BCAST", "PREFIX", "a:", "PREFIX", "b"), tracker(server, "BCAST")
    client("MSET", "a:1", 1, "a", 1, "b2", 1, "a:2", 1)
    assert sorted(invalidated(some)) == ["a:1", "a:2", "b2"]
    assert sorted(invalidated(every)) == ["a", "a:1", "a:2", "b2"]


def test_redirect_reaches_a_resp2_subscriber_until_it_leaves(server, client):
    receiver = server.client()
    receiver_id = receiver("CLIENT", "ID")
    receiver("SUBSCRIBE", "__redis__:invalidate")
    reader = tracker(server, "REDIRECT", receiver_id)
    assert f" redir={receiver_id} ".encode() in reader("CLIENT", "INFO")
    reader("MGET", "a", "b")
    client("SET", "a", 1)
    assert receiver.read() == [b"message", b"__redis__:invalidate", [b"a"]]
    receiver.last_words(encode("QUIT"))
    client("SET", "b", 1)
    assert reader.read() == [b"tracking-redir-broken", receiver_id]
    assert b"broken_redirect" in reader("CLIENT", "TRACKINGINFO")[1]


def test_a_full_table_invalidates_to_make_room(server, client):
    client("CONFIG", "SET", "tracking-table-max-keys", 10)
    reader = tracker(server)
    reader("MGET", *range(25))
    assert len(set(invalidated(reader))) == 15
    assert client.info("stats")["tracking_total_keys"] == 10


def test_options_get_redis_replies(servers, protocol):
    clients = [servers.start(kind=kind).client(protocol) for kind in ("venn", "redis")]
    requests = """CACHING YES; GETREDIR; TRACKING ON PREFIX a; TRACKING ON REDIRECT 9999;
        TRACKING ON OPTIN OPTOUT; TRACKING ON BCAST OPTIN; TRACKING ON BCAST PREFIX a PREFIX ab;
        TRACKING ON BCAST PREFIX a NOLOOP; TRACKING ON BCAST PREFIX ab; TRACKING ON BCAST PREFIX b;
        TRACKING ON; CACHING NO; TRACKING OFF; TRACKING ON OPTIN; TRACKING ON OPTOUT; CACHING X;
        GETREDIR; TRACKING X; TRACKING ON REDIRECT; TRACKING OFF X"""
    for request in requests.split(";"):
        for words in (request.split(), ["TRACKINGINFO"]):
            ours, theirs = (repr(client.ask("CLIENT", *words)) for client in clients)
            assert ours == theirs, request


@pytest.mark.venn_only
def test_a_change_during_a_heavy_read_is_told_after_its_reply(server, client):
    client("SADD", "s", *(f"user:{n}" for n in range(50_000)))
    client("CONFIG", "SET", "slice-microseconds", 1)
    reader = tracker(server)
    reader.write(encode("SMEMBERS", "s"))
    await_info(client, tracking_total_keys=1)
    client("SADD", "s", "late")
    assert len(reader.read()) == 50_000
    assert invalidated(reader) == ["s"]


def test_broadcast_sends_one_message_for_a_transaction_or_a_script(servers, server, client):
    script = "redis.call('INCR', 'a:3') redis.call('INCR', 'a:2')"
    writes = [("INCR", "a:1"), ("INCR", "b"), ("EVAL", script, 0), ("INCR", "a:1")]
    listeners = [
        tracker(node, "BCAST", "PREFIX", "a:", "PREFIX", "b")
        for node in (server, servers.replica_of(server))
    ]
    client.pipeline([("MULTI",), *writes, ("EXEC",)])
    for listener in listeners:
        assert [listener.read()[1] for _ in "ab"] == [[b"a:1", b"a:2", b"a:3"], [b"b"]]
    client("EVAL", script, 0)
    for listener in listeners:
        assert listener.read()[1] == [b"a:2", b"a:3"]
        assert invalidated(listener) == []


@pytest.mark.venn_only
def test_broadcast_keeps_a_paused_transaction_apart_from_other_writers(server, client):
    client("SADD", "s", *(f"user:{n}" for n in range(50_000)))
    client("CONFIG", "SET", "slice-microseconds", 1)
    writer = tracker(server, "BCAST", "NOLOOP")
    listener = tracker(server, "BCAST")
    writer.pipeline([("MULTI",), ("INCR", "first"), ("SMEMBERS", "s"), ("INCR", "last")])
    writer.write(encode("EXEC"))
    until(lambda: "cmdstat_incr" in client.info(), "the transaction to begin")
    client("SET", "other", 1)
    assert sorted(listener.read()[1] for _ in range(2)) == [[b"first", b"last"], [b"other"]]
    writer.read()
    assert invalidated(writer) == ["other"]
