"""A certificate authority for tests of TLS. `servers.start(tls=authority)` puts it to use."""

import functools
import itertools
import ssl
from pathlib import Path
from typing import NamedTuple

from .programs import installed, run

CURVE = ("ec", "-pkeyopt", "ec_paramgen_curve:P-256")
LOOPBACK = "DNS:localhost,IP:127.0.0.1"


class Certificate(NamedTuple):
    file: Path
    key: Path

    def settings(self, prefix="tls"):
        return {f"{prefix}_cert_file": self.file, f"{prefix}_key_file": self.key}


class Authority:
    def __init__(self, folder):
        self._folder = folder
        self._numbers = itertools.count()
        self.file, self._key = self._make(f"authority of {folder.name}", CURVE)

    def issue(self, name, *extensions, alternatives=LOOPBACK, algorithm=CURVE):
        """Returns a new certificate with that common name, for a server or a client."""
        extensions = ["basicConstraints=CA:FALSE", f"subjectAltName={alternatives}", *extensions]
        options = [word for extension in extensions for word in ("-addext", extension)]
        return self._make(name, algorithm, "-CA", self.file, "-CAkey", self._key, *options)

    @functools.cached_property
    def server(self):
        return self.issue("server")

    @functools.cached_property
    def client(self):
        return self.issue("client")

    def settings(self):
        """All that a server needs for TLS but a port."""
        return self.server.settings() | {"tls_ca_cert_file": self.file}

    def context(self, certificate=None):
        """For a client that trusts this authority, and shows that certificate or none."""
        context = ssl.create_default_context(cafile=self.file)
        if certificate:
            context.load_cert_chain(*certificate)
        return context

    def cli_flags(self):
        return [
            "--tls",
            "--cacert",
            self.file,
            "--cert",
            self.client.file,
            "--key",
            self.client.key,
        ]

    def _make(self, name, algorithm, *options):
        stem = self._folder / str(next(self._numbers))
        made = Certificate(stem.with_suffix(".crt"), stem.with_suffix(".key"))
        request = ["req", "-x509", "-newkey", *algorithm, "-noenc", "-subj", f"/CN={name}"]
        run(installed("openssl"), *request, "-out", made.file, "-keyout", made.key, *options)
        return made
