"""Other tools' JSON and TOML files as plain values. The parsers raise ValueError for a syntax error."""

import json
import re
import sys
from typing import Any

Table = dict[str, Any]
_STRING = r'("(?:[^"\\\n]|\\.)*"?)'
_COMMENT = re.compile(rf"{_STRING}|//.*|/\*[\s\S]*?(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[]}}])")


def from_json(text: str) -> Table:
    """Takes comments and trailing commas too, as TypeScript and Deno do."""
    try:
        try:
            found = json.loads(text)  # Stripping takes many times as long.
        except ValueError:
            found = json.loads(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)))
    except RecursionError as error:
        raise ValueError from error
    if not isinstance(found, dict):
        raise ValueError
    return found


def from_toml(text: str) -> Table:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        return tomllib.loads(text)
    except RecursionError as error:
        raise ValueError from error


def value_at(data: object, *keys: str | int) -> object:
    """None where there is no such value. A list's keys are its indexes."""
    for key in keys:
        if isinstance(data, dict):
            data = data.get(key)
        elif isinstance(data, list) and isinstance(key, int) and key < len(data):
            data = data[key]
        else:
            return None
    return data


def table_at(data: object, *keys: str) -> Table:
    """Empty if anything else is there, or nothing."""
    found = value_at(data, *keys)
    return found if isinstance(found, dict) else {}


def as_list(value: object) -> list[object]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def texts_of(value: object) -> list[str]:
    """The texts of a value that may be one text or a list."""
    return [item for item in as_list(value) if isinstance(item, str)]
