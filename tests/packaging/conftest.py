"""Fixtures. scripts/test-packaging chooses the engine and runs these tests."""

import os

import pytest

from engines import ENGINES


@pytest.fixture(scope="session")
def engine():
    return ENGINES[os.environ["VENN_ENGINE"]]()


@pytest.fixture
def launch(engine, image, tmp_path):
    """Gives a function that runs the module's image, like `docker run OPTIONS IMAGE ARGS`."""
    containers = []

    def launch(*args, user=None, volumes=None, env=None):
        options = [f"--user={user}"] if user else []
        options += [f"--volume={source}:{target}" for target, source in (volumes or {}).items()]
        options += [f"--env={name}={value}" for name, value in (env or {}).items()]
        log_path = tmp_path / f"container-{len(containers)}.log"
        containers.append(engine.container(image, args, options, log_path))
        return containers[-1]

    yield launch
    for container in containers:
        print(container.log)
        container.remove()


@pytest.fixture
def start(launch):
    """Like `launch`, and waits until the server is ready."""
    return lambda *args, **options: launch(*args, **options).await_ready()
