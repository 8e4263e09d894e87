"""The server's table of commands, as COMMAND shows it, and requests made from its syntax."""

import itertools
from dataclasses import dataclass


def fields(pairs):
    return {name.decode(): value for name, value in zip(pairs[::2], pairs[1::2], strict=True)}


@dataclass
class Row:
    name: str
    arity: int
    flags: list
    categories: list
    key_specs: list
    is_container: bool


def rows(client):
    """Returns every command and subcommand, by name."""

    def walk(infos):
        for name, arity, flags, _, _, _, categories, _, specs, subcommands in infos:
            specs = [fields(spec) for spec in specs]
            yield Row(name.decode(), arity, flags, categories, specs, bool(subcommands))
            yield from walk(subcommands)

    return {row.name: row for row in walk(client("COMMAND"))}


def sample_request(client, row):
    """Returns a request with every argument that the row needs, and its keys.

    The keys are found from the syntax, so they show up a row whose key positions leave one out.
    """
    docs = fields(client("COMMAND", "DOCS", row.name)[1])
    arguments = [fields(argument) for argument in docs.get("arguments", [])]
    names = (f"key{n}" for n in itertools.count())
    words = [*row.name.split("|"), *(word for each in arguments for word in _spell(each, names))]
    words += ["1"] * (abs(row.arity) - len(words))
    return words, [word for word in words[1:] if word.startswith("key") and word[3:].isdigit()]


def _spell(argument, names):
    flags, kind = argument.get("flags", []), argument["type"]
    if "optional" in flags and kind != b"key":
        return
    if "token" in argument:
        yield argument["token"].decode()
    parts = [fields(part) for part in argument.get("arguments", [])]
    for _ in range(2 if "multiple" in flags else 1):
        if kind == b"key":
            yield next(names)
        elif parts:
            for part in parts[:1] if kind == b"oneof" else parts:
                yield from _spell(part, names)
        elif kind != b"pure-token":
            yield "2" if argument["name"].startswith(b"num") else "1"
