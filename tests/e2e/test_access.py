"""Who may connect, and what stays secret."""

import pytest

from harness.programs import attempt, installed, missing, redis_cli, run

PASSWORD = "correct-horse"


@pytest.fixture
def locked(servers):
    return servers.start(requirepass=PASSWORD, loglevel="debug", slowlog_log_slower_than=0)


@pytest.mark.parametrize(
    "login",
    [("AUTH", PASSWORD), ("AUTH", "default", PASSWORD), ("HELLO", 3, "AUTH", "default", PASSWORD)],
)
def test_password(locked, login):
    client = locked.client()
    assert client.error(*login[:-1], "wrong").startswith("WRONGPASS")
    assert client.error("SADD", "s", "a") == "NOAUTH Authentication required."
    client(*login)
    assert client("SADD", "s", *range(100)) == 100
    client("RESET")
    assert client.error("SCARD", "s") == "NOAUTH Authentication required."


@pytest.mark.parametrize(
    ("frame", "what"), [(b"*11\r\n", b"multibulk"), (b"*1\r\n$16385\r\n", b"bulk")]
)
def test_requests_are_small_before_auth(locked, frame, what):
    answer = locked.client().last_words(frame)
    assert answer == b"-ERR Protocol error: unauthenticated %s length\r\n" % what


def test_output_is_small_before_auth(locked):
    requests = 3_000_000
    assert locked.client().last_words(b"PING\r\n" * requests).count(b"NOAUTH") < requests
    assert locked.client()("AUTH", PASSWORD) == "OK"


def test_passwords_show_nowhere(locked):
    monitor, client = locked.client(), locked.client()
    monitor.pipeline([("AUTH", PASSWORD), ("MONITOR",)])
    client.error("AUTH", PASSWORD + "-typo")
    client("AUTH", "default", PASSWORD)
    client("HELLO", 2, "AUTH", "default", PASSWORD)
    client("CONFIG", "SET", "masterauth", PASSWORD, "requirepass", PASSWORD + "-new")
    client("ECHO", "the end")
    monitored = ""
    while "the end" not in monitored:
        monitored += monitor.read()
    slowlog = repr(client("SLOWLOG", "GET", -1))
    assert "the end" in slowlog
    assert locked.stop() == 0
    assert PASSWORD not in monitored + slowlog + locked.log


@pytest.mark.parametrize(
    "command",
    [("CONFIG", "SET", "dir", "."), ("CONFIG", "SET", "dbfilename", "x"), ("DEBUG", "SLEEP", 0)],
)
def test_locked_commands(client, command):
    assert client.error(*command).startswith("ERR")


def test_protected_mode(servers):
    # In a network namespace of its own, the server can have a peer that is not on 127.0.0.1
    # without listening on any real network.
    address = "192.0.2.1"
    isolate = [installed("unshare"), "--map-root-user", "--net"]
    if attempt(*isolate, installed("ip"), "link").returncode:
        missing("permission to make a network namespace")
    set_up = f'ip link set lo up && ip address add {address} dev lo && exec "$@"'
    server = servers.start(under=[*isolate, "sh", "-c", set_up, "sh"], bind="0.0.0.0")

    def cli(host, *command):
        enter = ["nsenter", "--target", server.pid, "--user", "--net", "--preserve-credentials"]
        return run(*enter, redis_cli(), "-h", host, "-p", server.port, *command).strip()

    assert cli(address, "PING").startswith("DENIED")
    assert cli("127.0.0.1", "CONFIG", "SET", "protected-mode", "no") == "OK"
    assert cli(address, "PING") == "PONG"
    assert cli(address, "CONFIG", "SET", "protected-mode", "yes", "requirepass", PASSWORD) == "OK"
    assert cli(address, "AUTH", PASSWORD) == "OK"
