"""One module a command, with `ABOUT`, `EXAMPLES`, `add_arguments(parser)` and, unless it is a hook, `run(arguments)`.

This file reads a command line without argparse, for the paths that are timed against a bare interpreter.
"""

COMMANDS = (
    *("check", "hook", "fix", "review", "archive", "restore"),
    *("timeline", "explain", "record", "brief", "sync", "init"),
)
BRIEFED_AGENTS = ("claude", "codex")


def command_in(argv: list[str]) -> str | None:
    return next((word for word in argv if word in COMMANDS), None)


def options_in(argv: list[str]) -> dict[str, str]:
    """Maps each word to the next one, so that looking up an option gives its value."""
    words = []
    for word in argv:
        if word.startswith("--"):
            words += word.split("=", 1)
        else:
            words.append(word)
    return dict(zip(words, words[1:], strict=False))  # noqa: RUF007 - itertools is one more import
