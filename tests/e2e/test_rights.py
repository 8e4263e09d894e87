"""No side door: these tests find every row by themselves, and try each way of running it."""

import pytest

from harness.rows import rows, sample_request

CALL = "return redis.pcall(unpack(ARGV))"
CHECK = "return redis.acl_check_cmd(unpack(ARGV))"
CHANGED = "NOPERM ACLs rules changed"
# They act on the transaction, and are never queued.
UNQUEUED = {"multi", "exec", "discard", "watch"}


class Doors:
    """An administrator, and a user who is refused."""

    def __init__(self, server):
        self.admin, self.user = server.client(), server.client()
        self.admin("ACL", "SETUSER", "u", "on", "nopass")
        self.user("AUTH", "u", "any")

    def grant(self, *rules):
        self.admin("ACL", "SETUSER", "u", "reset", "on", "nopass", *rules)

    def assert_shut(self, row, request, *rules):
        """With these rules, the request must not get to run."""
        self.grant(*rules)
        assert self.admin("ACL", "DRYRUN", "u", *request) != "OK", (request, rules)
        assert self.user.error(*request).startswith("NOPERM"), (request, rules)
        if "noscript" not in row.flags:
            assert self.user.error("EVAL", CALL, 0, *request).startswith("ERR ACL failure"), request
            assert self.user("EVAL", CHECK, 0, *request) != 1, request
        if row.name in UNQUEUED or "no_multi" in row.flags:
            return
        self.user("MULTI")
        assert self.user.error(*request).startswith("NOPERM"), request
        assert self.user.error("EXEC").startswith("EXECABORT"), request
        self.grant("~*", "&*", "+@all")
        self.user.pipeline([("MULTI",), request])
        self.grant(*rules)
        (reply,) = self.user("EXEC")
        assert str(reply).startswith(CHANGED), request


def runnable(client):
    for row in rows(client).values():
        if not row.is_container or row.arity == -1:
            yield row, *sample_request(client, row)


@pytest.mark.venn_only
def test_every_command_can_be_denied(server):
    doors = Doors(server)
    denied = 0
    for row, request, _ in runnable(doors.admin):
        assert {"@fast", "@slow"} & {*row.categories}, row
        if "no_auth" not in row.flags and row.name != "exec":
            doors.assert_shut(row, request, "~*", "&*", "+@all", f"-{row.name}")
            denied += 1
    assert denied > 180


@pytest.mark.venn_only
def test_every_key_of_every_command_is_guarded(server):
    doors = Doors(server)
    guarded = set()
    for row, request, keys in runnable(doors.admin):
        key_specs = [spec for spec in row.key_specs if "not_key" not in spec["flags"]]
        assert bool(keys) == bool(key_specs), request
        for key in keys:
            others = [f"~{other}" for other in keys if other != key]
            doors.assert_shut(row, request, "&*", "+@all", *others)
            guarded.add(row.name)
        if keys:
            doors.grant("+@all", *(f"~{key}" for key in keys))
            assert doors.admin("ACL", "DRYRUN", "u", *request) == "OK", request
        if keys and "write" in row.flags and row.name != "bitfield":  # whose sample only reads
            doors.assert_shut(row, request, "+@all", "%R~*")
    assert {"squerystore", "simport", "copy", "move", "migrate", "sort", "eval"} <= guarded


def test_categories_and_key_rights_are_redis_s(servers, protocol):
    venn, redis = servers.start().client(protocol), servers.start(kind="redis").client(protocol)
    assert venn("ACL", "CAT") == redis("ACL", "CAT")
    theirs = rows(redis)
    requests = [
        *(f"SET k v {option}".split() for option in ("GET", "NX", "IFEQ v", "IFDNE v GET")),
        *(f"BITFIELD k {operation}".split() for operation in ("GET u8 0", "INCRBY u8 0 1", "GET")),
        ["DELEX", "k", "IFEQ", "v"],
        ["MIGRATE", "host", 1, "", 0, 0, "KEYS", "a", "b"],
    ]
    for row in rows(venn).values():
        if row.name not in theirs:
            continue
        assert row.categories == theirs[row.name].categories, row.name
        request, keys = sample_request(venn, row)
        if not keys:
            continue
        requests.append(request)
        # Redis has further specifications there, for what follows a keyword.
        count = 1 if row.name in ("migrate", "sort", "sort_ro") else None
        specs = [{**spec, "notes": None} for spec in theirs[row.name].key_specs[:count]]
        assert [{**spec, "notes": None} for spec in row.key_specs] == specs, row.name
    for request in requests:
        ours = venn("COMMAND", "GETKEYSANDFLAGS", *request)
        assert repr(ours) == repr(redis("COMMAND", "GETKEYSANDFLAGS", *request)), request


@pytest.mark.venn_only
def test_venn_s_own_commands_have_categories_and_key_rights(servers, client):
    theirs = rows(servers.start(kind="redis").client())
    for row in rows(client).values():
        if row.name in theirs or not row.key_specs:
            continue
        assert len({"@read", "@write"} & {*row.categories}) == 1, row
        assert {"@set", "@keyspace", "@string", "@hyperloglog"} & {*row.categories}, row
    client("ACL", "SETUSER", "u", "+@set", "%R~in*", "%W~out")
    assert client("ACL", "DRYRUN", "u", "SQUERYSTORE", "out", "k1|k2", 2, "in1", "in2") == "OK"
    assert client("ACL", "DRYRUN", "u", "SEXPIRE", "out", 9, "MEMBERS", 1, "a") == "OK"
    assert b"'out' key" in client("ACL", "DRYRUN", "u", "SQUERY", "k1|k2", 2, "in1", "out")
    assert b"'in1' key" in client("ACL", "DRYRUN", "u", "SIMPORT", "in1", "ROARING32", "")


@pytest.mark.parametrize("peer", ["redis", "valkey"])
def test_rules_may_name_what_venn_leaves_out(servers, client, peer):
    other = servers.start(kind=peer).client()
    names = [name.decode() for name in other("COMMAND", "LIST")]
    names += [f"@{category.decode()}" for category in other("ACL", "CAT")]
    client("ACL", "SETUSER", "u", *(sign + name for name in names for sign in "+-"))
    client("ACL", "SETUSER", *other("ACL", "LIST")[0].split()[1:])
    assert "Unknown command" in client.error("ACL", "SETUSER", "u", "-flushal")
