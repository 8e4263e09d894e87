"""Clients over TLS: real libraries, certificates, settings, reloading, and peers that misbehave."""

import contextlib
import shutil
import socket
import ssl

import pytest

from harness.certificates import Authority
from harness.data import names
from harness.poll import PATIENCE, until
from harness.process import free_port
from harness.programs import redis_cli, run
from harness.resp import Client, encode

RSA = ("rsa:2048",)


@pytest.fixture
def server(servers, authority):
    return servers.start(tls=authority)


@pytest.fixture(scope="module")
def stranger(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("stranger"))


def is_served(server, context):
    """Under TLS 1.3 a client learns of its refusal only when it reads."""
    with contextlib.suppress(OSError):
        return server.client(tls=context)("PING") == "PONG"
    return False


def name_of(server):
    subject = server.client().socket.getpeercert()["subject"]
    return subject[0][0][1]


def raw_socket(server):
    return socket.create_connection(("127.0.0.1", server.port), PATIENCE)


def await_close(connection):
    with connection, contextlib.suppress(ConnectionError):
        while connection.recv(4096):
            pass


def test_redis_cli(server, authority):
    cli = [redis_cli(), "-p", server.port, *authority.cli_flags()]
    commands = "".join(f"SADD s {n}\r\n" for n in range(5000))
    assert "errors: 0, replies: 5000" in run(*cli, "--pipe", input=commands)
    assert run(*cli, "SCARD", "s") == "5000\n"


@pytest.mark.parametrize(("language", "name"), [("node", "ioredis-tls"), ("go", "tls")])
def test_libraries(request, server, client, authority, language, name):
    own = authority.client
    env = {"PORT": server.port, "CA": authority.file, "CERT": own.file, "KEY": own.key}
    example = request.getfixturevalue(f"{language}_example")
    run(*example(name), env={f"VENN_{key}": str(value) for key, value in env.items()})
    assert client("SCARD", "visitors") == 1000


def test_beside_a_plain_port(servers, authority):
    server = servers.start(tls=authority, port=(plain := free_port()))
    assert server.client()("SADD", "s", "a") == 1
    with contextlib.closing(Client(("127.0.0.1", plain))) as other:
        assert other("SMEMBERS", "s") == [b"a"]
        assert other.info()["tcp_port"] == plain


def test_more_than_the_sockets_hold_goes_both_ways(server, client):
    value = bytes(range(256)) * 20_000
    reads = [("GET", "big"), ("PING",)] * 4
    assert client.pipeline([("SET", "big", value), *reads]) == ["OK", *[value, "PONG"] * 4]
    assert client.pipeline(("SADD", "s", name) for name in names(5000)) == [1] * 5000
    assert client.last_words(encode("QUIT")) == b"+OK\r\n"


def test_records_that_arrive_together_or_in_pieces(server):
    incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
    tls = server.tls.wrap_bio(incoming, outgoing, server_hostname="localhost")
    with raw_socket(server) as wire:

        def complete(step):
            while True:
                with contextlib.suppress(ssl.SSLWantReadError):
                    return step()
                if outgoing.pending:
                    wire.sendall(outgoing.read())
                incoming.write(wire.recv(65536) or pytest.fail("the server hung up"))

        def replies(size):
            received = b""
            while len(received) < size:
                received += complete(tls.read)
            return received

        # The end of the handshake, two whole requests, and all but a byte of a third.
        complete(tls.do_handshake)
        for _ in range(3):
            tls.write(b"INCR n\r\n")
        records = outgoing.read()
        wire.sendall(records[:-1])
        assert replies(8) == b":1\r\n:2\r\n"
        tls.write(b"INCR n\r\n")
        wire.sendall(records[-1:] + outgoing.read())
        wire.shutdown(socket.SHUT_WR)
        assert replies(8) == b":3\r\n:4\r\n"
        assert complete(tls.read) == b""


@pytest.mark.parametrize(
    ("demand", "served"),
    [(None, "trusted"), ("optional", "trusted none"), ("no", "trusted none untrusted")],
)
def test_client_certificates(servers, authority, stranger, demand, served):
    server = servers.start(tls=authority, tls_auth_clients=demand)
    shown = {"trusted": authority.client, "none": None, "untrusted": stranger.client}
    admitted = [who for who, own in shown.items() if is_served(server, authority.context(own))]
    assert admitted == served.split()


