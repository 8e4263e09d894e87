"""The ACL command, and what a change of rights does to connections."""

import os
import random
import re
import shlex
from pathlib import Path

import pytest

from harness.rows import fields
from harness.servers import await_link
from harness.workload import SEED

ROUNDS = int(os.environ.get("VENN_ACL_ROUNDS", "300"))
VARYING = ("age-seconds", "client-info", "timestamp-created", "timestamp-last-updated")


def denials(client):
    def steady(entry):
        return {name: type(value) if name in VARYING else value for name, value in entry.items()}

    return [steady(fields(entry)) for entry in client("ACL", "LOG", 100)]


def test_replies_log_and_counters_match_redis(servers, protocol):
    pair = servers.start(), servers.start(kind="redis")
    clients = {}
    for line in Path(__file__).with_name("users.txt").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        name, request = (line[0], line[2:]) if line[1] == ":" else ("a", line)
        if name not in clients:
            clients[name] = [server.client(protocol if name in "ab" else 2) for server in pair]
        ours, theirs = (client.ask(*shlex.split(request)) for client in clients[name])
        assert repr(ours) == repr(theirs), line

    venn, redis = clients["a"]
    assert denials(venn) == denials(redis)
    counters = {f"acl_access_denied_{reason}" for reason in ("auth", "cmd", "key", "channel")}
    ours, theirs = venn.info("stats"), redis.info("stats")
    assert all(ours[counter] == theirs[counter] > 0 for counter in counters)
    assert re.search(rb"cmd=auth user=default", fields(venn("ACL", "LOG", 1)[0])["client-info"])
    venn.pipeline([("CONFIG", "RESETSTAT"), ("ACL", "LOG", "RESET")])
    assert denials(venn) == []
    assert not any(venn.info("stats")[counter] for counter in counters)


def test_random_rules_mean_what_they_do_in_redis(servers):
    pair = servers.start().client(), servers.start(kind="redis").client()
    names = "@all @read @write @set @fast @dangerous @keyspace get set sadd config config|get copy"
    rules = [sign + name for name in names.split() for sign in "+-"]
    rules += [right + key for right in ("~", "%R~", "%W~") for key in ("a", "b*", "[ab]")]
    rules += [
        "allkeys",
        "resetkeys",
        "&a",
        "&b*",
        "allchannels",
        "resetchannels",
        "+select|0",
        "+@pubsub",
    ]
    requests = "get a,set b 1,sadd a 1,copy a b,smove b a 1,config get a,config resetstat,select 0,"
    requests += "select 1,publish b 1,psubscribe b*,subscribe a c,sinterstore a b a,keys a,scard b"
    chance = random.Random(SEED)
    for _ in range(ROUNDS):
        change = chance.choices(rules, k=3)
        if chance.random() < 0.2:
            change = chance.choice([["(", *change, ")"], ["clearselectors"], ["reset"]])
        commands = [("ACL", "SETUSER", "u", *change), ("ACL", "LIST")]
        commands += [("ACL", "DRYRUN", "u", *each.split()) for each in requests.split(",")]
        for command in commands:
            ours, theirs = (client.ask(*command) for client in pair)
            assert ours == theirs, (SEED, command, pair[1]("ACL", "LIST"))


def signed_in(server, name):
    client = server.client()
    client("AUTH", name, "pw")
    return client


def test_subscriber_is_closed_only_when_it_loses_a_channel(server, client):
    client("ACL", "SETUSER", "u", "on", ">pw", "+@all", "&kept", "&lost", "&l*")
    lost = [("SUBSCRIBE", "lost"), ("PSUBSCRIBE", "l*"), ("SSUBSCRIBE", "lost")]
    keeper, *losers = listeners = [signed_in(server, "u") for _ in range(4)]
    for listener, request in zip(listeners, [("SUBSCRIBE", "kept"), *lost], strict=True):
        listener(*request)
    client("ACL", "SETUSER", "u", "resetchannels", "(&k*)", "off")
    assert client("PUBLISH", "kept", "news") == 1
    client("PUBLISH", "lost", "secret")
    assert keeper.read() == [b"message", b"kept", b"news"]
    assert [loser.last_words() for loser in losers] == [b""] * 3


def test_deleted_user_is_disconnected(server, client):
    for name in ("ann", "bob"):
        client("ACL", "SETUSER", name, "on", ">pw", "+@all", "~*")
    ann, monitor, bob = signed_in(server, "ann"), signed_in(server, "ann"), signed_in(server, "bob")
    monitor("MONITOR")
    ann.pipeline([("MULTI",), ("SET", "k", "v")])
    assert b" user=ann " in client("CLIENT", "LIST")
    client.pipeline([("ACL", "DELUSER", "ann"), ("ACL", "SETUSER", "ann", "on", "+@all", "~*")])
    client("ECHO", "secret")
    assert ann.last_words(b"EXEC\r\n") == b""
    assert b"secret" not in monitor.last_words()
    assert bob.last_words(b"ACL DELUSER bob\r\nSET k v\r\n") == b":1\r\n"
    assert client("EXISTS", "k") == 0


