"""Adds an item to a list in a JSON file as text, so that everything else keeps its bytes."""

import json
import re

from living_memory.model.errors import Problem

_DECODER = json.JSONDecoder()
_SEPARATORS = re.compile(r"[\s,:]*")


def append(text: str, keys: tuple[str, ...], item: object) -> str:
    """Creates the objects and the list along `keys` where they are missing. `text` must be valid JSON."""
    at = len(text) - len(text.lstrip())
    for depth, key in enumerate(keys):
        if text[at] != "{":
            raise Problem(f"`{keys[depth - 1] if depth else 'its top level'}` is not an object")
        members = _members(text, at)
        if key not in members:
            value: object = [item]
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value}
            return _insert(text, at, depth + 1, f"{json.dumps(key)}: ", value)
        at = members[key]
    if text[at] != "[":
        raise Problem(f"`{keys[-1]}` is not a list")
    return _insert(text, at, len(keys) + 1, "", item)


def _members(text: str, at: int) -> dict[str, int]:
    """Where each value of the object at `at` starts."""
    members = {}
    at = _skip(text, at + 1)
    while text[at] != "}":
        key, at = _DECODER.raw_decode(text, at)
        members[key] = _skip(text, at)
        at = _skip(text, _DECODER.raw_decode(text, members[key])[1])
    return members


def _skip(text: str, at: int) -> int:
    return match.end() if (match := _SEPARATORS.match(text, at)) else at


def _insert(text: str, container: int, depth: int, label: str, value: object) -> str:
    existing, end = _DECODER.raw_decode(text, container)
    unit = match[1] if (match := re.search(r'\n([ \t]+)"', text)) else "  "
    added = f"\n{label}{json.dumps(value, indent=unit)}".replace("\n", "\n" + unit * depth)
    head = text[: end - 1].rstrip()
    closing = text[len(head) : end - 1]
    closing = closing if "\n" in closing else "\n" + unit * (depth - 1)
    return f"{head}{',' if existing else ''}{added}{closing}{text[end - 1 :]}"
