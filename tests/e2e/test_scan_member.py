"""SCAN's MEMBER filter keeps the sets that hold a member."""

import pytest

pytestmark = pytest.mark.venn_only


def holders(client, member, *options):
    found = client.scan("SCAN", options=("MEMBER", member, "COUNT", 2, *options))
    return sorted(key.decode() for key in found)


def test_finds_it_in_every_encoding_and_in_no_other_type(client):
    client("SADD", "intset", 7, 8)
    client("SADD", "listpack", 7, "ann", "")
    client("SADD", "table", "ann", *range(1000))
    client("SET", "string", 7)
    client("ZADD", "sorted", 1, 7)
    client("HSET", "hash", 7, 7)
    assert holders(client, 7) == ["intset", "listpack", "table"]
    assert holders(client, "ann") == ["listpack", "table"]
    assert holders(client, "") == ["listpack"]
    assert holders(client, "07") == holders(client, "a*") == []
    assert holders(client, 7, "MATCH", "*t") == ["intset"]
    assert holders(client, 7, "TYPE", "string") == []
    assert client.error("SCAN", 0, "MEMBER") == "ERR syntax error"
    assert client.error("SSCAN", "table", 0, "MEMBER", 7) == "ERR syntax error"


def test_a_member_that_is_due_is_absent_on_a_replica_that_still_has_it(servers):
    primary = servers.start()
    replica = servers.replica_of(primary, enable_test_clock="yes").client()
    client = primary.client()
    client("SADD", "kept", "ann")
    client("SADD", "timed", "bob")
    client("SADDEX", "timed", "EX", 3600, "MEMBERS", 1, "ann")
    assert client("WAIT", 1, 0) == 1
    assert holders(replica, "ann") == ["kept", "timed"]
    replica("CLOCK", "ADVANCE", 3_600_000)
    assert holders(replica, "ann") == ["kept"]
    assert holders(replica, "bob") == ["timed"]


def test_tells_a_user_no_more_than_sismember_would(server, client):
    def logged_in(*rules):
        client("ACL", "SETUSER", "app", "reset", "on", "nopass", *rules)
        user = server.client()
        user("AUTH", "app", "any")
        return user

    client("SADD", "mine", "ann")
    client("SADD", "theirs", "ann")
    assert holders(logged_in("~mine", "+@all"), "ann") == ["mine"]
    lister = logged_in("~*", "+scan", "(~theirs +sismember)")
    assert holders(lister, "ann", "MATCH", "theirs") == ["theirs"]
    for member in ("ann", "absent"):
        assert lister.error("SCAN", 0, "MEMBER", member, "COUNT", 100).startswith("NOPERM")
