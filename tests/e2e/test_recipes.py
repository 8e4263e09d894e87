"""The recipes, run as the manual prints them."""

import re
import shlex
import sys
import textwrap

import pytest

from harness.programs import ROOT, redis_cli, run

pytestmark = pytest.mark.venn_only

RECIPES = "docs/recipes.md"


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    assert found
    return found


@pytest.mark.parametrize("page", ["README.md", RECIPES])
def test_console_sessions_print_what_they_show(server, tmp_path, page):
    (tmp_path / "check.py").write_text(blocks(RECIPES, "python")[0])
    programs = {
        "redis-cli": [redis_cli(), "-p", server.port, "--no-raw"],
        "python3": [sys.executable],
    }
    for step in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        line, _, expected = step.partition("\n")
        program, _, arguments = line.partition(" ")
        command = f"{shlex.join(map(str, programs[program]))} {arguments}"
        assert run("sh", "-c", command, cwd=tmp_path) == expected, line


@pytest.mark.parametrize(
    ("language", "name", "source", "command"),
    [
        ("go", "search", "go/search/main.go", "squeryfacets"),
        ("node", "people-you-may-know", "node/people-you-may-know.js", "squerytop"),
    ],
)
def test_programs_pass_and_are_quoted_truly(request, server, language, name, source, command):
    example = request.getfixturevalue(f"{language}_example")
    run(*example(name), env={"VENN_PORT": str(server.port)})
    assert f"cmdstat_{command}" in server.client().info("commandstats")
    program = ROOT / "examples" / source
    quotes = blocks(RECIPES, program.suffix.removeprefix("."))
    indent = "\t" if language == "go" else ""
    assert any(textwrap.indent(quote, indent) in program.read_text() for quote in quotes)
