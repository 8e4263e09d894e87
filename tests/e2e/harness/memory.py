"""Servers with little memory, and data that is far larger when it is spelled out."""

import struct
from pathlib import Path

MB = 1 << 20
CEILING = 512 * MB


def peak_resident(server):
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def full_runs(count):
    """A Roaring bitmap of that many full containers."""
    header = struct.pack("<HH", 12347, count - 1) + b"\xff" * ((count + 7) // 8)
    header += b"".join(struct.pack("<HH", key, 0xFFFF) for key in range(count))
    start = len(header) + 4 * count
    offsets = b"".join(struct.pack("<I", start + 6 * key) for key in range(count))
    return header + offsets + struct.pack("<HHH", 1, 0, 0xFFFF) * count
