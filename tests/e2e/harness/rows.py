"""The server's table of commands, as COMMAND shows it, and requests made from its syntax."""

import itertools
from dataclasses import dataclass

_MALFORMED = "ERR Invalid arguments specified for command"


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
    arguments = _parts(docs)
    for wants_optional_keys in (True, False):
        names = (f"key{n}" for n in itertools.count())
        words = row.name.split("|")
        words += [word for each in arguments for word in _spell(each, names, wants_optional_keys)]
        words += ["1"] * (abs(row.arity) - len(words))
        # MIGRATE takes one key or a list, and not both.
        if client.ask("COMMAND", "GETKEYS", *words) != _MALFORMED:
            break
    return words, [word for word in words[1:] if word.startswith("key") and word[3:].isdigit()]


def _parts(argument):
    return [fields(part) for part in argument.get("arguments", [])]


def _has_key(argument):
    return argument["type"] == b"key" or any(map(_has_key, _parts(argument)))


def _spell(argument, names, wants_optional_keys):
    flags, kind, parts = argument.get("flags", []), argument["type"], _parts(argument)
    if "optional" in flags and not (wants_optional_keys and _has_key(argument)):
        return
    if "token" in argument:
        yield argument["token"].decode()
    for _ in range(2 if "multiple" in flags else 1):
        if kind == b"key":
            yield next(names)
        elif parts:
            for part in [max(parts, key=_has_key)] if kind == b"oneof" else parts:
                yield from _spell(part, names, wants_optional_keys)
        elif kind != b"pure-token":
            yield "2" if argument["name"].startswith(b"num") else "1"
