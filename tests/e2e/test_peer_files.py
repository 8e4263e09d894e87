"""What only a peer's own binary can tell: its hidden directives, and its rarer records."""

import re
import shutil

import pytest

from harness.process import free_port
from harness.programs import ROOT, binary

# Both still accept these in a file, and no CONFIG GET shows them.
RETIRED = """list-max-ziplist-entries list-max-ziplist-value lua-replicate-commands
    io-threads-do-reads dynamic-hz events-per-io-thread"""


@pytest.mark.venn_only
@pytest.mark.parametrize("peer", ["redis", "valkey"])
def test_hidden_directives_start_quietly_at_their_defaults(servers, tmp_path, peer):
    other = servers.start(kind=peer).client()
    # A linker keeps only one of two strings if it ends with the other.
    words = set(re.findall(rb"[a-z][a-z0-9_-]{4,70}(?=\0)", binary(peer).read_bytes()))
    names = {word[cut.start() :] for word in words for cut in re.finditer(rb"\b[a-z]", word)}
    found, shown = other("CONFIG", "GET", *names), other("CONFIG", "GET", "*")[::2]
    pairs = zip(found[::2], found[1::2], strict=True)
    hidden = {name.decode(): value.decode() for name, value in pairs if name not in shown}
    assert "key-load-delay" in hidden
    lines = hidden | dict.fromkeys(RETIRED.split(), 1)
    path = tmp_path / "hidden.conf"
    path.write_text("".join(f'{name} "{value}"\n' for name, value in lines.items()))
    assert "no effect" not in servers.start(path).log


@pytest.mark.venn_only
def test_the_keys_of_an_unfinished_slot_import_are_left_out(servers):
    folder = servers.folder()
    shutil.copy(ROOT / "tests/fixtures/valkey-9.1-importing.rdb", folder / "dump.rdb")
    server = servers.start(dir=folder)
    assert server.client()("KEYS", "*") == [b"{x}own"]
    assert "Left out 2 keys of an unfinished slot import" in server.log

    # A replica's primary may yet finish the import.
    replica = servers.start(dir=folder, replicaof=f"127.0.0.1 {free_port()}")
    assert replica.client()("DBSIZE") == 3
