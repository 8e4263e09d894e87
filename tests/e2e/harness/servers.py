"""Starting the processes of one test, and ending them after it."""

import contextlib
import itertools

from .poll import until
from .process import READY, Process, Server, free_port
from .programs import binary, is_venn


def flags(settings):
    """Turns `max_thing="1 2"` into `--max-thing 1 2`. None leaves a setting out."""
    for name, value in settings.items():
        if value is not None:
            yield "--" + name.replace("_", "-")
            yield from value.split(" ") if isinstance(value, str) else [value]


class Servers(contextlib.ExitStack):
    def __init__(self, root):
        super().__init__()
        self._folders = (root / f"server{n}" for n in itertools.count())

    def start(self, *args, **settings):
        """Returns a server that is ready for clients."""
        server = self.spawn(*args, **settings)
        server.await_log(READY)
        return server

    def refuse(self, *args, **settings):
        """Returns the output of a server that must refuse to start."""
        server = self.spawn(*args, **settings)
        assert server.wait() == 1, server.log
        assert READY not in server.log
        return server.log

    def spawn(self, *args, kind="venn", under=(), tls=None, **settings):
        """Runs the `kind` of server `under` a wrapper, with `args` and then `settings` as flags.

        Unless told otherwise, it has a port and a folder of its own, and no save points. With an
        authority as `tls`, that port and its replication speak TLS, and so do its clients.
        """
        program = binary(kind)
        defaults = {"port": free_port(), "bind": "127.0.0.1", "save": ""}
        if not is_venn(program):
            defaults["repl_diskless_sync_delay"] = 0
            if settings.get("cluster_enabled") == "yes":
                defaults["cluster_port"] = free_port()  # The usual one may be another test's.
        if tls:
            defaults |= {"port": 0, "tls_port": defaults["port"], "tls_replication": "yes"}
            defaults |= tls.settings()
        settings = defaults | settings
        folder = settings.get("dir") or self.folder()
        command = [*under, program, *args, *flags(settings)]
        port, context = settings["tls_port" if tls else "port"], tls and tls.context(tls.client)
        return self.adopt(Server(command, folder, port, clean_exit=is_venn(program), tls=context))

    def replica_of(self, primary, *args, **settings):
        """Returns a server that has finished its first sync with `primary`."""
        replica = self.start(*args, replicaof=f"127.0.0.1 {primary.port}", **settings)
        await_link(replica.client(), "up")
        return replica

    def background(self, *command, env=None):
        """Runs any other program."""
        return self.adopt(Process(command, self.folder(), env))

    def folder(self):
        folder = next(self._folders)
        folder.mkdir()
        return folder

    def adopt(self, process):
        """Has the process ended after the test."""
        # pytest shows what a test printed only if it fails.
        self.callback(lambda: print("$", *process.command, "\n" + process.log[-4000:]))
        self.callback(process.finish)
        return process


def await_link(replica, status):
    def reached():
        return replica.info("replication").get("master_link_status") == status

    until(reached, f"the replication link to be {status}")


def await_info(client, **expected):
    until(lambda: expected.items() <= client.info().items(), f"INFO to show {expected}")


def syncs(primary):
    """Returns how many full and partial syncs the server has served."""
    stats = primary.client().info("stats")
    return stats["sync_full"], stats["sync_partial_ok"]