def test_folder_of_authorities(servers, authority, stranger):
    folder = servers.folder()
    shutil.copy(stranger.file, folder / "stranger.pem")
    run("openssl", "rehash", folder)
    server = servers.start(tls=authority, tls_ca_cert_file=None, tls_ca_cert_dir=folder)
    assert is_served(server, authority.context(stranger.client))
    assert not is_served(server, authority.context(authority.client))


def test_protocols_and_ciphers(server, client, authority):
    def cipher(**settings):
        for name, value in settings.items():
            client("CONFIG", "SET", "tls-" + name.replace("_", "-"), value)
        return server.client().socket.cipher()[0]

    old = authority.context(authority.client)
    old.maximum_version = ssl.TLSVersion.TLSv1_2
    assert is_served(server, old)
    suite = "TLS_CHACHA20_POLY1305_SHA256"
    assert cipher(protocols="TLSv1.3", ciphersuites=suite) == suite
    assert not is_served(server, old)
    weaker, stronger = (f"ECDHE-ECDSA-AES{kind}" for kind in ("128-GCM-SHA256", "256-GCM-SHA384"))
    assert cipher(protocols="tlsv1.2", ciphers=f"{weaker}:{stronger}") == stronger
    assert cipher(prefer_server_ciphers="yes") == weaker


def test_dh_parameters_and_a_key_with_a_passphrase(servers, authority, tmp_path):
    own, locked, dh = authority.issue("rsa", algorithm=RSA), tmp_path / "key", tmp_path / "dh"
    run("openssl", "pkey", "-in", own.key, "-aes128", "-passout", "pass:sesame", "-out", locked)
    run(
        "openssl",
        "genpkey",
        "-genparam",
        "-algorithm",
        "DH",
        "-pkeyopt",
        "group:ffdhe3072",
        "-out",
        dh,
    )
    settings = {"tls": authority, "tls_cert_file": own.file, "tls_key_file": locked}
    assert str(locked) in servers.refuse(**settings)
    server = servers.start(**settings, tls_key_file_pass="sesame", tls_dh_params_file=dh)
    assert name_of(server) == "rsa"


@pytest.mark.parametrize("caching", ["yes", "no"])
def test_resumption(servers, authority, caching):
    server = servers.start(tls=authority, tls_session_caching=caching, tls_session_cache_timeout=77)
    first = server.client()
    first("PING")  # Tickets follow the handshake.
    session = first.socket.session
    options = {"server_hostname": "localhost", "session": session}
    with server.tls.wrap_socket(raw_socket(server), **options) as second:
        assert second.session_reused == (caching == "yes")
    assert session.ticket_lifetime_hint == (77 if caching == "yes" else 0)


@pytest.mark.venn_only
def test_settings_that_nothing_uses_yet_are_checked(servers, authority):
    unused = {"tls": authority, "tls_replication": "no", "tls_cluster": "no"}
    missing = {"tls_client_cert_file": "/missing.crt", "tls_client_key_file": "/missing.key"}
    assert '"/missing.crt": No such file' in servers.refuse(**unused, **missing)
    server = servers.start(**unused, tls_auth_clients="no", tls_auth_clients_user="CN")
    assert "tls-auth-clients-user has no effect" in server.log


@pytest.mark.venn_only
def test_a_bad_setting_stops_the_start_or_changes_nothing(servers, server, client, authority):
    other_kind = authority.issue("rsa", algorithm=RSA).key
    faults = [
        ("tls_cert_file", "/missing.crt", '"/missing.crt": No such file'),
        ("tls_cert_file", authority.server.key, f'tls-cert-file "{authority.server.key}"'),
        ("tls_key_file", "/missing.key", '"/missing.key": No such file'),
        ("tls_key_file", authority.client.key, f'"{authority.client.key}": it is not the key of'),
        ("tls_key_file", other_kind, f'"{other_kind}": it is not the key of'),
        ("tls_key_file", "", "needs both tls-cert-file and tls-key-file"),
        ("tls_client_key_file", authority.client.key, "needs both tls-client-cert-file"),
        ("tls_ca_cert_file", "/missing.ca", '"/missing.ca": No such file'),
        ("tls_ca_cert_file", "", "tls-auth-clients needs tls-ca-cert-file"),
        ("tls_ca_cert_dir", "/missing", '"/missing": No such file'),
        ("tls_dh_params_file", authority.file, f'tls-dh-params-file "{authority.file}"'),
        ("tls_ciphers", "nonsense", 'tls-ciphers "nonsense"'),
        ("tls_ciphersuites", "nonsense", 'tls-ciphersuites "nonsense"'),
    ]
    before = client("CONFIG", "GET", "*")
    for name, value, cause in faults:
        assert cause in servers.refuse(tls=authority, **{name: value})
        assert cause in client.error("CONFIG", "SET", "timeout", 9, name.replace("_", "-"), value)
    assert client("CONFIG", "GET", "*") == before
    assert name_of(server) == "server"


