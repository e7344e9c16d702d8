"""Reads the agents' transcripts: all of them for `record --transcripts`, and what is new for the hooks and `sync`."""

from argparse import Namespace
from typing import TYPE_CHECKING

from living_memory.cli.running import mention_bad_settings, open_project
from living_memory.cli.terminal import complain, emit, progress, say
from living_memory.dates import from_epoch, stamp
from living_memory.errors import Problem, describe
from living_memory.git.disk import MIB
from living_memory.project import Project
from living_memory.reports.common import dump
from living_memory.text import count, some
from living_memory.usage import transcripts

if TYPE_CHECKING:
    from living_memory.usage.transcripts.harvest import Harvest
    from living_memory.usage.transcripts.reading import Reading

_WEEK = 7 * 86400


def record_transcripts(arguments: Namespace) -> None:
    from living_memory.install.plan import hook_shares_evidence
    from living_memory.reports.transcripts import describe_use, summarise_use
    from living_memory.usage.transcripts.harvest import keep

    project = open_project(arguments)
    was_on = transcripts.is_on(project.checkout)
    transcripts.folder_of(project.checkout)  # Fails where nothing can be kept, in a dry run too.
    if arguments.transcripts == "off":
        _turn_off(project, arguments, was_on)
        return
    mention_bad_settings(project)
    found = _harvest(project, afresh=True)
    if not arguments.dry_run:
        transcripts.turn_on(project.checkout)
        keep(project.checkout, found)
    summary = summarise_use(project, found)
    notes = [note for reading in found.readings for note in _warnings(reading)]
    if arguments.format == "json":
        emit(dump({"recording": was_on or not arguments.dry_run, **summary, "notes": notes}))
        return
    say(*describe_use(summary), *notes)
    if arguments.dry_run:
        say("Nothing was kept. Without --dry-run, only each memory file's path, a time and the agent's name are.")
    elif not was_on:
        say(
            "Only each memory file's path, a time and the agent's name are kept.",
            "From now on the hooks and `sync` read new sessions. "
            "To stop that: `living-memory record --transcripts off`.",
        )
    if not arguments.dry_run and not hook_shares_evidence(project.git):
        say(
            "Your team and CI see none of this, because the commit hook does not share it. "
            "To have it do so: `living-memory init --recorders`."
        )


def _turn_off(project: Project, arguments: Namespace, was_on: bool) -> None:
    if not arguments.dry_run:
        transcripts.turn_off(project.checkout)
    if arguments.format == "json":
        emit(dump({"recording": was_on and arguments.dry_run}))
    elif not was_on:
        say("This clone does not read transcripts.")
    elif arguments.dry_run:
        say("This clone would no longer read transcripts. What it recorded stays.")
    else:
        say("This clone no longer reads transcripts. What it recorded stays.")


def read_new_sessions(project: Project, *, in_hook: bool) -> list[str]:
    """Records new loads and returns warnings. A hook reads at most `IN_A_HOOK` bytes, and warns once a week."""
    if not transcripts.is_on(project.checkout):
        return []
    from living_memory.usage.transcripts.harvest import keep

    project.checkout.watch.reads_transcripts = True
    try:
        found = _harvest(project, limit=transcripts.IN_A_HOOK if in_hook else float("inf"))
        now = project.now.timestamp()
        told = [note for reading in found.readings for note in _warnings(reading)]
        since = min(agent["at"] for agent in found.after["agents"].values())
        if any(reading.is_behind for reading in found.readings) and now - since > _WEEK:
            told.append("The agents' transcripts have grown by more than a hook reads. Run `living-memory sync`.")
        if in_hook and 0 <= now - found.after["told"] < _WEEK:
            told = []
        elif told:
            found.after["told"] = now
        keep(project.checkout, found)
    except (Problem, OSError) as error:
        project.checkout.close_the_gate()
        complain(describe(error))
        return []
    return told


def _harvest(project: Project, *, limit: float = float("inf"), afresh: bool = False) -> "Harvest":
    from living_memory.usage.transcripts.harvest import read_transcripts
    from living_memory.usage.transcripts.reading import Allowance

    allowance = Allowance(limit)
    files = project.files
    with progress("reading transcripts", lambda: f"{allowance.spent // MIB:,} MiB, "):
        try:
            return read_transcripts(project.checkout, files, project.now, project.latest, allowance, afresh=afresh)
        except Exception as error:  # Its text might quote a transcript or name one.
            step = "Upgrade living-memory, or stop with `living-memory record --transcripts off`."
            raise Problem(f"The transcripts could not be read ({type(error).__name__}). {step}") from None


def _warnings(reading: "Reading") -> list[str]:
    """Warnings about one reading. They name a transcript by agent and time, as its file name holds a session id."""
    notes = []
    if unknown := [stamp(from_epoch(at))[:16].replace("T", " ") for at in reading.unknown]:
        how_many = count(len(unknown), f"{reading.agent} transcript")
        notes.append(
            f"Nothing is recognised in {how_many}, last written "
            f"{some(unknown[::-1], 3)} UTC, so that time is not covered. A newer living-memory may know the format."
        )
    if reading.misdated:
        days = some(sorted({str(from_epoch(at).date()) for at in reading.misdated}), 3)
        loads = count(len(reading.misdated), f"{reading.agent} load")
        notes.append(f"Left out {loads} dated {days}, which cannot be right.")
    return notes
