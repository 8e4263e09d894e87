"""Users in a config file and in an ACL file."""

import hashlib

import pytest

from harness.process import READY, Server, free_port
from harness.programs import SERVER

HASH = hashlib.sha256(b"pw").hexdigest()
AWKWARD = [b'"q"', b"it's", b"#x", b"a\\x41", b"\xff\x01", b"(a)", b"b)", "ünï".encode(), b"user"]


@pytest.fixture
def start(servers, tmp_path):
    """Starts a server whose users are in a file of that kind."""

    def start(kind, text, *, run=servers.start, **settings):
        path = tmp_path / kind
        path.write_bytes(text.encode())
        return run(path, **settings) if kind == "conf" else run(aclfile=path, **settings)

    return start


@pytest.fixture(params=["conf", "acl"])
def kind(request):
    return request.param


def keep(client, kind):
    client(*{"conf": ("CONFIG", "REWRITE"), "acl": ("ACL", "SAVE")}[kind])


def everyone(client):
    return {name: client("ACL", "GETUSER", name) for name in client("ACL", "USERS")}


@pytest.mark.venn_only
def test_file_as_people_save_it(start, kind):
    text = f"\ufeff# it's ann\r\n\r\n  USER\tann  ON #{HASH} ~a:* +@Set +json.get (+get %R~b)\t\r\n"
    client = start(kind, text).client()
    assert client("ACL", "LIST")[0].decode() == (
        f"user ann on sanitize-payload #{HASH} ~a:* resetchannels -@all +@set +json.get "
        "(%R~b resetchannels -@all +get)"
    )
    assert client.pipeline([("AUTH", "ann", "pw"), ("SADD", "a:1", "x")]) == ["OK", 1]


@pytest.mark.venn_only
def test_any_name_or_pattern_survives_a_restart(start, kind, tmp_path):
    server = start(kind, "user gone on\n")
    client = server.client()
    for text in AWKWARD:
        rules = [b">" + text, b"~" + text, b"%RW~*", b"&" + text, b"+select|" + text]
        client("ACL", "SETUSER", text, "on", *rules, b"(~%s &%s +echo|%s)" % (text, text, text))
    assert client.error("ACL", "SETUSER", "") == "ERR Usernames can't be empty"
    client.pipeline(
        [("ACL", "DELUSER", "gone"), ("CONFIG", "SET", "acl-pubsub-default", "allchannels")]
    )
    before = everyone(client)
    keep(client, kind)
    written = (tmp_path / kind).read_bytes()
    server.restart()
    client = server.client()
    assert everyone(client) == before
    keep(client, kind)
    assert (tmp_path / kind).read_bytes() == written
    client("AUTH", AWKWARD[0], AWKWARD[0])


def test_acl_files_pass_between_venn_and_redis(servers, tmp_path):
    path = tmp_path / "users.acl"
    path.write_text('user "ann" on >p"w ~it\'s &c* +@read -hget (~b +set +get)\n')
    listed = []
    for server in ("venn", "redis", "venn"):
        client = servers.start(kind=server, aclfile=path).client()
        listed.append(client("ACL", "LIST"))
        client.pipeline([("ACL", "SAVE"), ("AUTH", '"ann"', 'p"w')])
    assert listed[0] == listed[1] == listed[2]


@pytest.mark.venn_only
def test_bad_line_is_named_and_changes_nothing(servers, start, tmp_path):
    faults = {
        "user bob on +gte": '"+gte": Unknown command',
        "user bob on >two hunter2": "a word is no rule: Syntax error",
        "user bob <hunter2": "does not exist",
        "user bob (+get": "Unmatched parenthesis",
        "user ann off": "defined twice",
        "usr bob >hunter2": "",
    }
    client = start("acl", "user ann on nopass\n").client()
    before = everyone(client)
    for line, cause in faults.items():
        text = f"user ann on >new\n\n{line}\n"
        refusals = [start(kind, text, run=servers.refuse) for kind in ("conf", "acl")]
        for refusal, kind in zip(
            [*refusals, client.error("ACL", "LOAD")], ["conf", "acl", "acl"], strict=True
        ):
            assert f"{tmp_path / kind}:3: " in refusal
            assert cause in refusal
            assert "hunter2" not in refusal
        assert everyone(client) == before
    assert "none.acl" in servers.refuse(aclfile="none.acl")
    assert "aclfile" in start("conf", "user ann", run=servers.refuse, aclfile=tmp_path / "acl")


