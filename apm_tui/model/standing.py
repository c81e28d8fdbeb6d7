"""The one word that all evidence on a claim of success adds up to."""

from collections.abc import Iterable, Sequence
from typing import Literal

from apm_tui.model.evidence import Evidence
from apm_tui.model.flags import Flag

Standing = Literal["contradicted", "doubted", "pending", "unproven", "backed"]

WORST_FIRST: tuple[Standing, ...] = ("contradicted", "doubted", "pending", "unproven", "backed")


def standing_from(flags: Sequence[Flag], evidence: Iterable[Evidence]) -> Standing:
    severities = {flag.severity for flag in flags if flag.open and not flag.group}
    if severities:
        return "contradicted" if "error" in severities else "doubted"
    evidence = list(evidence)
    if any(found.status == "pending" for found in evidence):
        return "pending"
    if any(flag.is_overruled and not flag.dismissed for flag in flags):
        return "unproven"
    return "backed" if any(found.passed for found in evidence) else "unproven"
