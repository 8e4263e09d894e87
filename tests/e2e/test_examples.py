"""Real client libraries run the programs in examples/, which check their own results."""

import pytest

from harness.cluster import Shards
from harness.programs import run


@pytest.mark.parametrize(
    ("language", "name"),
    [
        ("node", "ioredis-stories"),
        ("node", "node-redis-stories"),
        ("python", "stories"),
        ("go", "stories"),
    ],
)
def test_user_stories(request, server, client, language, name):
    example = request.getfixturevalue(f"{language}_example")
    run(*example(name), env={"VENN_PORT": str(server.port)})
    assert client("EXISTS", "common", "tickets", "allowed", "uniques:month") == 4


@pytest.mark.parametrize(
    ("language", "name", "command"),
    [
        ("node", "locks-and-limits", "evalsha"),
        ("node", "express", "evalsha"),
        ("node", "socket-io", "spublish"),
        ("node", "client-side-cache", "client|tracking"),
        ("python", "locks_and_limits", "evalsha"),
        ("python", "django_caches", "evalsha"),
        ("go", "script", "evalsha"),
    ],
)
def test_libraries_work_unchanged(request, server, client, language, name, command):
    example = request.getfixturevalue(f"{language}_example")
    run(*example(name), env={"VENN_PORT": str(server.port)})
    assert f"cmdstat_{command}" in client.info("commandstats")


@pytest.mark.venn_only
@pytest.mark.parametrize(("language", "name"), [("node", "ioredis-squery"), ("go", "squery")])
def test_squery(request, server, client, language, name):
    example = request.getfixturevalue(f"{language}_example")
    run(*example(name), env={"VENN_PORT": str(server.port)})
    assert "cmdstat_squery" in client.info("commandstats")


@pytest.mark.venn_only
@pytest.mark.parametrize("name", ["ioredis-presence", "ioredis-sliding-window"])
def test_member_expiry_recipes(server, client, node_example, name):
    run(*node_example(name), env={"VENN_PORT": str(server.port)})
    assert client.info()["expired_subkeys"] > 0


@pytest.mark.venn_only
def test_ring_spreads_tagged_keys_over_three_servers(servers, go_example):
    shards = [servers.start() for _ in range(3)]
    run(*go_example("ring"), env={"VENN_PORTS": ",".join(str(shard.port) for shard in shards)})
    sizes = [shard.client()("DBSIZE") for shard in shards]
    assert all(sizes)
    assert sum(sizes) == 60


@pytest.mark.venn_only
def test_go_finds_each_member_in_the_partition_that_node_chose(servers, node_example, go_example):
    shards = Shards(servers)
    env = {"VENN_PORTS": ",".join(map(str, shards.ports.values()))}
    run(*node_example("ioredis-partitioned"), env=env)
    run(*go_example("partitioned"), env=env)
    sets = shards.sets()
    assert sum(len(members) for key, members in sets.items() if key.endswith(b":active")) == 500