@pytest.mark.venn_only
def test_an_expired_certificate_gets_a_warning(servers, server, authority, tmp_path):
    own, expired = authority.server, tmp_path / "expired.crt"
    run("openssl", "x509", "-in", own.file, "-key", own.key, "-days", -1, "-out", expired)
    assert "has expired" in servers.start(tls=authority, tls_cert_file=expired).log
    assert "has expired" not in server.log


@pytest.fixture
def renewable(servers, authority, tmp_path):
    """A server, and a function that writes another certificate over its files."""
    paths = {"tls_cert_file": tmp_path / "tls.crt", "tls_key_file": tmp_path / "tls.key"}

    def renew(certificate):
        for source, path in zip(certificate, paths.values(), strict=True):
            shutil.copy(source, path)

    renew(authority.server)
    return servers.start(tls=authority, **paths), renew


def test_config_set_reloads_and_keeps_its_clients(renewable, authority):
    server, renew = renewable
    client, bystander = server.client(), server.client()
    same_path = client("CONFIG", "GET", "tls-cert-file")
    renew(authority.issue("renewed"))
    assert name_of(server) == "server"
    client("CONFIG", "SET", *same_path)
    assert name_of(server) == "renewed"
    renew((authority.server.file, authority.client.key))
    client.error("CONFIG", "SET", *same_path)
    assert name_of(server) == "renewed"
    assert bystander("PING") == "PONG"


@pytest.mark.venn_only
def test_reloading_by_itself(renewable, authority):
    server, renew = renewable
    server.client()("CONFIG", "SET", "tls-auto-reload-interval", 1)
    renew((authority.server.file, authority.client.key))
    server.await_log("Keeping the TLS files")
    assert name_of(server) == "server"
    renew(authority.issue("renewed"))
    until(lambda: name_of(server) == "renewed", "the new certificate")


def test_tls_is_turned_on_moved_and_turned_off_while_serving(servers, authority):
    server = servers.start(**authority.settings())
    client, first, second = server.client(), free_port(), free_port()

    def connect(port):
        return server.client(address=("127.0.0.1", port), tls=authority.context(authority.client))

    client("CONFIG", "SET", "tls-port", first)
    early = connect(first)
    with socket.create_server(("127.0.0.1", taken := free_port())):
        client.error("CONFIG", "SET", "tls-port", taken)
    assert connect(first)("PING") == "PONG"
    client("CONFIG", "SET", "tls-port", second)
    assert connect(second)("PING") == "PONG"
    client("CONFIG", "SET", "tls-port", 0)
    for port in (first, second):
        with pytest.raises(ConnectionRefusedError):
            connect(port)
    assert early("PING") == "PONG"


@pytest.mark.venn_only
def test_silent_and_slow_handshakes_hold_no_one_and_time_out(server, client):
    client("CONFIG", "SET", "tls-handshake-timeout", 3600)
    silent, slow = raw_socket(server), raw_socket(server)
    slow.sendall(b"\x16\x03\x01\x02\x00\x01")  # The start of a greeting.
    assert server.client()("PING") == "PONG"
    client("CONFIG", "SET", "tls-handshake-timeout", 1)
    await_close(silent)
    await_close(slow)
    server.await_log("it timed out")


@pytest.mark.venn_only
def test_silent_connections_make_way_for_a_client(servers, authority):
    server = servers.start(tls=authority, maxclients=1, tls_handshake_timeout=3600)
    with contextlib.ExitStack() as cleanup:
        silent = [cleanup.enter_context(raw_socket(server)) for _ in range(20)]
        assert server.client()("PING") == "PONG"
        await_close(silent[0])
        assert server.client().last_words() == b"-ERR max number of clients reached\r\n"


def test_plain_text_and_damaged_records_end_only_their_connection(server, client):
    plain = raw_socket(server)
    plain.sendall(encode("SET", "plain", 1))
    await_close(plain)
    victim = server.client()
    victim("PING")
    below = socket.fromfd(victim.socket.fileno(), socket.AF_INET, socket.SOCK_STREAM)
    below.settimeout(PATIENCE)
    below.sendall(b"\x17\x03\x03\x00\x20" + bytes(32))
    await_close(below)
    assert client("DBSIZE") == 0
