"""SIMPORT and SEXPORT, against the real CRoaring."""

import ctypes
import random
import struct
import subprocess

import pytest

from harness import programs
from harness.data import assert_replicated

pytestmark = pytest.mark.venn_only

FORMATS = {32: "ROARING32", 64: "ROARING64"}


class CRoaring:
    """One width of the library. Its 64-bit values are taken as signed, as Venn takes them."""

    def __init__(self, bits):
        path = programs.PEERS / "croaring/lib/libroaring.so"
        if not path.exists():
            programs.missing("CRoaring from scripts/install-peers")
        self.format = FORMATS[bits]
        self._bits = bits
        self._library = ctypes.CDLL(str(path))
        self._value = ctypes.c_uint32 if bits == 32 else ctypes.c_int64

    def _call(self, name, *arguments, returns=ctypes.c_size_t):
        prefix = "roaring" if self._bits == 32 else "roaring64"
        function = getattr(self._library, f"{prefix}_bitmap_{name}")
        function.restype = returns
        return function(*(ctypes.c_size_t(a) if isinstance(a, int) else a for a in arguments))

    def write(self, numbers, runs=True):
        bitmap = self._call("of_ptr", len(numbers), (self._value * len(numbers))(*numbers))
        if runs:
            self._call("run_optimize", bitmap)
        payload = ctypes.create_string_buffer(self._call("portable_size_in_bytes", bitmap))
        self._call("portable_serialize", bitmap, payload)
        self._call("free", bitmap, returns=None)
        return payload.raw

    def read(self, payload):
        assert self._call("portable_deserialize_size", payload, len(payload)) == len(payload)
        bitmap = self._call("portable_deserialize_safe", payload, len(payload))
        reason = ctypes.c_char_p()
        is_valid = self._call(
            "internal_validate", bitmap, ctypes.byref(reason), returns=ctypes.c_bool
        )
        assert is_valid, reason.value
        numbers = (self._value * self._call("get_cardinality", bitmap))()
        self._call(f"to_uint{self._bits}_array", bitmap, numbers, returns=None)
        self._call("free", bitmap, returns=None)
        return sorted(numbers)


@pytest.fixture(params=[32, 64])
def croaring(request):
    return CRoaring(request.param)


def collections(croaring):
    """Every container on both sides of its limits, with and without a table of offsets."""
    draw = random.Random(1)
    yield from ([], [0], [0, 2**32 - 1], range(5, 900), range(70_000), range(200_000))
    yield from (range(0, 2 * size, 2) for size in (4096, 4097))
    yield draw.sample(range(2**32), 3000)
    yield [*draw.sample(range(300_000), 40_000), *range(2**31, 2**31 + 9000), 2**32 - 1]
    if croaring.format == "ROARING64":
        yield [-(2**63), -1, 0, 2**32, 2**63 - 1]
        yield range(-70_000, 70_000)
        yield [draw.getrandbits(64) - 2**63 for _ in range(20_000)]


def members(client, key):
    return sorted(map(int, client("SMEMBERS", key)))