def test_load_closes_only_those_who_lose_by_it(start, tmp_path):
    server = start("acl", "".join(f"user {name} on >pw &* ~* +@all\n" for name in "abc"))
    kept, listener, gone = clients = [server.client() for _ in "abc"]
    for client, name in zip(clients, "abc", strict=True):
        client("AUTH", name, "pw")
    listener("SUBSCRIBE", "news")
    (tmp_path / "acl").write_text("user a on >pw +ping\nuser b on >pw +@all\n")
    server.client()("ACL", "LOAD")
    assert listener.last_words() == gone.last_words() == b""
    assert kept("PING") == "PONG"
    assert kept.error("GET", "k").startswith("NOPERM")


@pytest.mark.venn_only
@pytest.mark.parametrize("line", ["", "user default on nopass ~* &* +@all"])
def test_no_file_leaves_open_a_server_with_requirepass(start, kind, line):
    server = start(kind, line, requirepass="pw")
    client = server.client()
    assert client.error("PING").startswith("NOAUTH")
    assert client("AUTH", "pw") == "OK"
    assert ("nopass has no effect" in server.log) == bool(line)


@pytest.mark.venn_only
def test_rewrite_keeps_the_default_user_s_latest_password(start, tmp_path):
    server = start("conf", "requirepass old\n")
    server.client().pipeline([("AUTH", "old"), ("CONFIG", "REWRITE")])
    assert "user" not in (tmp_path / "conf").read_text()
    steps = [
        ("old", ("ACL", "SETUSER", "default", "resetpass", ">new")),
        ("new", ("CONFIG", "SET", "requirepass", "newer")),
        ("newer", ("ACL", "SETUSER", "default", "nopass")),
    ]
    for password, change in steps:
        client = server.client()
        assert client.error("AUTH", "wrong").startswith("WRONGPASS")
        client.pipeline([("AUTH", password), change, ("CONFIG", "REWRITE")])
        server.restart()
        assert "no effect" not in server.log
    assert server.client()("PING") == "PONG"


@pytest.mark.venn_only
def test_rewrite_overrides_the_users_of_an_included_file(start, tmp_path):
    (tmp_path / "more").write_text("user ann on >pw +get\nuser bob on >pw\n")
    server = start("conf", f"include {tmp_path / 'more'}\n")
    changes = [("ACL", "SETUSER", "ann", "-get"), ("ACL", "DELUSER", "bob"), ("CONFIG", "REWRITE")]
    server.client().pipeline(changes)
    server.restart()
    client = server.client()
    assert client.error("AUTH", "bob", "pw").startswith("WRONGPASS")
    assert client("ACL", "DRYRUN", "ann", "GET", "k").endswith(b"'get' command")


@pytest.mark.venn_only
def test_rewrite_copies_no_password_out_of_an_included_file(servers, tmp_path):
    # The include is relative to the folder that the server starts in and then leaves.
    folder, data = servers.folder(), servers.folder()
    secrets, main = folder / "secrets", tmp_path / "conf"
    secrets.write_text("requirepass sesame\nmasterauth hunter2\nuser ann on >pw +@all\n")
    main.write_text(f"include secrets\ndir {data}\n")
    port = free_port()
    command = [SERVER, main, "--port", str(port), "--save", ""]
    server = servers.adopt(Server(command, folder, port, clean_exit=True))
    server.await_log(READY)
    client = server.client()
    client.pipeline([("AUTH", "sesame"), ("CONFIG", "SET", "timeout", 77), ("CONFIG", "REWRITE")])
    written = main.read_text()
    assert not any(secret in written for secret in ("sesame", "hunter2", HASH))
    secrets.write_text(secrets.read_text().replace("hunter2", "rotated"))
    client.pipeline([("CONFIG", "SET", "masterauth", "rotated"), ("CONFIG", "REWRITE")])
    assert main.read_text() == written
    server.restart()
    replies = server.client().pipeline([("AUTH", "ann", "pw"), ("CONFIG", "GET", "timeout")])
    assert replies == ["OK", [b"timeout", b"77"]]


@pytest.mark.venn_only
def test_the_open_default_line_of_older_files_keeps_its_channels(servers):
    line = "default on nopass ~* +@all"
    assert servers.start(user=line).client()("PUBLISH", "news", "x") == 0
    denied = servers.start(user=f"{line} resetchannels").client()
    assert denied.error("PUBLISH", "news", "x").startswith("NOPERM")
