"""Libraries that keep sorted sets or hashes beside their sets run unchanged."""

import shutil

import pytest

from harness import programs


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    source = programs.ROOT / "tests/e2e/libraries"
    folder = shutil.copytree(source, tmp_path_factory.mktemp("libraries") / "node")
    options = ["--no-audit", "--ignore-scripts", "--prefer-offline", "--fetch-retries=0"]
    install = programs.attempt(programs.installed("npm"), "ci", *options, cwd=folder)
    if install.returncode:
        programs.missing(f"the npm packages of tests/e2e/libraries:\n{install.stdout}")
    return folder


def test_libraries_work_unchanged(servers, installed):
    """One test runs them all, so that only one worker installs them."""
    uses = {
        "reds": ["zadd", "zinterstore", "zunionstore", "zremrangebyrank"],
        "nohm": ["hgetall", "sadd", "zrangebyscore", "sort"],
        "redis-sessions": ["hset", "hincrby", "smembers", "zcount"],
    }
    for name, commands in uses.items():
        server = servers.start()
        env = {"VENN_PORT": str(server.port)}
        programs.run(programs.installed("node"), installed / f"{name}.mjs", env=env)
        called = server.client().info("commandstats")
        assert {f"cmdstat_{command}" for command in commands} <= {*called}, name
