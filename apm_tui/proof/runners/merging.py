"""The calls of one run as one result, with names that are the same in every copy, and safe to keep and show."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from apm_tui.proof.runners.calls import RunnerCall
from apm_tui.proof.runners.results import RecordedTest, Results
from apm_tui.support.plain import digest, one_line, uncoloured
from apm_tui.support.secrets import mask

NAME_CHARACTERS = 300
_READ_CHARACTERS = 4000  # of a reason, before it is masked and cut
_SEVERITY = {"skipped": 0, "passed": 1, "failed": 2}
# Addresses of objects, as Python and Go print them, differ from run to run.
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]{6,}|0x(?:c0|140|40)00[0-9a-f]{6}\b")


def merged(calls: Sequence[RunnerCall], folder: Path) -> Results:
    """A test that several calls ran has failed if it failed in any of them."""
    places = sorted({str(folder.absolute()), os.path.realpath(folder)}, key=len, reverse=True)

    def relative(text: str) -> str:
        for place in places:
            text = text.replace(f"{place}/", "").replace(place, ".")
        return text

    def line(text: str) -> str:
        return one_line(mask(uncoloured(relative(text[:_READ_CHARACTERS]).replace("\n", " "))))

    tests: dict[str, RecordedTest] = {}
    for call in calls:
        times_seen: dict[str, int] = {}
        for raw_name, test in call.tests.items():
            name = _safe_name(_ADDRESS.sub("0x…", relative(raw_name)))
            times_seen[name] = times_seen.get(name, 0) + 1
            if times_seen[name] > 1:
                name = f"{name} #{times_seen[name]}"
            if name not in tests or _SEVERITY[test.outcome] > _SEVERITY[tests[name].outcome]:
                why = line(test.why) if test.outcome == "failed" else ""
                tests[name] = RecordedTest(outcome=test.outcome, file=one_line(relative(test.file)), why=why)
    return Results(
        tests=tests,
        load_errors={
            line(path) or ".": line(why) or "could not be loaded"
            for call in calls
            for path, why in call.load_errors.items()
        },
        runners=tuple(dict.fromkeys(call.runner for call in calls)),
        passed_by_call=tuple(sum(test.outcome == "passed" for test in call.tests.values()) for call in calls),
    )


def _safe_name(name: str) -> str:
    """A name that had to be cut or masked ends with a hash, which keeps it apart from its like."""
    safe = one_line(mask(name[:_READ_CHARACTERS]), NAME_CHARACTERS)
    return name if safe == name else f"{safe} #{digest(name)[:6]}"
