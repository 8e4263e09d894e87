"""The commands of docker/compose.cluster.yaml, run as processes on loopback addresses."""

import contextlib
import os

import pytest
import yaml

from harness.poll import until
from harness.process import free_port
from harness.programs import ROOT, SERVER, peer, redis_cli, run
from harness.resp import Client

pytestmark = pytest.mark.venn_only


def test_three_shards_come_up_with_their_replicas(servers):
    port, sentinel_port = free_port(), free_port()
    text = (ROOT / "docker/compose.cluster.yaml").read_text()
    ports = {" 26379": f" {sentinel_port}", " 6379": f" {port}"}
    for old, new in (ports | {"172.30.": "127.30.", "$$": "$"}).items():
        text = text.replace(old, new)

    # These stand for each container's own network.
    programs = servers.folder()
    for name, command in {
        "venn-server": f'{SERVER} "$@" --port {port} --replica-announce-ip $IP',
        "redis-sentinel": f'{peer("redis", "sentinel")} "$@" --port {sentinel_port}'
        " --bind-source-addr $IP",
    }.items():
        (programs / name).write_text(f"#!/bin/sh\nexec {command} --bind $IP --protected-mode no\n")
        (programs / name).chmod(0o755)

    def start(service):
        address = service["networks"]["default"]["ipv4_address"]
        env = {"IP": address, "PATH": f"{programs}:{os.environ['PATH']}"}
        process = servers.background(*service["command"], env=env | service.get("environment", {}))
        return process, address

    # Replicas first, so that Sentinel need not wait ten seconds for its second look.
    services = yaml.safe_load(text)["services"]
    nodes = {name: start(service) for name, service in services.items() if "build" in service}
    for name, (process, _) in nodes.items():
        process.await_log("Ready to accept")
        if name.endswith("-1"):
            client = servers.enter_context(contextlib.closing(Client((nodes[name][1], port))))
            until(lambda c=client: "state=online" in c.info().get("slave0", ""), "its replica")
    for service in services.values():
        if "image" in service:
            start(service)

    for _, address in nodes.values():
        client = servers.enter_context(contextlib.closing(Client((address, port))))
        until(lambda c=client: [len(r) for r in c("CLUSTER", "SLOTS")] == [4] * 3, "all six nodes")
    report = run(redis_cli(), "--cluster", "check", f"{address}:{port}")
    assert report.count("1 additional replica") == 3
    assert run(redis_cli(), "-c", "-h", address, "-p", port, "SADD", "b", 1).strip() == "1"
