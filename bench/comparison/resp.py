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
        self.socket = socket.create_connection((HOST, port), TIMEOUT_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._reader = self.socket.makefile("rb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.close()
        self.socket.close()

    def call(self, *command: str) -> Reply:
        self.send(*command)
        return self.receive()

    def send(self, *command: str) -> None:
        self.socket.sendall(encode(command))

    def call_for_bytes(self, *command: str) -> bytes:
        self.send(*command)
        line = self._reader.readline()
        if not line.startswith(b"$"):
            raise ServerError(line.decode().strip())
        return self._reader.read(int(line[1:]) + 2)[:-2]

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
        self.socket.sendall(requests + _END_REQUEST)
        replies = bytearray()
        while not replies.endswith(_END_REPLY):
            if not (received := self._reader.read1(1 << 20)):
                raise ServerError("connection closed")
            replies += received
        # No data set has a member that starts with "-", so such a line is an error.
        if error := (b"\r\n" + replies).partition(b"\r\n-")[2]:
            raise ServerError(error.partition(b"\r\n")[0].decode())
        return bytes(replies[: -len(_END_REPLY)])


class Exchange:
    """Requests whose bytes, and whose replies' bytes, move a little at a time and unparsed.

    One thread can then time another connection in between, however large either is.
    """

    _CHUNK = 1 << 18
    _KEPT = 256

    def __init__(self, connection: Connection, requests: bytes) -> None:
        self._socket = connection.socket
        self._socket.setblocking(False)
        self._unsent = memoryview(requests + _END_REQUEST)
        self._head = b""
        self._latest = b""
        self._is_done = False

    def advance(self) -> bool:
        """Does what can be done without waiting, and tells whether every reply has come."""
        writers = [self._socket] if self._unsent else []
        readable, writable, _ = select.select([self._socket], writers, [], 0)
        if writable:
            self._unsent = self._unsent[self._socket.send(self._unsent[: self._CHUNK]) :]
        if readable:
            self._read()
        return self._is_done

    def wait_for(self, text: bytes) -> None:
        while text not in self._latest:
            if not select.select([self._socket], [], [], TIMEOUT_SECONDS)[0]:
                raise ServerError(f"{text!r} never came")
            self._read()

    def outline(self) -> list[bytes]:
        """The statuses, numbers and array sizes that come before the first string."""
        lines = self._head.partition(b"$")[0].split(b"\r\n")
        if errors := [line for line in lines if line.startswith(b"-")]:
            raise ServerError(errors[0][1:].decode())
        return lines

    def _read(self) -> None:
        if not (received := self._socket.recv(self._CHUNK)):
            raise ServerError("connection closed")
        self._head += received[: self._KEPT - len(self._head)]
        self._latest = self._latest[-self._KEPT :] + received
        self._is_done = self._is_done or _END_REPLY in self._latest
