"""Building and running images, with Docker or, where no engine runs, with buildah."""

import json
import os
import subprocess
import uuid
from pathlib import Path

from harness.poll import PATIENCE, until
from harness.programs import attempt, run

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "venn-packaging"


def unique_name():
    return f"venn-test-{uuid.uuid4().hex[:12]}"


def build(*command):
    """Runs a command that may take minutes. Pytest shows its output if it fails."""
    subprocess.run([str(word) for word in command], check=True)


class Container:
    """A running image. Each engine adds `address`, `execute`, `terminate` and `remove`."""

    def __init__(self, command, log_path):
        self.log_path = log_path
        with log_path.open("w") as log:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=subprocess.STDOUT
            )

    @property
    def log(self):
        return self.log_path.read_text()

    def await_ready(self):
        """Waits for the line that Testcontainers waits for."""
        ready = "* Ready to accept connections"
        until(lambda: ready in self.log or self.process.poll() is not None, "the ready line")
        assert ready in self.log
        return self

    def cli(self, *args):
        return self.execute("redis-cli", *args).stdout.strip()

    def setting(self, name):
        return self.cli("CONFIG", "GET", name).removeprefix(name).strip()

    def wait(self):
        return self.process.wait(PATIENCE)

    def stop(self):
        """Sends the command SIGTERM, and returns its exit status."""
        if self.process.poll() is None:
            self.terminate()
        return self.wait()


class DockerContainer(Container):
    def __init__(self, image, args, options, log_path):
        self.name = unique_name()
        super().__init__(["docker", "run", "--name", self.name, *options, image, *args], log_path)

    @property
    def address(self):
        return self.execute("hostname", "-i").stdout.split()[-1]

    def execute(self, *command):
        return attempt("docker", "exec", self.name, *command)

    def terminate(self):
        run("docker", "stop", self.name)

    def remove(self):
        run("docker", "rm", "--force", "--volumes", self.name)
        self.wait()


class Docker:
    container = DockerContainer

    def build(self, dockerfile, context, tag):
        build("docker", "build", "--file", dockerfile, "--tag", tag, context)

    def config(self, image):
        return json.loads(run("docker", "image", "inspect", image))[0]["Config"]


BUILDAH = ["buildah", "--storage-driver", "vfs", "--root", str(CACHE / "storage")]


class BuildahContainer(Container):
    """Does by hand what `buildah run` leaves out: the entrypoint, and a network of its own."""

    address = "192.0.2.1"

    def __init__(self, image, args, options, log_path):
        self.name = unique_name()
        run(*BUILDAH, "from", "--pull-never", "--name", self.name, image)
        # buildah would mount the image's own volume over a --volume for the same folder.
        run(*BUILDAH, "config", "--volume", "-", self.name)
        run("ip", "netns", "add", self.name)
        run("ip", "-n", self.name, "link", "set", "lo", "up")
        run("ip", "-n", self.name, "address", "add", self.address, "dev", "lo")
        network = f"--net=/run/netns/{self.name}"
        self.enter = ["nsenter", network, *BUILDAH, "run", "--isolation", "chroot"]
        self.enter += [*options, self.name, "--"]
        config = Buildah().config(image)
        command = [*(config.get("Entrypoint") or []), *(args or config["Cmd"])]
        note_pid = ["sh", "-c", 'echo $$ >/tmp/command.pid && exec "$@"', "sh"]
        super().__init__([*self.enter, *note_pid, *command], log_path)

    def execute(self, *command):
        return attempt(*self.enter, *command)

    def terminate(self):
        # Signalling buildah itself would make it kill the command outright.
        self.execute("sh", "-c", "kill $(cat /tmp/command.pid)")

    def remove(self):
        self.stop()
        run(*BUILDAH, "rm", self.name)
        run("ip", "netns", "delete", self.name)


class Buildah:
    container = BuildahContainer
    BASE = "localhost/venn-base"

    def build(self, dockerfile, context, tag):
        if attempt(*BUILDAH, "inspect", "--type", "image", self.BASE).returncode:
            self.bootstrap_base()
        options = ["--isolation", "chroot", "--format", "docker", "--pull-never"]
        options += ["--build-arg", f"BASE={self.BASE}", "--file", dockerfile, "--tag", tag]
        build(*BUILDAH, "bud", *options, context)

    def config(self, image):
        return json.loads(run(*BUILDAH, "inspect", "--type", "image", image))["Docker"]["config"]

    def bootstrap_base(self):
        """Makes a minimal Debian 12 from apt's mirror, so that no image registry is needed."""
        targets = ["apt-get", "indextargets", "--format", "$(REPO_URI)"]
        mirror = run(*targets, "Origin: Debian", "Codename: bookworm").split()[0]
        name = run(*BUILDAH, "from", "scratch").strip()
        root = run(*BUILDAH, "mount", name).strip()
        build("debootstrap", "--variant=minbase", "bookworm", root, mirror)
        build("chroot", root, "apt-get", "clean")
        build(*BUILDAH, "commit", "--rm", "--format", "docker", name, self.BASE)


ENGINES = {"docker": Docker, "buildah": Buildah}
