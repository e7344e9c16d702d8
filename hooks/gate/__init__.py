"""The gate: a hook stops before it imports the checks, if nothing has changed on which its last quiet run depended."""

import os
import sys
import time

from living_memory.cli import options_in
from living_memory.git.checkout import Checkout, find_checkout
from living_memory.hooks.gate.stamp import Stamp, load_stamp, path_for

_AGENTS_VARIABLES = ("CLAUDECODE", "CODEX_SANDBOX", "CODEX_THREAD_ID", "CURSOR_AGENT", "GEMINI_CLI", "AI_AGENT")
"""Each is set in the commands that an agent runs, and not in a terminal that a person types in."""


def passes(argv: list[str]) -> bool:
    """Whether the hook can skip the full run. If it can, this prints what the full run would have printed."""
    try:
        checkout = find_checkout(options_in(argv).get("--project"))
        path = path_for(checkout, argv)
        stamp = load_stamp(path)
        now = clock(argv)
    except Exception:  # The full run will hit the same error and report it.
        return False
    if holds(checkout, stamp, now, path, with_leads=is_run_by_an_agent()) and stamp:
        sys.stdout.buffer.write(stamp.line.encode())
        return True
    return False


def holds(checkout: Checkout, stamp: Stamp | None, now: float, path: str, *, with_leads: bool = False) -> bool:
    """Whether nothing has changed on which the stamp from that path depends."""
    reason = "no stamp"
    if stamp:
        try:
            from living_memory.hooks.gate.changes import reason_to_run

            reason = reason_to_run(checkout, stamp, now, path)
            if not reason and with_leads and stamp.index_key is not None:
                from living_memory.hooks.gate.leads import reason_in_leads

                reason = reason_in_leads(checkout, stamp.index_key, now)
        except Exception as error:  # git failed, or is slow.
            reason = repr(error)
    if os.environ.get("LIVING_MEMORY_DEBUG"):
        print(f"gate: {ascii(reason) if reason else 'passed'}", file=sys.stderr)
    return not reason


def is_run_by_an_agent() -> bool:
    return any(os.environ.get(name, "0") not in ("", "0", "false") for name in _AGENTS_VARIABLES)


def clock(argv: list[str]) -> float:
    typed = options_in(argv).get("--now")
    if typed is None:
        return time.time()
    from living_memory.dates import parse_time

    moment = parse_time(typed)
    return moment.timestamp() if moment else 0
