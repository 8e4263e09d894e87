"""Starting and stopping: addresses, arguments, config files and signals."""

import re
import signal
import socket
import stat

import pytest

from harness.poll import until
from harness.process import Server, free_port
from harness.programs import SERVER, attempt, peer, run
from harness.resp import Null


def setting(server, name):
    return server.client()("CONFIG", "GET", name)[1].decode()


@pytest.fixture
def conf(tmp_path):
    def write(text, name="venn.conf"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_ipv4_and_ipv6(servers):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("needs IPv6 on loopback")
    server = servers.start(bind="127.0.0.1 ::1")
    server.client()("SADD", "s", "a")
    assert server.client(address=("::1", server.port))("SMEMBERS", "s") == [b"a"]


@pytest.mark.venn_only
def test_stock_bind_on_a_host_without_ipv6(servers):
    script = 'echo 1 >/proc/sys/net/ipv6/conf/lo/disable_ipv6 && ip link set lo up && exec "$@"'
    own_network = ["unshare", "--map-root-user", "--net", "sh", "-c", script, "sh"]
    if attempt(*own_network, "true").returncode:
        pytest.skip("needs a network namespace")
    server = servers.start(bind="127.0.0.1 ::1", under=own_network)
    assert 'Not listening on "::1"' in server.log
    assert "Nothing to listen on" in servers.refuse(bind="::1", under=own_network)


def test_unix_socket_alone(servers, tmp_path_factory):
    path = tmp_path_factory.mktemp("unix") / "s"  # Socket paths must be short.
    server = servers.start(port=0, unixsocket=path, unixsocketperm=700)
    assert server.client(address=path)("PING") == "PONG"
    assert stat.S_IMODE(path.stat().st_mode) == 0o700
    assert server.stop() == 0
    assert not path.exists()


@pytest.mark.venn_only
def test_automatic_port(servers, tmp_path):
    path = tmp_path / "port"
    server = servers.spawn(port="auto", port_file=path)
    port = int(until(lambda: path.exists() and path.read_text(), "the port file"))
    assert server.client(address=("127.0.0.1", port)).info("server")["tcp_port"] == port


@pytest.mark.venn_only
def test_port_in_use_is_one_line(servers, server):
    (line,) = servers.refuse(port=server.port, loglevel="warning").splitlines()
    assert str(server.port) in line
    assert "in use" in line


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_signal_exits_zero(server, client, how):
    client("MULTI")
    assert server.stop(how) == 0


def test_shutdown_exits_zero_without_a_reply(server, client):
    assert client.last_words(b"SHUTDOWN\r\n") == b""
    assert server.wait() == 0


@pytest.mark.venn_only
def test_version_is_the_one_in_info(client):
    info = client.info("server")
    assert info["redis_version"] == "8.8.0"
    assert info["venn_version"] in run(SERVER, "--version")


@pytest.mark.venn_only
def test_help_lists_the_settings():
    result = attempt(SERVER, "--help")
    assert result.returncode == 0
    for name in ("port", "appendonly", "set-max-intset-entries"):
        assert f"--{name}" in result.stdout


def test_version_has_the_field_that_harnesses_parse(client):
    (version,) = re.findall(r" v=(\S+) ", run(SERVER, "-v"))
    assert version == client.info("server")["redis_version"]


def test_a_last_dash_reads_standard_input_after_the_file(servers, conf):
    piped = ["sh", "-c", 'exec "$@" - <"$0"', conf("timeout 7\nmaxclients 8\n", "piped")]
    server = servers.start(conf("databases 4\ntimeout 5\n"), under=piped, maxclients=9)
    values = [setting(server, name) for name in ("databases", "timeout", "maxclients")]
    assert values == ["4", "7", "9"]


@pytest.mark.venn_only
def test_machine_checks():
    assert "passed" in run(SERVER, "--test-memory", 1)
    result = attempt(SERVER, "--check-system")
    assert "[overcommit]..." in result.stdout
    assert result.returncode == ("WARNING" in result.stdout)


@pytest.mark.venn_only
def test_sentinel_flag_runs_the_stock_sentinel(servers, conf):
    port = free_port()
    arguments = [SERVER, conf(f"port {port}\nbind 127.0.0.1\n"), "--sentinel"]
    assert "redis-sentinel" in attempt(*arguments, env={"PATH": "/nowhere"}).stdout
    path = f"PATH={peer('redis', 'sentinel').parent}"
    sentinel = servers.adopt(Server(["env", path, *arguments], servers.folder(), port, False))
    sentinel.await_log("Sentinel ID")
    assert sentinel.client()("ROLE")[0] == b"sentinel"


def test_flags_override_the_file(servers, conf):
    server = servers.start(conf("databases 4\nmaxclients 50\n"), maxclients=60)
    assert (setting(server, "databases"), setting(server, "maxclients")) == ("4", "60")


def test_file_syntax(servers, conf):
    other = conf("timeout 300\n", "other.conf")
    text = f'# comment\r\n\r\n  MaxMemory 1GB\r\ndbfilename "my data.rdb"\r\ninclude {other}\r\n'
    server = servers.start(conf(text))
    assert setting(server, "maxmemory") == str(1 << 30)
    assert setting(server, "dbfilename") == "my data.rdb"
    assert setting(server, "timeout") == "300"


@pytest.mark.parametrize(
    ("args", "name", "value"),
    [
        (["--save", "60", "1"], "save", "60 1"),
        (["--save", "60 1"], "save", "60 1"),
        (["--save 1 1 "], "save", "1 1"),
        (["--save", ""], "save", ""),
        (["--save", "60", "1", "--loglevel", "verbose"], "loglevel", "verbose"),
        (["--appendonly yes"], "appendonly", "yes"),
    ],
)
def test_argument_forms_of_container_tools(servers, conf, args, name, value):
    for file in ([], [conf("")]):
        assert setting(servers.start(*file, *args, save=None), name) == value


def test_joined_password_argument(servers):
    client = servers.start("--requirepass pw").client()
    assert client.error("PING").startswith("NOAUTH")
    assert client("AUTH", "pw") == "OK"


@pytest.mark.venn_only
@pytest.mark.parametrize(
    "line",
    [
        "maxmemroy 1gb",
        "user ann on +gte",
        'rename-command KYES ""',
        "cluster-shard a 127.0.0.1",
    ],
)
def test_typo_or_unsafe_neglect_stops_the_start(servers, conf, line):
    log = servers.refuse(conf(f"timeout 0\n{line}\n"))
    assert "venn.conf:2" in log or ("venn.conf" in log and "line 2" in log)
    assert line.split()[0] in log


@pytest.mark.venn_only
def test_directives_of_absent_features_share_one_warning(servers, conf):
    server = servers.start(conf("list-max-listpack-size 128\nlist-compress-depth 0\n"))
    (warning,) = (line for line in server.log.splitlines() if "list-compress-depth" in line)
    assert "list-max-listpack-size" in warning


@pytest.mark.venn_only
def test_a_directive_whose_neglect_shows_warns_at_start_and_when_set(servers):
    server = servers.start(syslog_enabled="yes", hz=50, oom_score_adj="no")
    server.client()("CONFIG", "SET", "hz", 20, "activedefrag", "yes")
    server.await_log("activedefrag")
    warned_of = re.findall(r"# (\S+) has no effect", server.log)
    assert warned_of == ["syslog-enabled", "activedefrag"]


def test_logfile(servers, tmp_path):
    path = tmp_path / "venn.log"
    server = servers.spawn(logfile=path)
    until(lambda: path.exists() and "Ready to accept" in path.read_text(), "the ready line")
    assert server.client()("GET", "missing") is Null.BULK
    assert "Ready to accept" not in server.log


def test_config_rewrite_keeps_comments_and_survives_a_restart(servers, conf):
    path = conf("# Chosen with care.\ntimeout 100\ndatabases 4\n")
    server = servers.start(path)
    client = server.client()
    client("CONFIG", "SET", "timeout", 200, "masterauth", 'two "words"\n')
    client("CONFIG", "REWRITE")
    first = path.read_text()
    client("CONFIG", "REWRITE")
    assert path.read_text().strip() == first.strip()
    assert first.startswith("# Chosen with care.\ntimeout 200\n")
    server.restart()
    assert setting(server, "timeout") == "200"
    assert setting(server, "databases") == "4"
    assert setting(server, "masterauth") == 'two "words"\n'


def test_config_rewrite_needs_a_file(client):
    assert client.error("CONFIG", "REWRITE") == "ERR The server is running without a config file"
