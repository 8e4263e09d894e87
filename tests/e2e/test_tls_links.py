"""TLS between servers: replication with Redis and Valkey, and MIGRATE."""

import pytest

from harness.certificates import Authority
from harness.data import assert_replicated, contents, fill
from harness.process import free_port
from harness.resp import Client
from harness.servers import await_info


@pytest.mark.parametrize(
    ("leader", "follower"),
    [
        ("venn", "venn"),
        ("venn", "redis"),
        ("redis", "venn"),
        ("venn", "valkey"),
        ("valkey", "venn"),
    ],
)
def test_replication(servers, authority, leader, follower):
    primary = servers.start(kind=leader, tls=authority)
    client = primary.client()
    fill(client)
    replica = servers.replica_of(primary, kind=follower, tls=authority)
    client("SADD", "streamed", "x" * 100_000)
    assert client("WAIT", 1, 0) == 1
    assert f"port={replica.port}," in client.info()["slave0"]
    client("CLIENT", "KILL", "TYPE", "replica")
    client("SADD", "resumed", "a")
    await_info(client, sync_full=1, sync_partial_ok=1)
    assert_replicated(primary, replica)


def test_a_certificate_for_each_direction(servers, authority):
    settings = authority.issue("server", "extendedKeyUsage=serverAuth").settings()
    settings |= authority.issue("client", "extendedKeyUsage=clientAuth").settings("tls_client")
    primary = servers.start(tls=authority, **settings)
    primary.client()("SADD", "s", "a")
    assert_replicated(primary, servers.replica_of(primary, tls=authority, **settings))


@pytest.mark.venn_only
def test_a_replica_needs_no_certificate_if_none_is_asked_for(servers, authority):
    primary = servers.start(tls=authority, tls_auth_clients="no")
    primary.client()("SADD", "s", "a")
    settings = {"tls_replication": "yes", "tls_ca_cert_file": authority.file}
    assert_replicated(primary, servers.replica_of(primary, **settings))


@pytest.mark.venn_only
def test_a_replica_refuses_an_untrusted_primary(servers, authority):
    primary = servers.start(tls=Authority(servers.folder()), tls_auth_clients="no")
    replica = servers.start(tls=authority, replicaof=f"127.0.0.1 {primary.port}")
    replica.await_log("certificate verify failed")
    assert primary.client().info()["sync_full"] == 0


@pytest.mark.venn_only
@pytest.mark.parametrize(
    ("dialled", "certified", "refusal"),
    [
        ("localhost", "DNS:localhost", None),
        ("localhost", "DNS:other,IP:127.0.0.1", "hostname mismatch"),
        ("127.0.0.1", "DNS:other", None),
        ("127.0.0.1", "DNS:localhost,IP:127.0.0.2", "IP address mismatch"),
    ],
)
def test_a_primary_must_be_the_one_dialled(servers, authority, dialled, certified, refusal):
    holder = authority.issue("holder", alternatives=certified)
    plain_port = free_port()
    primary = servers.start(tls=authority, port=plain_port, **holder.settings())
    observer = Client(("127.0.0.1", plain_port))
    settings = {"replicaof": f"{dialled} {primary.port}", "masteruser": "default"}
    replica = servers.start(tls=authority, masterauth="secret", **settings)
    if refusal:
        replica.await_log(refusal + " (see tls-verify-peer-name)")
        assert "cmdstat_auth" not in observer.info()
        replica.client()("CONFIG", "SET", "tls-verify-peer-name", "no")
    await_info(replica.client(), master_link_status="up")
    assert "cmdstat_auth" in observer.info()
    observer.close()


@pytest.mark.venn_only
def test_migrate_checks_its_target_s_name(servers, authority):
    other = authority.issue("other", alternatives="DNS:other")
    target = servers.start(tls=authority, **other.settings())
    client = servers.start(tls=authority, tls_cluster="yes").client()
    client("SADD", "s", "a")
    assert client.error("MIGRATE", "localhost", target.port, "s", 0, 60_000).startswith("IOERR")
    assert client("MIGRATE", "127.0.0.1", target.port, "s", 0, 60_000) == "OK"


@pytest.mark.parametrize("kind", ["venn", "redis"])
def test_migrate_follows_tls_cluster(servers, authority, kind):
    source, target = servers.start(tls=authority), servers.start(kind=kind, tls=authority)
    client = source.client()
    client("SADD", "s", "a", "x" * 100_000)
    expected = contents(source)
    migrate = ("MIGRATE", "127.0.0.1", target.port, "s", 0, 60_000)
    assert client.error(*migrate).startswith("IOERR")
    client("CONFIG", "SET", "tls-cluster", "yes")
    assert client(*migrate) == "OK"
    assert contents(target) == expected
