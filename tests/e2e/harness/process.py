"""Child processes: any program, and a server."""

import contextlib
import itertools
import os
import re
import select
import signal
import socket
import subprocess
import threading

from .poll import PATIENCE, until
from .resp import Client

READY = "* Ready to accept connections"
_SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|runtime error:")

# Below the kernel's ephemeral range, so that no outgoing connection takes a server's port while it
# restarts. Each worker has its own range, and starts in it by its pid to keep whole runs apart.
_PORTS_EACH = 2_500
_worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_ports = (
    10_000 + _worker % 8 * _PORTS_EACH + n % _PORTS_EACH for n in itertools.count(os.getpid() * 331)
)


def free_port():
    while True:
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port := next(_ports)))
            except OSError:
                continue
            return port


@contextlib.contextmanager
def frozen(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


class _Reader(threading.Thread):
    """Keeps a pipe empty until its end."""

    def __init__(self, pipe):
        super().__init__(daemon=True)
        self._pipe, self._bytes, self._lock = pipe, bytearray(), threading.Lock()
        os.set_blocking(pipe.fileno(), False)
        self.start()

    def run(self):
        waiter = select.poll()
        waiter.register(self._pipe, select.POLLIN)
        while self._take():
            waiter.poll()
        with self._lock:
            self._pipe.close()

    def text(self):
        """All that has been written so far, however far behind the thread is."""
        self._take()
        with self._lock:
            return self._bytes.decode(errors="replace")

    def _take(self):
        """Returns False at the end."""
        with self._lock:
            try:
                while not self._pipe.closed and (some := os.read(self._pipe.fileno(), 65536)):
                    self._bytes += some
            except BlockingIOError:
                return True
            return False


class Process:
    """A running program whose output gathers in `log`."""

    def __init__(self, command, cwd, env=None):
        self.command = [str(word) for word in command]
        self.dir = cwd
        self._env = os.environ | {"LC_ALL": "C"} | (env or {})
        self.spawn()

    def spawn(self):
        self._exit_expected = False
        self._child = subprocess.Popen(
            self.command,
            cwd=self.dir,
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.pid = self._child.pid
        # A pipe rather than a file, so that the log outlives a test's full disk.
        self._reader = _Reader(self._child.stdout)

    @property
    def log(self):
        return self._reader.text()

    def await_log(self, text):
        until(lambda: text in self.log or not self._reader.is_alive(), f"{text!r} in the log")
        assert text in self.log, f"ended without logging {text!r}:\n{self.log}"

    def wait(self):
        """Waits for the program to end, and returns its exit status."""
        self._exit_expected = True
        try:
            status = self._child.wait(PATIENCE)
        finally:
            self._child.kill()
        # After a kill, a forked child may still hold the pipe, and a restart must not wait for it.
        self._reader.join(0.05 if status == -signal.SIGKILL else PATIENCE)
        assert not _SANITIZER_REPORT.search(self.log), self.log
        return status

    def send_signal(self, number):
        self._child.send_signal(number)

    def stop(self, how=signal.SIGTERM):
        self.send_signal(how)
        return self.wait()

    def kill(self):
        assert self.stop(signal.SIGKILL) == -signal.SIGKILL, f"had already ended:\n{self.log}"

    def finish(self):
        """Ends the program after a test, and checks that it lived until now."""
        if not self._exit_expected:
            self.kill()


class Server(Process):
    def __init__(self, command, cwd, port, clean_exit, tls=None):
        self.port = port
        self.tls = tls  # The context of its clients, if `port` speaks TLS.
        self._clean_exit = clean_exit
        self._clients = []
        super().__init__(command, cwd)

    def start(self):
        """Starts a stopped server again, on the same port and files."""
        self.spawn()
        self.await_log(READY)

    def restart(self):
        assert self.stop() == 0
        self.start()

    def client(self, protocol=2, address=None, tls=None):
        client = Client(address or ("127.0.0.1", self.port), tls or self.tls)
        self._clients.append(client)
        if protocol != 2:
            client("HELLO", protocol)
        return client

    def finish(self):
        for client in self._clients:
            client.close()
        # A clean exit is what lets LeakSanitizer report.
        if self._clean_exit and not self._exit_expected:
            assert self._child.poll() is None, f"died with status {self.wait()}:\n{self.log}"
            assert self.stop() == 0, self.log
        super().finish()
