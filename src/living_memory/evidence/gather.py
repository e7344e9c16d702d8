"""All the evidence that this clone has: the journal, the ledger and AIOSON's database."""

from living_memory.evidence.journal_reader import read_journal
from living_memory.evidence.ledger import Ledger
from living_memory.model.evidence import Evidence
from living_memory.model.places import DATABASE
from living_memory.repo.project import Project


def read_evidence(project: Project, ledger: Ledger, *, by_day: bool) -> Evidence:
    merged = read_journal(project) | ledger.evidence
    if project.exists(DATABASE):
        from living_memory.evidence.aioson.database import read_database

        merged = read_database(project, by_day) | merged
    if merged.notes and merged == Evidence(notes=merged.notes):  # There is no readable rest to use.
        return Evidence(failure=" ".join(merged.notes))
    return merged
