"""Fixtures. See README.md for how to run the tests."""

import contextlib
import fcntl
import importlib.util
import sys

import pytest

pytest.register_assert_rewrite("harness")

from harness import programs  # noqa: E402
from harness.certificates import Authority  # noqa: E402
from harness.memory import CEILING  # noqa: E402
from harness.servers import Servers  # noqa: E402

EXAMPLES = programs.ROOT / "examples"


@contextlib.contextmanager
def one_worker_at_a_time(path):
    with path.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def pytest_sessionstart():
    if not programs.SERVER.exists():
        raise pytest.UsageError(f"{programs.SERVER} is missing: build it, or set VENN_SERVER")


def pytest_runtest_setup(item):
    if item.get_closest_marker("venn_only") and not programs.is_venn(programs.SERVER):
        pytest.skip("VENN_SERVER is not Venn")


@pytest.fixture
def servers(tmp_path):
    with Servers(tmp_path) as servers:
        yield servers


@pytest.fixture
def server(servers):
    return servers.start()


@pytest.fixture
def client(server):
    return server.client()


@pytest.fixture(scope="session")
def limited():
    """Gives the wrapper that starts a server under a ceiling."""
    if "asan" in programs.run("nm", "--dynamic", programs.SERVER):
        pytest.skip("AddressSanitizer needs terabytes of address space")
    return ["prlimit", f"--as={CEILING}"]


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(params=[2, 3], ids=["resp2", "resp3"])
def protocol(request):
    return request.param


@pytest.fixture(scope="session")
def python_example():
    """Gives the command that runs a program in examples/python."""
    for module in ("redis", "limits", "django_redis", "cacheops"):
        if importlib.util.find_spec(module) is None:
            programs.missing(f"Python's {module}, from scripts/install-packages tests")
    return lambda name: [sys.executable, EXAMPLES / "python" / f"{name}.py"]


@pytest.fixture(scope="session")
def node_example():
    """Gives the command that runs a program in examples/node."""
    node = programs.installed("node")
    with one_worker_at_a_time(installer := programs.ROOT / "scripts/install-node-packages"):
        install = programs.attempt(installer, env={"npm_config_fetch_retries": "0"})
    if install.returncode:
        programs.missing(f"the npm packages of the examples:\n{install.stdout}")
    return lambda name: [node, EXAMPLES / "node" / f"{name}.js"]


@pytest.fixture(scope="session")
def go_example(tmp_path_factory):
    """Gives the command that runs a program in examples/go."""
    folder = tmp_path_factory.mktemp("go")
    with one_worker_at_a_time(go := programs.ROOT / "scripts/go"):
        setup = programs.attempt(go, "version")
    if setup.returncode:
        programs.missing(f"Go, and go-redis from Debian:\n{setup.stdout}")

    def build(name):
        flags = ["-buildvcs=false", "-o", folder / name]
        programs.run(go, "build", *flags, f"./{name}", cwd=EXAMPLES / "go")
        return [folder / name]

    return build
