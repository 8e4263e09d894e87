"""The steps of docs/security.md, with a process in place of the container."""

import contextlib
import re
import shutil

import pytest
import yaml

from harness.poll import until
from harness.process import READY, Server, free_port
from harness.programs import ROOT, SERVER, attempt, installed, peer, redis_cli, run

PAGE = (ROOT / "docs/security.md").read_text()
START = "$ docker compose up --build --wait\n"

pytestmark = pytest.mark.venn_only


def documented_rules(user):
    return re.search(rf"^\| `{user}` \| `(.*?)`", PAGE, re.MULTILINE)[1].replace("\\|", "|").split()


def follow(transcript, folder):
    """Runs the lines that begin with a prompt, which must print the other lines."""
    lines = transcript.splitlines()
    # What redis-cli prints to a terminal, and none of OpenSSL's progress.
    script = [f'redis-cli() {{ {redis_cli()} --no-raw "$@"; }}', "exec 2>errors"]
    script += [line[2:] for line in lines if line.startswith("$ ")]
    printed = attempt("bash", "-ec", "\n".join(script), cwd=folder)
    expected = [line for line in lines if not line.startswith("$ ")]
    errors = (folder / "errors").read_text()
    assert (printed.returncode, printed.stdout.splitlines()) == (0, expected), errors


def test_compose_example(servers, tmp_path):
    installed("openssl")
    example = tmp_path / "docker/secure"
    shutil.copytree(ROOT / "docker/secure", example, ignore=shutil.ignore_patterns("secrets"))
    service = yaml.safe_load((example / "compose.yaml").read_text())["services"]["venn"]
    (published,), port = service["ports"], free_port()
    address, outer_port, inner_port = published.split(":")
    mounts = [volume.split(":") for volume in service["volumes"] if volume.startswith("./")]

    def outside_container(text):
        text = text.replace(inner_port, str(port))
        for source, target, _ in mounts:
            text = text.replace(target, str(example / source))
        return text

    before, after = "".join(re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL)).split(START)
    follow(before, tmp_path)
    conf = example / "venn.conf"
    conf.write_text(outside_container(conf.read_text()))
    program, *arguments = map(outside_container, service["command"])
    assert program == "venn-server"
    command = [SERVER, *arguments, "--bind", address]
    server = servers.adopt(Server(command, servers.folder(), port, clean_exit=True))
    server.await_log(READY)
    environment = {name: outside_container(text) for name, text in service["environment"].items()}
    run(ROOT / "docker/venn-health", env=environment | {"VENN_HEALTH_PORT": str(port)})
    leaked = (example / "secrets/app.password").read_text().strip()
    follow(after.replace(outer_port, str(port)), example)

    secrets = example / "secrets"
    tls = ["--tls", "--cacert", secrets / "ca.crt"]
    certified = [*tls, "--cert", secrets / "client.crt", "--key", secrets / "client.key"]
    for flags, is_answered in (([], False), (tls, False), (certified, True)):
        answer = attempt(redis_cli(), "-p", port, *flags, "AUTH", "app", leaked).stdout
        assert ("WRONGPASS" in answer) == is_answered, answer
    assert secrets.stat().st_mode & 0o077 == 0
    for line in (secrets / "server/users.acl").read_text().splitlines():
        assert line.endswith(" ".join(documented_rules(line.split()[1])))


def test_replica_and_sentinel_have_rights_enough_for_a_failover(servers):
    text = "user default off\nuser admin on >pw +@all\nmasteruser replica\nmasterauth pw\n"
    for user in ("replica", "sentinel"):
        text += f"user {user} on >pw {' '.join(documented_rules(user))}\n"

    def start_node(**settings):
        conf = servers.folder() / "venn.conf"
        conf.write_text(text)
        return servers.start(conf, **settings)

    def administrator(node):
        client = node.client()
        client("AUTH", "admin", "pw")
        return client

    def follows(node, primary):
        wanted = {"master_port": primary.port, "master_link_status": "up"}
        with contextlib.suppress(ConnectionError):  # Sentinel closes the clients of a node
            return wanted.items() <= administrator(node).info("replication").items()

    old = start_node()
    new = start_node(replicaof=f"127.0.0.1 {old.port}")
    until(lambda: follows(new, old), "the first sync")
    port, conf = free_port(), servers.folder() / "sentinel.conf"
    conf.write_text(
        f"port {port}\nbind 127.0.0.1\nsentinel monitor venn 127.0.0.1 {old.port} 1\n"
        "sentinel auth-user venn sentinel\nsentinel auth-pass venn pw\n"
    )
    command = [peer("redis", "sentinel"), conf]
    sentinel = servers.adopt(Server(command, conf.parent, port, clean_exit=False))
    sentinel.await_log("+slave")
    watcher = sentinel.client()
    watcher("SENTINEL", "DEBUG", "INFO-PERIOD", 200, "PUBLISH-PERIOD", 200)
    until(lambda: watcher.ask("SENTINEL", "FAILOVER", "venn") == "OK", "a failover to begin")
    until(lambda: follows(old, new), "the old primary to follow the new")
    for node in (old, new):
        assert administrator(node)("ACL", "LOG") == []
