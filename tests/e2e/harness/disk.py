"""A disk that fills up, made of a limit on the size of a server's files."""

import contextlib
import resource

# Start the server under this, so that passing the limit fails a write instead of ending it.
FALLIBLE_DISK = ["env", "--ignore-signal=XFSZ"]


@contextlib.contextmanager
def full_disk(server, room):
    _, ceiling = limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (room, ceiling))
    yield
    with contextlib.suppress(ProcessLookupError):
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limits)


def flip_middle_byte(path):
    """Damages a file and returns its new bytes."""
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)
    return data
