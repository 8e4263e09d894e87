"""A TCP link that a test can cut."""

import contextlib
import math
import select
import socket
import threading

from .process import free_port


class Proxy:
    """Relays connections to a port on loopback."""

    def __init__(self, target):
        self.port = free_port()
        self._target = target
        self._budget = math.inf
        self._lock = threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", self.port))
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self, after=0):
        """Takes the link down once that many more bytes have come from the target."""
        with self._lock:
            self._budget = after

    def mend(self):
        self.cut(after=math.inf)

    def is_cut(self):
        return self._budget == 0

    def close(self):
        self.cut()
        self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with self._listener, contextlib.suppress(OSError):  # Raised by accept() after close().
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=[near], daemon=True).start()

    def _relay(self, near):
        with near, socket.socket() as far, contextlib.suppress(ConnectionError):
            far.connect(("127.0.0.1", self._target))
            while not self.is_cut():
                for source in select.select([near, far], [], [], 0.02)[0]:
                    if not (data := source.recv(65536)):
                        return
                    if source is near:
                        far.sendall(data)
                    else:
                        near.sendall(self._spend(data))

    def _spend(self, data):
        with self._lock:
            size = min(len(data), self._budget)
            self._budget -= size
        return data[:size]
