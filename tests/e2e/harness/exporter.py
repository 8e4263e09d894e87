"""Reading a server's metrics through Prometheus's redis_exporter."""

import contextlib
import http.client

from .poll import PATIENCE, until
from .process import free_port
from .programs import installed


def scrape(servers, server, *flags):
    """Maps each sample's name, with its labels, to its value as text."""
    port = free_port()
    servers.background(
        installed("prometheus-redis-exporter"),
        f"-redis.addr=127.0.0.1:{server.port}",
        f"-web.listen-address=127.0.0.1:{port}",
        *flags,
    )

    def fetch():
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        with contextlib.closing(connection), contextlib.suppress(ConnectionRefusedError):
            connection.request("GET", "/metrics")
            return connection.getresponse().read().decode()

    lines = until(fetch, "the exporter").splitlines()
    return dict(line.rsplit(" ", 1) for line in lines if line.startswith("redis_"))
