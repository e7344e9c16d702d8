"""The reasons of distillation_lag's findings."""

from living_memory.text import StrEnum


class Reason(StrEnum):
    NOT_DISTILLED = "not_distilled"
    FAILED = "failed"
    STUCK = "stuck"
    STALLED = "stalled"
    NOT_PROMOTED = "not_promoted"
    NOT_LISTED = "not_listed"
