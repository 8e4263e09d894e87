"""Limits on connections and on their buffers."""

import os
import resource
from pathlib import Path

import pytest

from harness.data import names
from harness.poll import until
from harness.programs import missing
from harness.resp import encode
from harness.servers import await_info

MEGABYTE = b"x" * (1 << 20)


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def test_timeout_closes_idle_clients_but_not_subscribers(servers):
    server = servers.start(timeout=1)
    subscriber = server.client()
    subscriber("SUBSCRIBE", "news")
    assert server.client().last_words() == b""
    assert server.client()("PUBLISH", "news", "still there") == 1


def test_maxclients(servers):
    server = servers.start(maxclients=2)
    first, second = server.client(), server.client()
    assert server.client().last_words() == b"-ERR max number of clients reached\r\n"
    second.close()
    await_info(first, connected_clients=1, rejected_connections=1)
    assert server.client()("PING") == "PONG"


def test_ten_thousand_connections(servers):
    _, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if ceiling < 10_200:
        missing("a hard limit of 10,200 open files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (ceiling, ceiling))
    # The usual soft limit, which the server has to raise by itself.
    server = servers.start(under=["prlimit", "--nofile=1024:"])
    clients = []
    for n in range(10_000):
        clients.append(server.client())
        assert clients[n]("SADD", "present", n) == 1
    assert clients[0].info("clients")["connected_clients"] == 10_000
    assert all(client("SCARD", "present") == 10_000 for client in clients)


@pytest.mark.venn_only
def test_running_out_of_descriptors(server, client):
    client("PING")
    _, ceiling = limits = resource.prlimit(server.pid, resource.RLIMIT_NOFILE)
    in_use = len(os.listdir(f"/proc/{server.pid}/fd"))
    resource.prlimit(server.pid, resource.RLIMIT_NOFILE, (in_use + 5, ceiling))
    crowd = [server.client() for _ in range(30)]

    # A key's life marks out a second, all of which a loop that spins on accept() would burn.
    before = cpu_seconds(server)
    client("SET", "timer", "", "PX", 1000)
    until(lambda: not client("EXISTS", "timer"), "a second to pass")
    assert cpu_seconds(server) - before < 0.3

    for member in crowd:
        member.close()
    resource.prlimit(server.pid, resource.RLIMIT_NOFILE, limits)
    assert server.client()("PING") == "PONG"


@pytest.mark.parametrize(
    "requests",
    [encode("SET", "k", MEGABYTE * 4), b"MULTI\r\n" + encode("SET", "k", "x" * 10_000) * 400],
    ids=["one command", "queued transaction"],
)
def test_query_buffer_limit(servers, requests):
    server = servers.start(client_query_buffer_limit="1mb")
    server.client().last_words(requests + b"EXEC\r\n")
    assert server.client()("EXISTS", "k") == 0


def test_bulk_length_limit_is_settable(server, client):
    client("CONFIG", "SET", "proto-max-bulk-len", "1mb")
    assert client("ECHO", MEGABYTE) == MEGABYTE
    assert b"invalid bulk length" in server.client().last_words(b"*1\r\n$1048577\r\n")


@pytest.mark.venn_only
def test_reply_that_cannot_fit_is_an_error(client):
    too_large = "ERR reply is larger than client-reply-limit"
    client("SADD", "s", *names(200_000))
    assert client.error("SRANDMEMBER", "s", -4 * 10**18).startswith(too_large)
    client("CONFIG", "SET", "client-reply-limit", "1mb")
    assert client.error("SMEMBERS", "s").startswith(too_large)
    assert client("SCARD", "s") == 200_000


@pytest.mark.venn_only
def test_client_that_never_reads_is_closed(servers):
    server = servers.start(client_reply_limit="4mb")
    client, deaf = server.client(), server.client()
    deaf("SET", "k", MEGABYTE)
    deaf.write(encode("GET", "k") * 200)
    await_info(client, connected_clients=1)
    assert len(deaf.last_words()) < 200 << 20
