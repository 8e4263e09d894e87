"""docker/Dockerfile's image can stand in for the Redis image."""

import os

import pytest

from harness.programs import ROOT

IMAGE_UID = 999


@pytest.fixture(scope="module")
def image(engine):
    engine.build(ROOT / "docker/Dockerfile", ROOT, "venn-test-image")
    return "venn-test-image"


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture
def conf(tmp_path):
    """Gives the volumes that put some text in /usr/local/redis.conf."""

    def mount(text):
        (tmp_path / "redis.conf").write_text(text)
        return {"/usr/local/redis.conf": tmp_path / "redis.conf"}

    return mount


def server_uid(container):
    pid = container.cli("INFO", "server").split("process_id:")[1].split()[0]
    status = container.execute("cat", f"/proc/{pid}/status").stdout
    return int(status.split("Uid:")[1].split()[0])


def test_declares_its_port_and_volume(engine, image):
    config = engine.config(image)
    assert list(config["ExposedPorts"]) == ["6379/tcp"]
    assert list(config["Volumes"]) == [config["WorkingDir"]] == ["/data"]


def test_redis_check_aof_hands_venns_log_to_venn_check(start):
    server = start("--appendonly", "yes")
    assert "sound log" in server.execute("redis-check-aof", "/data/appendonly.aof").stdout
    server.execute("redis-cli", "save")
    assert "sound snapshot" in server.execute("redis-check-rdb", "/data/dump.rdb").stdout


def test_serves_sets_to_other_hosts_without_arguments(start):
    server = start()
    assert "venn_version" in server.cli("INFO", "server")
    assert server.cli("-h", server.address, "SADD", "a", 1, 2, 3) == "3"
    assert server.cli("-h", server.address, "SADD", "b", 3, 4) == "2"
    assert server.cli("-h", server.address, "SINTER", "a", "b") == "3"
    assert server_uid(server) == IMAGE_UID


@pytest.mark.parametrize(
    "args",
    [
        ["--save", "60", "1"],
        ["redis-server", "--save", "60", "1"],
        ["redis-server", "--save 60 1 "],
        ["venn-server", "--save", "60 1"],
        ["valkey-server", "--save", "60 1"],
        ["/usr/local/redis.conf"],
        ["redis-server", "/usr/local/redis.conf", "--loglevel", "verbose"],
    ],
    ids=" ".join,
)
def test_argument_forms(start, conf, args):
    server = start(*args, volumes=conf("save 60 1\n"))
    assert server.setting("save") == "60 1"
    assert server.cli("-h", server.address, "PING") == "PONG"
    assert server_uid(server) == IMAGE_UID


def test_answers_to_valkey_cli(start):
    assert start().execute("valkey-cli", "PING").stdout.strip() == "PONG"


def test_server_started_by_a_shell_is_reachable(start):
    server = start("bash", "-c", "exec redis-server --requirepass pw")
    assert server.cli("-h", server.address, "--no-auth-warning", "-a", "pw", "PING") == "PONG"


def test_sh_runs_the_tests_that_redis_has_hook_uses(start):
    hook = """role=$(redis-cli INFO replication | grep role:)
              if [[ "$role" == role:master* ]]; then echo fail over; fi"""
    assert start().execute("/bin/sh", "-c", hook).stdout == "fail over\n"


@pytest.mark.parametrize(
    ("script", "status"), [("start-node.sh", 1), ("start-sentinel.sh", 1), ("start-master.sh", 0)]
)
def test_bitnamis_chart_stops_only_with_sentinel(launch, script, status):
    container = launch("bash", "-c", ". /opt/bitnami/scripts/libos.sh; true", f"/scripts/{script}")
    assert container.wait() == status
    assert ("needs Bitnami's own image" in container.log) == bool(status)


def test_other_commands_run_as_given(launch):
    container = launch("bash", "-c", "echo $0; exit 7", "two words")
    assert container.wait() == 7
    assert container.log.startswith("two words\n")


def test_users_protected_mode_wins(start, conf):
    server = start("/usr/local/redis.conf", volumes=conf("protected-mode yes\n"))
    assert "DENIED" in server.cli("-h", server.address, "PING")


def test_users_bind_wins(start):
    server = start("--bind", "127.0.0.1")
    assert server.cli("PING") == "PONG"
    assert "refused" in server.cli("-h", server.address, "PING")


def test_bad_setting_stops_the_container(launch):
    container = launch("--apendonly", "yes")
    assert container.wait() == 1
    assert "apendonly" in container.log


@pytest.mark.parametrize(
    ("args", "env", "healthy"),
    [
        ([], {}, True),
        (["--requirepass pw"], {}, True),
        (["--port", "6380"], {}, False),
        (["--port", "6380"], {"VENN_HEALTH_PORT": 6380}, True),
    ],
)
def test_health_check(engine, image, start, args, env, healthy):
    _, *check = engine.config(image)["Healthcheck"]["Test"]
    assert (start(*args, env=env).execute(*check).returncode == 0) == healthy


@pytest.mark.parametrize("args", [[], ["--appendonly", "yes", "--save", ""]], ids=["rdb", "log"])
@pytest.mark.parametrize("uid", [None, 1234], ids=["default-user", "given-user"])
def test_data_survives_a_restart(start, data, args, uid):
    if uid:
        os.chown(data, uid, uid)
    first = start(*args, user=uid, volumes={"/data": data})
    assert first.cli("SADD", "s", "kept") == "1"
    assert first.stop() == 0
    assert {file.stat().st_uid for file in data.iterdir()} == {uid or IMAGE_UID}
    assert {file.stat().st_mode & 0o777 for file in data.iterdir()} == {0o600}
    assert start(*args, user=uid, volumes={"/data": data}).cli("SMEMBERS", "s") == "kept"


def test_takes_over_only_the_data_in_a_bind_mount(start, data):
    first = start(volumes={"/data": data})
    first.cli("SADD", "s", "kept")
    first.stop()
    os.chown(data / "dump.rdb", 1234, 1234)
    (data / "dump.rdb").chmod(0o644)
    (data / "notes.txt").touch()
    assert start(volumes={"/data": data}).cli("SMEMBERS", "s") == "kept"
    assert (data / "dump.rdb").stat().st_mode & 0o777 == 0o640
    assert (data / "notes.txt").stat().st_uid == os.getuid()
