"""Publish and subscribe, which Sentinel relies on."""

from harness.resp import Push
from harness.servers import await_info


def test_channels_and_patterns(server, client, protocol):
    subscriber = server.client(protocol)

    def assert_event(event, *expected):
        assert repr(event) == repr((Push if protocol == 3 else list)(expected))

    assert_event(subscriber("SUBSCRIBE", "news", "sport"), b"subscribe", b"news", 1)
    assert_event(subscriber.read(), b"subscribe", b"sport", 2)
    assert_event(subscriber("PSUBSCRIBE", "n*"), b"psubscribe", b"n*", 3)

    assert sorted(client("PUBSUB", "CHANNELS")) == [b"news", b"sport"]
    assert client("PUBSUB", "NUMSUB", "news", "none") == [b"news", 1, b"none", 0]
    assert client("PUBSUB", "NUMPAT") == 1

    assert client("PUBLISH", "news", b"\0\r\n") == 2
    assert_event(subscriber.read(), b"message", b"news", b"\0\r\n")
    assert_event(subscriber.read(), b"pmessage", b"n*", b"news", b"\0\r\n")

    assert_event(subscriber("UNSUBSCRIBE", "news"), b"unsubscribe", b"news", 2)
    assert_event(subscriber("PUNSUBSCRIBE"), b"punsubscribe", b"n*", 1)
    assert_event(subscriber("UNSUBSCRIBE"), b"unsubscribe", b"sport", 0)
    assert client("PUBLISH", "news", "unheard") == 0
    assert subscriber("PING") == "PONG"


def test_resp2_subscriber_is_restricted(client):
    client("SUBSCRIBE", "news")
    assert client.error("SCARD", "s").startswith("ERR Can't execute 'scard': only (P|S)SUBSCRIBE")
    assert client("PING") == [b"pong", b""]
    assert client("RESET") == "RESET"
    assert client("SCARD", "s") == 0


def test_resp3_subscriber_runs_any_command(server):
    client = server.client(3)
    client("SUBSCRIBE", "news")
    assert client("SADD", "s", "a") == 1


def test_client_kill_by_type(server, client):
    subscriber, normal = server.client(), server.client()
    subscriber("SUBSCRIBE", "news")
    normal("PING")
    assert client("CLIENT", "KILL", "TYPE", "pubsub") == 1
    assert subscriber.last_words() == b""
    assert client("PUBLISH", "news", "unheard") == 0
    assert client("CLIENT", "KILL", "TYPE", "normal") == 1
    assert normal.last_words() == b""


def test_slow_subscriber_is_dropped(server, client):
    client("CONFIG", "SET", "client-output-buffer-limit", "pubsub 1mb 0 0")
    server.client()("SUBSCRIBE", "news")
    assert any(client("PUBLISH", "news", "x" * 100_000) == 0 for _ in range(1000))
    await_info(client, connected_clients=1)


def test_messages_reach_subscribers_of_a_replica(servers, server, client):
    subscriber = servers.replica_of(server).client()
    subscriber("SUBSCRIBE", "news")
    client("PUBLISH", "news", "hello")
    assert subscriber.read() == [b"message", b"news", b"hello"]


def test_sharded_channels_are_apart_from_the_others(servers, protocol):
    primary = servers.start()
    replica = servers.replica_of(primary)
    client, near, far = primary.client(), primary.client(protocol), replica.client(protocol)
    near("PSUBSCRIBE", "*")
    for subscriber in (near, far):
        assert subscriber("SSUBSCRIBE", "room") == [b"ssubscribe", b"room", 1]
    assert client("PUBSUB", "SHARDCHANNELS") == [b"room"]
    assert client("PUBSUB", "SHARDNUMSUB", "room") == [b"room", 1]
    assert client("PUBSUB", "NUMSUB", "room") == [b"room", 0]
    assert client("SPUBLISH", "room", "hello") == 1
    for subscriber in (near, far):
        assert subscriber.read() == [b"smessage", b"room", b"hello"]
    assert near("SUNSUBSCRIBE") == [b"sunsubscribe", b"room", 0]