@pytest.mark.venn_only
def test_passwords_in_rules_show_nowhere(servers):
    server = servers.start(loglevel="debug", slowlog_log_slower_than=0)
    monitor, client = server.client(), server.client()
    monitor("MONITOR")
    client("ACL", "SETUSER", "u", "on", ">hunter2")
    client("ACL", "DRYRUN", "u", "AUTH", "hunter2")
    client("COMMAND", "GETKEYS", "MIGRATE", "host", 1, "k", 0, 1, "AUTH", "hunter2")
    mistakes = [
        *(("ACL", "SETUSER", "u", rule) for rule in ("<hunter22", "#hunter2", "(>hunter2)")),
        ("ACL", "SETUSER", "u", "(>hunter2"),
        ("ACLL", "SETUSER", "u", ">hunter2"),
        ("CONFG", "SET", "requirepass", "hunter2"),
        ("AUTH", "u", "hunter22"),
    ]
    seen = [client.error(*mistake) for mistake in mistakes]
    seen += client.pipeline([("ACL", "LOG"), ("ACL", "LIST"), ("SLOWLOG", "GET", -1), ("PING",)])
    while "PING" not in seen[-1]:
        seen.append(monitor.read())
    assert server.stop() == 0
    assert "hunter2" not in repr(seen) + server.log


@pytest.mark.parametrize(("field", "peer"), [("CN", "redis"), ("URI", "valkey")])
def test_certificate_signs_its_user_in(servers, authority, field, peer):
    names = {"CN": "{}", "URI": "spiffe://shop/{}"}[field].format
    certificates = [
        authority.issue(name, alternatives=f"URI:spiffe://other,URI:spiffe://shop/{name}")
        for name in ("ann", "bob", "nobody")
    ]
    seen = []
    for kind in ("venn", peer):
        server = servers.start(kind=kind, tls=authority, tls_auth_clients_user=field)
        admin = server.client()
        admin("ACL", "SETUSER", names("ann"), "on", "+@all")
        admin("ACL", "SETUSER", names("bob"), "off", "+@all")
        admin.pipeline([("CONFIG", "SET", "requirepass", "pw"), ("ACL", "LOG", "RESET")])
        clients = [server.client(tls=authority.context(each)) for each in certificates]
        answers = [client.ask("ACL", "WHOAMI") for client in clients]
        assert answers == [names("ann").encode(), *["NOAUTH Authentication required."] * 2]
        seen.append((denials(admin), admin.info("stats")["acl_access_denied_tls_cert"]))
    assert seen[0] == seen[1]


def test_generated_passwords(client):
    passwords = client.pipeline([("ACL", "GENPASS")] * 20)
    assert len(set(passwords)) == 20
    assert {*b"".join(passwords)} == {*b"0123456789abcdef"}
    lengths = [len(client("ACL", "GENPASS", *bits)) for bits in ([], [5], [4096])]
    assert lengths == [64, 2, 1024]


def test_log_is_bounded(client):
    client("CONFIG", "SET", "acllog-max-len", 3)
    for n in range(5):
        client.error("AUTH", f"user{n}", "pw")
    assert [entry["username"] for entry in denials(client)] == [b"user4", b"user3", b"user2"]


@pytest.mark.parametrize(
    ("first", "second"), [("venn", "venn"), ("venn", "redis"), ("redis", "venn")]
)
def test_masteruser_needs_only_the_rights_to_sync(servers, first, second):
    users = ["--user", "default", "off", "--user", "app", "on", ">pw", "~*", "+@all"]
    copier = ["--user", "copier", "on", ">pw", "+psync", "+replconf", "+ping"]
    primary = servers.start(*users, *copier, kind=first)
    address = f"127.0.0.1 {primary.port}"
    replica = servers.start(
        *users, kind=second, replicaof=address, masteruser="copier", masterauth="pw"
    )
    writer, reader = signed_in(primary, "app"), signed_in(replica, "app")
    await_link(reader, "up")
    assert writer.pipeline([("SADD", "s", "a"), ("WAIT", 1, 0)]) == [1, 1]
    assert reader("SMEMBERS", "s") == [b"a"]
    writer("ACL", "DELUSER", "copier")
    await_link(reader, "down")
