"""The packages, installed outside the checkout as their READMEs say, run the examples there."""

import json
import re
import shutil
from pathlib import Path

import pytest

from harness.process import READY, Server, free_port
from harness.programs import PEERS, ROOT, SERVER, run
from harness.servers import Servers

NPM_INSTALL = ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline"]
NODE_CLIENT = ROOT / "clients/node"


@pytest.fixture
def server(tmp_path):
    with Servers(tmp_path) as servers:
        yield servers.start()


@pytest.fixture(scope="session")
def portable(tmp_path_factory):
    """The tarball, and the npm package."""
    return run(ROOT / "scripts/package-portable", SERVER, tmp_path_factory.mktemp("out")).split()


@pytest.fixture
def repository(tmp_path):
    """A git repository with the clients as they are in the working tree."""
    folder = tmp_path / "venn.git"
    ignored = shutil.ignore_patterns("node_modules", "dist", "*.tgz")
    shutil.copytree(ROOT / "clients", folder / "clients", ignore=ignored)
    author = ["-c", "user.name=test", "-c", "user.email=test@venn.example"]
    for command in (["init"], ["add", "."], [*author, "commit", "--message", "Clients"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


def head_of(repository):
    return run("git", "rev-parse", "HEAD", cwd=repository).strip()


def examples(client, language):
    """The README's program, what it says that that prints, and its test."""
    readme = (ROOT / "clients" / client / "README.md").read_text()
    program, test = re.findall(rf"^```{language}\n(.*?)^```$", readme, re.M | re.S)
    return program, re.search(r" // (.*\n)", program)[1], test


def run_node_program(project, server):
    program, printed, _ = examples("node", "js")
    (project / "first.mjs").write_text(program)
    env = {"VENN_PORT": str(server.port), "NO_COLOR": "1"}
    assert run("node", "first.mjs", cwd=project, env=env) == printed


def install_packed(project, *others):
    (project / "package.json").write_text("{}")
    run("npm", "pack", "--ignore-scripts", NODE_CLIENT, cwd=project)
    run(*NPM_INSTALL, next(project.glob("venn-client-*.tgz")), *others, cwd=project)


def run_node_test(project, runner, name, source):
    """With no VENN_SERVER, so that the helper has to find the binary package."""
    (project / name).write_text(source)
    output = run(*runner, name, cwd=project, env={"VENN_SERVER": "", "NO_COLOR": "1"})
    assert re.search(r"pass 1\b|Tests:? +1 passed", output), output


def test_npm_pack_with_the_binary_package(project, server, portable):
    install_packed(project, portable[1], "ioredis@5")  # the package's own tests have 6
    run_node_program(project, server)
    run_node_test(project, ["node", "--test"], "readme.test.mjs", examples("node", "js")[2])

    shutil.copy(Path(__file__).with_name("typed.mts"), project)
    tsc = [NODE_CLIENT / "node_modules/.bin/tsc", "--noEmit", "--strict", "--module", "node16"]
    types = ["--types", "node", "--typeRoots", NODE_CLIENT / "node_modules/@types"]
    run(*tsc, *types, "--skipLibCheck", "typed.mts", cwd=project)


@pytest.mark.other_tools
def test_jest_and_vitest(project, portable):
    install_packed(project, portable[1], "ioredis", "jest@30", "vitest@3")
    test = examples("node", "js")[2]
    run_node_test(
        project, ["npx", "vitest", "run"], "a.test.mjs", test.replace("node:test", "vitest")
    )
    test = re.sub(r"import (.*) from (.*);", r"const \1 = require(\2);", test)
    run_node_test(project, ["npx", "jest"], "b.test.js", test.replace("node:test", "@jest/globals"))


@pytest.mark.other_tools
def test_pnpm_from_a_git_url(project, server, repository):
    """npm cannot install a folder of a repository."""
    (project / "package.json").write_text("{}")
    source = f"git+file://{repository}#{head_of(repository)}&path:clients/node"
    (project / "pnpm-workspace.yaml").write_text(f'onlyBuiltDependencies: ["venn-client@{source}"]')
    run("npx", "--yes", "--prefer-offline", "pnpm@10", "add", "ioredis", source, cwd=project)
    run_node_program(project, server)


def test_go_from_a_git_url_with_the_tarball(project, server, repository, portable, tmp_path):
    run("tar", "xzf", portable[0], cwd=tmp_path)
    (tmp_path / "gitconfig").write_text(
        f'[url "file://{repository}"]\ninsteadOf = https://git.example/venn\n'
        '[protocol]\nallow = never\n[protocol "file"]\nallow = always\n'
    )
    env = {
        "CGO_ENABLED": "0",
        "GOFLAGS": "-mod=mod -modcacherw -buildvcs=false",
        "GOMODCACHE": str(tmp_path / "modules"),
        "GOPRIVATE": "git.example",
        "GOPROXY": "off",
        "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"),
        "VENN_PORT": str(server.port),
        "VENN_SERVER": str(next(tmp_path.glob("venn-*/bin/venn-server"))),
    }

    def go(*arguments):
        return run(PEERS / "go/bin/go", *arguments, cwd=project, env=env)

    go("mod", "init", "project")
    for other in json.loads(run(ROOT / "scripts/go", "work", "edit", "-json"))["Replace"]:
        go("mod", "edit", "-replace", f"{other['Old']['Path']}={other['New']['Path']}")
    commit = head_of(repository)
    go("mod", "edit", "-replace", f"venn.example/venn=git.example/venn.git/clients/go@{commit}")
    program, printed, test = examples("go", "go")
    (project / "main.go").write_text(program)
    (project / "main_test.go").write_text(test)
    go("build", "-o", "first")
    assert run(project / "first", env=env) == printed
    assert "--- PASS: TestAUserGoesOffline" in go("test", "-v", "-vet=off")


def test_the_tarball_loads_no_file_of_the_system(portable, tmp_path):
    (folder := tmp_path / "any where").mkdir()
    run("tar", "xzf", portable[0], cwd=folder)
    (link := tmp_path / "venn-server").symlink_to(next(folder.glob("*/bin/venn-server")))
    with Servers(tmp_path) as servers:
        port = free_port()
        command = [link, "--port", port, "--bind", "localhost", "--save", ""]
        server = servers.adopt(Server(command, tmp_path, port, clean_exit=True))
        server.await_log(READY)
        client = server.client()
        assert client("EVAL", "return redis.sha1hex('')", 0).startswith(b"da39a3ee")
        maps = Path(f"/proc/{client.info()['process_id']}/maps").read_text()
    files = set(re.findall(r" (/.*)", maps))
    assert any("libc.so" in file for file in files)
    assert [file for file in files if not file.startswith(str(folder))] == []


def test_the_client_has_the_version_of_the_server(portable):
    version = json.loads((NODE_CLIENT / "package.json").read_text())["version"]
    assert portable[1].endswith(f"-{version}.tgz")
