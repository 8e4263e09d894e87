"""A RESP2 client that is just enough to load and time a server."""

import select
import socket
from collections.abc import Sequence
from typing import Self, TypeAlias

HOST = "127.0.0.1"
TIMEOUT_SECONDS = 600

Command: TypeAlias = Sequence[str]
Reply: TypeAlias = "int | str | list[Reply] | None"


class ServerError(Exception):
    """A server refused a command, misbehaved or went away."""


def encode(command: Command) -> bytes:
    bulks = "".join([f"${len(word)}\r\n{word}\r\n" for word in command])
    return f"*{len(command)}\r\n{bulks}".encode("ascii")


_END_REQUEST = encode(["ECHO", "end-of-pipeline"])
_END_REPLY = b"$15\r\nend-of-pipeline\r\n"


class Connection:
    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection((HOST, port), TIMEOUT_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._reader = self._socket.makefile("rb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.close()
        self._socket.close()

    def call(self, *command: str) -> Reply:
        self.send(*command)
        return self.receive()

    def send(self, *command: str) -> None:
        self._socket.sendall(encode(command))

    def has_reply(self) -> bool:
        return bool(select.select([self._socket], [], [], 0)[0])

    def receive(self) -> Reply:
        line = self._reader.readline().decode()
        kind, text = line[:1], line[1:-2]
        match kind:
            case "+":
                return text
            case ":":
                return int(text)
            case "$" | "*" if text == "-1":
                return None
            case "$":
                return self._reader.read(int(text) + 2)[:-2].decode()
            case "*":
                return [self.receive() for _ in range(int(text))]
            case "-":
                raise ServerError(text)
        raise ServerError(f"malformed reply {line!r}" if line else "connection closed")

    def pipeline(self, requests: bytes) -> bytes:
        """Returns the replies unparsed: a slow reader would cost the server extra writes."""
        self._socket.sendall(requests + _END_REQUEST)
        replies = bytearray()
        while not replies.endswith(_END_REPLY):
            if not (received := self._reader.read1(1 << 20)):
                raise ServerError("connection closed")
            replies += received
        # No data set has a member that starts with "-", so such a line is an error.
        if error := (b"\r\n" + replies).partition(b"\r\n-")[2]:
            raise ServerError(error.partition(b"\r\n")[0].decode())
        return bytes(replies[: -len(_END_REPLY)])
