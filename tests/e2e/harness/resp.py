"""A RESP2 and RESP3 client whose replies keep their wire types.

A simple string is `str`, a bulk string `bytes`, an integer `int` and an array `list`. The other
types are subclasses that show in `repr`, so two replies are the same when their reprs are.
"""

import contextlib
import enum
import socket

from .poll import PATIENCE


class Null(enum.Enum):
    BULK = b"$"
    ARRAY = b"*"
    RESP3 = b"_"


class _Named:
    def __repr__(self):
        return f"{type(self).__name__}({super().__repr__()})"


class Error(_Named, str):
    pass


class Verbatim(_Named, bytes):
    pass


class BigNumber(_Named, bytes):
    pass


class Set(_Named, list):
    pass


class Push(_Named, list):
    pass


class Map(_Named, list):
    """Keys and values in turn, as RESP2 sends them."""


def as_bytes(word):
    return word if isinstance(word, bytes) else str(word).encode()


def encode(*command):
    bulks = (b"$%d\r\n%s\r\n" % (len(word), word) for word in map(as_bytes, command))
    return b"*%d\r\n%s" % (len(command), b"".join(bulks))


class Client:
    def __init__(self, address, tls=None):
        """Connects to a (host, port) pair or to the path of a Unix socket.

        `tls` is an `ssl.SSLContext`.
        """
        if isinstance(address, tuple):
            self.socket = socket.create_connection(address)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        else:
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.connect(str(address))
        self.socket.settimeout(PATIENCE)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="localhost")
        self.stream = self.socket.makefile("rb")

    def close(self):
        self.stream.close()
        self.socket.close()

    def __call__(self, *command):
        """Returns the reply to a command that must succeed."""
        return self.pipeline([command])[0]

    def error(self, *command):
        """Returns the message of a command that must fail."""
        reply = self.ask(*command)
        assert isinstance(reply, Error), f"{command} gave {reply!r}, not an error"
        return reply

    def ask(self, *command):
        """Returns the reply, be it an error or not."""
        self.write(encode(*command))
        return self.read()

    def pipeline(self, commands):
        """Writes all the commands, which must succeed, and only then reads their replies."""
        frames = [encode(*command) for command in commands]
        self.write(b"".join(frames))
        replies = [self.read() for _ in frames]
        for frame, reply in zip(frames, replies, strict=True):
            assert not isinstance(reply, Error), f"{frame[:200]} gave {reply!r}"
        return replies

    def info(self, section="everything"):
        """Returns the fields of INFO, whole numbers as `int`."""
        lines = self("INFO", section).decode().splitlines()
        fields = (line.split(":", 1) for line in lines if ":" in line)
        return {name: int(value) if value.isdigit() else value for name, value in fields}

    def scan(self, *command, options=("COUNT", 1000)):
        """Follows the cursor of SCAN or SSCAN to its end and returns all that it found."""
        found, cursor = set(), b"0"
        while True:
            cursor, page = self(*command, cursor, *options)
            found.update(page)
            if cursor == b"0":
                return found

    def write(self, data):
        self.socket.sendall(data)

    def last_words(self, request=b""):
        """Sends raw bytes and returns all that arrives until the server closes the connection."""
        with contextlib.suppress(ConnectionError):
            self.write(request)
        received = bytearray()
        with contextlib.suppress(ConnectionError):
            while chunk := self.stream.read1():
                received += chunk
        return bytes(received)

    def read(self):
        line = self.stream.readline()
        if not line.endswith(b"\r\n"):
            raise ConnectionError(f"connection closed after {line!r}")
        kind, text = line[:1], line[1:-2]
        match kind:
            case b"$" | b"*" if text == b"-1":
                return Null(kind)
            case b"$":
                return self._blob(int(text))
            case b":":
                return int(text)
            case b"+":
                return text.decode("latin-1")
            case b"-":
                return Error(text.decode("latin-1"))
            case b"*" | b"~" | b">":
                aggregate = {b"*": list, b"~": Set, b">": Push}[kind]
                return aggregate(self.read() for _ in range(int(text)))
            case b"%":
                return Map(self.read() for _ in range(2 * int(text)))
            case b"=":
                return Verbatim(self._blob(int(text)))
            case b"_":
                return Null.RESP3
            case b",":
                return float(text)
            case b"#":
                return text == b"t"
            case b"(":
                return BigNumber(text)
        raise AssertionError(f"not a reply: {line!r}")

    def _blob(self, size):
        data = self.stream.read(size + 2)
        if len(data) < size + 2:
            raise ConnectionError("connection closed inside a string")
        assert data.endswith(b"\r\n"), "a string is longer than announced"
        return data[:-2]
