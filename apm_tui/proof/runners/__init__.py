"""Each test's result from a run of the user's check, whatever starts the runner. docs/runners.md has the method."""

import json
import os
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from apm_tui.proof.runners.calls import recorded_calls
from apm_tui.proof.runners.injecting import recorder_variables
from apm_tui.proof.runners.junit import junit_calls, note_old_files
from apm_tui.proof.runners.merging import merged
from apm_tui.proof.runners.missing import missing_program
from apm_tui.proof.runners.pytest_report import report_variables, reported_calls
from apm_tui.proof.runners.recorders.call_log import WANTED_FILE
from apm_tui.proof.runners.results import RecordedTest, Results, UnreadableResultsError
from apm_tui.support.plain import one_line

__all__ = ["RecordedTest", "Results", "read_results", "recording"]


def recording(
    folder: Path, results: Path, environment: Mapping[str, str], only: Collection[str] = ()
) -> dict[str, str]:
    """The variables to add to `environment` for one run in `folder`. `results` is an empty folder outside it.

    `only` names the tests that matter. It is a hint: a runner may leave the others out.
    """
    (results / WANTED_FILE).write_text(json.dumps({"folder": os.path.realpath(folder), "names": sorted(only)}))
    note_old_files(folder, results)
    return recorder_variables(results, environment) | report_variables(results, environment)


def read_results(folder: Path, results: Path, output: str) -> Results:
    """What the run recorded. `output` is the end of what it printed."""
    try:
        calls = recorded_calls(results) + reported_calls(results)
        calls += junit_calls(folder, results, calls)
    except UnreadableResultsError as error:
        return Results(fault=one_line(str(error)))
    except (OSError, ValueError) as error:
        return Results(fault=one_line(f"the tests' results could not be read: {error}"))
    found = merged(calls, folder)
    if found.named("failed") or found.load_errors:
        return found
    cut_short = next((call.runner for call in calls if not call.has_ended), "")
    fault = f"{cut_short} ended before it had reported all its tests" if cut_short else ""
    return replace(found, missing=missing_program(output), fault=fault)
