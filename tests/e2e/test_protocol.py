"""Requests as they arrive on a socket."""

import pytest

from harness.data import names
from harness.resp import Map, Null, Set, encode


def test_resp3_has_its_own_types(client):
    hello = client("HELLO", 3)
    assert type(hello) is Map
    assert hello[::2] == [b"server", b"version", b"proto", b"id", b"mode", b"role", b"modules"]
    client("SADD", "s", "a")
    assert repr(client("SMEMBERS", "s")) == repr(Set([b"a"]))
    assert client("GET", "missing") is Null.RESP3
    assert client.error("HELLO", 4).startswith("NOPROTO")


def test_frames_split_at_every_byte(server, client):
    bystander = server.client()
    request = encode("ECHO", "a\r\nb") + b"ECHO 'c d'\r\n"
    for split in range(1, len(request)):
        client.write(request[:split])
        bystander("PING")  # A turn of the server's loop, in which it reads the first part alone.
        client.write(request[split:])
        assert [client.read(), client.read()] == [b"a\r\nb", b"c d"]


@pytest.mark.parametrize(
    ("line", "echoed"),
    [
        (b"ECHO plain\n", b"plain"),
        (b"\r\n\n  echo \t spaced  \r\n", b"spaced"),
        (b'ECHO "a b\\n\\x00\\xfF\\""\r\n', b'a b\n\0\xff"'),
        (b"ECHO 'it\\'s \\n'\r\n", b"it's \\n"),
        (b'ECHO ""\r\n', b""),
        (b"*0\r\n*-1\r\nECHO next\r\n", b"next"),
    ],
)
def test_inline_commands(client, line, echoed):
    client.write(line)
    assert client.read() == echoed


def test_keys_and_members_are_binary_safe(client):
    key = bytes(range(256))
    members = {b"", key * 4096, *(bytes([byte]) for byte in key)}
    assert client("SADD", key, *members) == len(members)
    assert set(client("SMEMBERS", key)) == members
    assert client("KEYS", "*") == [key]


def test_huge_pipeline_written_before_any_read(client):
    # 50 MB each way is more than the kernel buffers, so a server that stops reading deadlocks.
    words = [name.ljust(1000) for name in names(50_000)]
    assert client.pipeline(("ECHO", word) for word in words) == words


@pytest.mark.parametrize(
    ("frame", "complaint"),
    [
        (b"*x\r\n", "invalid multibulk length"),
        (b"*99999999999\r\n", "invalid multibulk length"),
        (b"*1\r\n:1\r\n", "expected '$', got ':'"),
        (b"*1\r\n$-1\r\n", "invalid bulk length"),
        (b"*1\r\n$536870913\r\n", "invalid bulk length"),
        (b'ECHO "open\r\n', "unbalanced quotes in request"),
        (b'ECHO "a"b\r\n', "unbalanced quotes in request"),
        (b"x" * 70_000, "too big inline request"),
        (b"*" + b"1" * 70_000, "too big mbulk count string"),
        pytest.param(
            b"*1\r\n$" + b"1" * 70_000, "too big bulk count string", marks=pytest.mark.venn_only
        ),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_malformed_frame_closes_only_its_connection(server, client, frame, complaint):
    answer = server.client().last_words(frame)
    assert answer.decode() == f"-ERR Protocol error: {complaint}\r\n"
    assert client("PING") == "PONG"


@pytest.mark.venn_only
def test_announced_sizes_cost_no_memory(server, client):
    before = client.info("memory")
    for _ in range(20):
        announcer = server.client()
        announcer.write(b"PING\r\n*1000000000\r\n$500000000\r\nabc")
        assert announcer.read() == "PONG"
    after = client.info("memory")
    for field in ("used_memory", "used_memory_rss"):
        assert after[field] - before[field] < 32 << 20


def test_quit_drops_the_rest_of_the_pipeline(server, client):
    assert server.client().last_words(b"QUIT\r\nSADD s a\r\n") == b"+OK\r\n"
    assert client("EXISTS", "s") == 0


@pytest.mark.parametrize("line", [b"POST / HTTP/1.1", b"Host: localhost"])
def test_http_request_is_closed_in_silence(server, client, line):
    assert server.client().last_words(line + b"\r\nSADD s a\r\n") == b""
    assert client("EXISTS", "s") == 0


def test_client_that_leaves_in_mid_reply_harms_no_one(server, client):
    client("SADD", "s", *names(100_000))
    leaver = server.client()
    leaver.write(encode("SMEMBERS", "s") * 10)
    assert leaver.stream.readline() == b"*100000\r\n"
    leaver.close()
    assert client("SADD", "s", "one more") == 1


def test_key_flags_match_redis_for_reads_stores_and_edits(servers, protocol):
    ours, theirs = (servers.start(kind=kind).client(protocol) for kind in ("venn", "redis"))
    for request in ("GET a", "SINTERSTORE a b a", "INCR a", "EVAL s 2 a b", "PING x", "GET a b"):
        words = ["COMMAND", "GETKEYSANDFLAGS", *request.split()]
        assert repr(ours.ask(*words)) == repr(theirs.ask(*words))
