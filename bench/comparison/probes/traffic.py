"""The processor time of each small command, under load from redis-benchmark."""

import hashlib
import math
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from ..datasets import MILLION, SEED
from ..resp import HOST, TIMEOUT_SECONDS, ServerError
from ..server import Server, free_port, launch
from .base import Context, Probe, Sample, Unit

CLIENTS = 50
SPOT_CHECKS = 200


@dataclass(frozen=True)
class Traffic(Probe):
    command: str
    requests: int
    pipeline: int = 64
    keyspace: int = 2 * MILLION
    effect: str | None = None  # For a write: a command that reads what the traffic left.
    script: str | None = None  # Is loaded first. Its SHA-1 replaces {sha} in the command.

    unit = Unit.CPU

    @property
    def needs_own_process(self) -> bool:
        return self.effect is not None

    def measure(self, server: Server, context: Context) -> Sample:
        return self.measure_through(["-p", str(server.port)], server, context)

    def measure_through(self, route: Sequence[str], server: Server, context: Context) -> Sample:
        """`route` holds the flags by which redis-benchmark reaches the server."""
        if context.redis_benchmark is None:
            raise FileNotFoundError("no redis-benchmark found; give --redis-benchmark")
        # Only whole pipelines are sent; with the seed, every server gets the same requests.
        requests = math.ceil(context.scale(self.requests) / self.pipeline) * self.pipeline
        options = f"-h {HOST} -c {CLIENTS} -P {self.pipeline} -n {requests}"
        options += f" -r {context.scale(self.keyspace)} --seed {SEED} -q"
        command = self.command
        if self.script:
            server.client.call("SCRIPT", "LOAD", self.script)
            command = command.format(sha=hashlib.sha1(self.script.encode()).hexdigest())
        arguments = [str(context.redis_benchmark), *route, *options.split(), *command.split()]
        cost, _ = server.cpu_seconds_of(lambda: _run(arguments))
        return Sample(cost / requests, self.answer(server))

    def answer(self, server: Server) -> object:
        if self.effect:
            return server.client.call(*self.effect.split())
        # redis-benchmark discards its replies, so ask some of its questions again.
        commands = (self.command.replace("__rand_int__", f"{n:012}") for n in range(SPOT_CHECKS))
        replies = (server.client.call(*command.split()) for command in commands)
        return [sorted(map(str, reply)) if isinstance(reply, list) else reply for reply in replies]


class Evicting(Traffic):
    """Writes to a server that is already at its memory limit."""

    def measure(self, server: Server, context: Context) -> Sample:
        before = server.info()["evicted_keys"]
        sample = super().measure(server, context)
        if server.info()["evicted_keys"] == before:
            raise ServerError("nothing was evicted")
        return sample

    def answer(self, server: Server) -> object:
        return None  # Each server evicts different keys.


@dataclass(frozen=True)
class Replicated(Probe):
    """The primary's cost for `traffic`, with one replica of the same build attached."""

    traffic: Traffic

    unit = Unit.CPU
    needs_own_process = True

    def measure(self, server: Server, context: Context) -> Sample:
        with synced_replica(server) as replica:
            sample = self.traffic.measure(server, context)
            _await_replica(server, "finished")
            if self.traffic.answer(replica) != sample.answer:
                raise ServerError("the replica differs from its primary")
            return sample


@dataclass(frozen=True)
class Encrypted(Probe):
    """The cost of `traffic` over TLS, with client certificates and the handshakes included."""

    traffic: Traffic

    unit = Unit.CPU
    needs_own_process = True

    def measure(self, server: Server, context: Context) -> Sample:
        # One certificate is the authority, the server's and the clients'.
        cert, key = str(server.directory / "tls.crt"), str(server.directory / "tls.key")
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=a"
        _run([*request.split(), "-out", cert, "-keyout", key])
        port = str(free_port())
        files = ["tls-cert-file", cert, "tls-key-file", key, "tls-ca-cert-file", cert]
        server.client.call("CONFIG", "SET", *files, "tls-port", port)
        route = ["-p", port, "--tls", "--cert", cert, "--key", key, "--cacert", cert]
        return self.traffic.measure_through(route, server, context)


@contextmanager
def synced_replica(primary: Server) -> Iterator[Server]:
    with launch(primary.binary, ["--replicaof", HOST, str(primary.port)]) as replica:
        replica.await_report("master_link_status:up", "INFO", "replication")
        _await_replica(primary, f"attached:{replica.port}")
        yield replica


def _await_replica(primary: Server, marker: str) -> None:
    primary.client.call("SADD", "markers", marker)  # WAIT covers only this client's writes.
    if primary.client.call("WAIT", "1", "60000") != 1:
        raise ServerError("the replica did not catch up")


def _run(arguments: list[str]) -> None:
    done = subprocess.run(
        arguments, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
    )
    if done.returncode != 0:
        raise ServerError(done.stderr.strip().rpartition("\n")[2] or f"{arguments[0]} failed")
