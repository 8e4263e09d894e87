"""CLIENT's subcommands that change how a connection, or all of them, are served."""

from harness.poll import until
from harness.resp import encode
from harness.servers import await_info


def fields(client):
    return dict(field.split("=", 1) for field in client("CLIENT", "INFO").decode().split())


def test_info_has_the_fields_of_redis_in_its_order(servers):
    ours, theirs = (fields(servers.start(kind=kind).client()) for kind in ("venn", "redis"))
    assert [*ours] == [*theirs][: len(ours)]
    assert (ours["tot-cmds"], ours["tot-net-in"]) == (theirs["tot-cmds"], theirs["tot-net-in"])


def test_reply_leaves_out_replies(client):
    requests = "CLIENT REPLY SKIP; INCR n; INCR n; CLIENT REPLY OFF; INCR n; CLIENT REPLY SKIP; X"
    client.write(b"".join(encode(*request.split()) for request in requests.split(";")))
    assert client.read() == 2
    assert client.pipeline([("CLIENT", "REPLY", "ON"), ("GET", "n")]) == ["OK", b"3"]


def test_pause_write_holds_writes_scripts_and_expiry(server, client):
    client.pipeline(
        [("MULTI",), ("SET", "brief", 1, "PX", 1), ("CLIENT", "PAUSE", 100_000, "WRITE"), ("EXEC",)]
    )
    writers = [server.client() for _ in range(3)]
    requests = [("INCR", "n"), ("EVAL", "return redis.call('INCR', 'm')", 0), ("PUBLISH", "a", 1)]
    for writer, request in zip(writers, requests, strict=True):
        writer.write(encode(*request))
    await_info(client, blocked_clients=3)
    until(lambda: client("EXISTS", "brief", "n", "m") == 0, "the key to be due")
    assert client("DBSIZE") == 1
    client("CLIENT", "UNPAUSE")
    assert [writer.read() for writer in writers] == [1, 1, 0]
    await_info(client, expired_keys=1)


def test_pause_write_lets_through_scripts_that_declare_no_writes(server, client):
    reading = "#!lua flags=no-writes\nreturn redis.call('GET', 'k')"
    sha = client("SCRIPT", "LOAD", reading)
    client.pipeline([("SET", "k", 1), ("CLIENT", "PAUSE", 100_000, "WRITE")])
    unseen = reading + " -- not cached"
    requests = [("EVAL", unseen, 0), ("EVALSHA", sha, 0)]
    assert client.pipeline(requests) == [b"1", b"1"]
    assert client.pipeline([("MULTI",), *requests, ("EXEC",)])[-1] == [b"1", b"1"]
    lying = "#!lua flags=no-writes\nreturn redis.call('PUBLISH', 'a', 1)"
    assert "not allowed" in client.error("EVAL", lying, 0)


def test_pause_write_holds_a_transaction_with_any_script_that_may_write(server, client):
    mixed, plain = server.client(), server.client()
    scripts = [("EVAL", f"#!lua {flags}\nreturn 1", 0) for flags in ("flags=no-writes", "")]
    mixed.pipeline([("MULTI",), *scripts])
    client("CLIENT", "PAUSE", 100_000, "WRITE")
    mixed.write(encode("EXEC"))
    plain.write(encode(*scripts[1]))
    await_info(client, blocked_clients=2)
    client("CLIENT", "UNPAUSE")
    assert (mixed.read(), plain.read()) == ([1, 1], 1)


def test_subscriptions_are_confirmed_while_replies_are_off(servers, protocol):
    requests = """CLIENT REPLY SKIP; SUBSCRIBE a b; PING; UNSUBSCRIBE a b; CLIENT REPLY OFF;
        SSUBSCRIBE s; PING; SUNSUBSCRIBE; PUNSUBSCRIBE; MULTI; INCR n; PSUBSCRIBE p; PUNSUBSCRIBE;
        EXEC; CLIENT REPLY ON; QUIT"""
    stream = b"".join(encode(*request.split()) for request in requests.split(";"))
    ours, theirs = (
        servers.start(kind=kind).client(protocol).last_words(stream) for kind in ("venn", "redis")
    )
    assert ours == theirs
    assert ours.count(b"subscribe") == 9


def test_pause_all_ends_by_itself(client):
    before, _, after = client.pipeline([("TIME",), ("CLIENT", "PAUSE", 100), ("TIME",)])
    assert (int(after[0]) - int(before[0])) * 10**6 + int(after[1]) - int(before[1]) > 90_000


def test_unblock_ends_a_wait(server, client):
    waiter = server.client()
    waiter_id = waiter("CLIENT", "ID")
    assert client("CLIENT", "UNBLOCK", waiter_id) == 0
    for reason, reply in [("TIMEOUT", "0"), ("ERROR", "UNBLOCKED")]:
        waiter.write(encode("WAIT", 1, 0))
        await_info(client, blocked_clients=1)
        assert client("CLIENT", "UNBLOCK", waiter_id, reason) == 1
        assert str(waiter.read()).startswith(reply)


def test_no_touch_leaves_a_keys_use_uncounted(client):
    client("CONFIG", "SET", "maxmemory-policy", "allkeys-lfu", "lfu-log-factor", 0)
    client("CONFIG", "SET", "lfu-decay-time", 0)
    client.pipeline([("SET", "k", 1), ("GET", "k"), ("SET", "k", 2)])
    counted = client("OBJECT", "FREQ", "k")
    assert counted == 7
    client.pipeline([("CLIENT", "NO-TOUCH", "ON"), ("CLIENT", "NO-EVICT", "ON"), ("GET", "k")])
    assert set(fields(client)["flags"]) == {"e", "T"}
    assert client("OBJECT", "FREQ", "k") == counted
    client("TOUCH", "k")
    assert client("OBJECT", "FREQ", "k") == counted + 1
    client("RESET")
    assert fields(client)["flags"] == "N"