def full_chunks(count):
    """A 32-bit payload of `count` containers that are one run each."""
    header = struct.pack("<HH", 12347, count - 1) + b"\xff" * (count // 8)
    header += b"".join(struct.pack("<HH", key, 65535) for key in range(count))
    offsets = (struct.pack("<I", len(header) + 4 * count + 6 * key) for key in range(count))
    return header + b"".join(offsets) + struct.pack("<HHH", 1, 0, 65535) * count


@pytest.mark.parametrize("runs", [False, True])
def test_imports_what_croaring_writes(client, croaring, runs):
    for numbers in collections(croaring):
        client("SET", "s", "replaced", "EX", 100)
        assert client("SIMPORT", "s", croaring.format, croaring.write(numbers, runs)) == len(
            numbers
        )
        assert members(client, "s") == sorted(numbers)
        assert client("TTL", "s") == (-1 if numbers else -2)
        if numbers:
            encoding = b"intset" if len(numbers) <= 512 else b"hashtable"
            assert client("OBJECT", "ENCODING", "s") == encoding


def test_croaring_reads_what_is_exported(client, croaring):
    for numbers in collections(croaring):
        client("DEL", "s")
        if numbers:
            client("SADD", "s", *numbers)
        payload = client("SEXPORT", "s", croaring.format.lower())
        assert croaring.read(payload) == sorted(numbers)
        assert len(payload) <= len(croaring.write(numbers))


def test_a_damaged_payload_changes_nothing(client, croaring):
    client("SADD", "s", "kept")
    payload = croaring.write(range(0, 100_000, 3))
    for damaged, cause in [
        (payload[:-1], "it ends early"),
        (payload + b"x", "bytes follow the end"),
        (payload[:-1] + b"\xff", "does not hold as many values as it says"),
        (b"not a Roaring bitmap", "the cookie is unknown"),
    ]:
        assert cause in client.error("SIMPORT", "s", croaring.format, damaged)
    assert "ROARING32 or ROARING64" in client.error("SIMPORT", "s", "ROARING", payload)
    assert client("SMEMBERS", "s") == [b"kept"]


def test_an_export_pipes_through_redis_cli_into_an_import(server, client, croaring):
    cli = [programs.PEERS / "redis/bin/redis-cli", "-p", str(server.port)]
    client("SADD", "s", *range(0, 5000, 10))
    printed = subprocess.check_output([*cli, "SEXPORT", "s", croaring.format])
    assert printed == client("SEXPORT", "s", croaring.format) + b"\n"
    subprocess.check_output([*cli, "-x", "SIMPORT", "copy", croaring.format], input=printed)
    assert members(client, "copy") == members(client, "s")


def test_forms_that_are_not_portable_point_to_the_manual(client):
    bitmap = CRoaring(32).write([1, 2, 3])
    for payload in [
        struct.pack(">?II", False, 1, 0) + bitmap,  # Java's Roaring64NavigableMap.serialize
        struct.pack("<BB3I", 0, 3, 1, 2, 3),  # ClickHouse's state of a small set
        struct.pack("<BB", 1, len(bitmap)) + bitmap,  # and of a large one
    ]:
        for name in FORMATS.values():
            assert "docs/roaring.md" in client.error("SIMPORT", "s", name, payload)


def test_export_refuses_what_does_not_fit(client):
    client("SADD", "small", 1, "01")
    client("SADD", "large", *range(1000), "word")
    for key in ("small", "large"):
        assert "not a 64-bit integer" in client.error("SEXPORT", key, "ROARING64")
    client("SREM", "small", "01")
    assert CRoaring(32).read(client("SEXPORT", "small", "ROARING32")) == [1]
    for number in (-1, 2**32):
        client("SADD", number, number)
        assert "32 bits cannot hold" in client.error("SEXPORT", number, "ROARING32")
    client("SET", "string", 1)
    assert client.error("SEXPORT", "string", "ROARING32").startswith("WRONGTYPE")


def test_a_payload_that_would_pass_maxmemory_changes_nothing(client):
    client("SADD", "s", "kept")
    client("CONFIG", "SET", "maxmemory", client.info("memory")["used_memory"] + 1_000_000)
    payload = CRoaring(32).write(range(0, 12_000_000, 16))
    assert client.error("SIMPORT", "s", "ROARING32", payload).startswith("OOM")
    assert client("SMEMBERS", "s") == [b"kept"]
    assert client("SIMPORT", "s", "ROARING32", full_chunks(1024)) == 2**26


def test_refuses_more_members_than_a_set_can_take(servers):
    client = servers.start(appendonly="yes").client()
    assert "more than 4294967295" in client.error("SIMPORT", "s", "ROARING32", full_chunks(65536))
    assert client("DBSIZE") == 0


@pytest.mark.parametrize("kind", ["venn", "redis", "valkey"])
def test_an_import_reaches_replicas_and_the_log(servers, kind):
    primary = servers.start(appendonly="yes")
    replica = servers.replica_of(primary, kind=kind)
    client, croaring = primary.client(), CRoaring(64)
    numbers = [-(2**63), *range(-500, 30_000), 2**63 - 1]
    client("SET", "s", "replaced", "EX", 100)
    client("SADD", "emptied", 1)
    for key, imported in [("s", numbers), ("small", [1, 2]), ("emptied", [])]:
        client("SIMPORT", key, "ROARING64", croaring.write(imported))
    assert_replicated(primary, replica)
    primary.stop()
    primary.start()
    assert members(primary.client(), "s") == numbers
    assert sorted(primary.client()("KEYS", "*")) == [b"s", b"small"]
