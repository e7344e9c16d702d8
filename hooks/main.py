"""The one boundary where errors become messages and exit codes."""

import atexit
import gc
import io
import os
import sys

from living_memory.cli import BRIEFED_AGENTS, command_in, options_in


def console() -> None:
    # One short run makes no cycles worth collecting, and has nothing to tear down but its streams and files.
    gc.disable()
    if sys.getfilesystemencoding() != "utf-8":  # Paths must compare equal to the text that names them.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows gives a pipe its local code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if command_in(sys.argv) in ("check", "fix", "explain", "review"):  # They may have a scratch folder to remove.
        import signal

        signal.signal(signal.SIGTERM, signal.default_int_handler)
    code = main()
    for stream in (sys.stdout, sys.stderr):
        try:  # noqa: SIM105 - contextlib would slow the recorder down
            stream.flush()
        except (OSError, AttributeError):
            pass
    atexit._run_exitfuncs()  # Removes scratch folders.
    os._exit(code)


def main(argv: list[str] | None = None) -> int:
    if argv is None:
        argv = sys.argv[1:]
    command = command_in(argv)
    if command and _is_an_agents_hook(command, argv):
        from living_memory.hooks.agent_hook import answer_agent

        return answer_agent(command, argv)

    is_a_git_hook = command == "hook" or (command == "sync" and "--hook" in argv)
    if is_a_git_hook:
        from living_memory.hooks.gate import passes

        if passes(argv):
            return 0

    from living_memory.cli.arguments import parse, run_command
    from living_memory.errors import describe

    try:
        arguments = parse(argv)
        if is_a_git_hook:
            from living_memory.hooks.commit import run_in_full

            run_in_full(arguments, argv)
            return 0
        return run_command(arguments)
    except SystemExit:  # --help and --version
        return 0
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 0
    except Exception as error:
        from living_memory.cli.terminal import complain

        if os.environ.get("LIVING_MEMORY_DEBUG"):
            import traceback

            traceback.print_exc()
        complain(describe(error))
        if is_a_git_hook or command == "brief":
            return 0
        return _exit_code_after(error, command, argv)


def _is_an_agents_hook(command: str, argv: list[str]) -> bool:
    if "-h" in argv or "--help" in argv:
        return False
    if command == "brief":
        return options_in(argv).get("--agent") in BRIEFED_AGENTS
    return command == "record" and any(word.partition("=")[0] == "--agent" for word in argv)


def _exit_code_after(error: Exception, command: str | None, argv: list[str]) -> int:
    from living_memory.errors import UsageError

    if isinstance(error, UsageError):
        return 2
    if command in ("timeline", "sync", "init") or (command == "check" and "--strict" not in argv):
        return 0
    return 1
