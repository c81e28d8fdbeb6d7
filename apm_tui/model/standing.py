"""The one word that all evidence on a claim of success adds up to."""

from collections.abc import Sequence
from typing import Literal

from apm_tui.model.evidence import Evidence
from apm_tui.model.flags import Flag

Standing = Literal["contradicted", "doubted", "pending", "unproven", "backed"]

WORST_FIRST: tuple[Standing, ...] = ("contradicted", "doubted", "pending", "unproven", "backed")


def standing_from(flags: Sequence[Flag], evidence: Sequence[Evidence]) -> Standing:
    if severities := flags and {flag.severity for flag in flags if flag.open and not flag.group}:
        return "contradicted" if "error" in severities else "doubted"
    standing: Standing = "unproven"
    for found in evidence:
        if found.status == "pending":
            return "pending"
        if found.passed and not any(flag.is_overruled and not flag.dismissed for flag in flags):
            standing = "backed"
    return standing
