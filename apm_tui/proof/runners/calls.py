"""One call of a runner, and the reading of the file that its recorder wrote (see recorders/call_log.py)."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, get_args

from apm_tui.proof.runners.results import TestOutcome, UnreadableResultsError
from apm_tui.support.limits import MEGABYTE

RESULT_FILE_BYTES = 128 * MEGABYTE
CALLS_FOLDER = "calls"


class RawTest(NamedTuple):
    """A test as its runner gave it: paths are absolute, and nothing is masked yet."""

    outcome: TestOutcome
    file: str = ""
    why: str = ""


@dataclass
class RunnerCall:
    runner: str
    tests: dict[str, RawTest] = field(default_factory=dict)
    load_errors: dict[str, str] = field(default_factory=dict)
    has_ended: bool = True
    started_ns: int = 0
    ended_ns: int = 0


def recorded_calls(results: Path) -> list[RunnerCall]:
    """The calls that the recorders logged, oldest first."""
    return [_read_call(path) for path in sorted((results / CALLS_FOLDER).iterdir())]


def _read_call(path: Path) -> RunnerCall:
    started, _, runner = path.stem.partition("-")
    runner = runner.partition("-")[2].replace("_", " ")
    status = path.stat()
    if status.st_size > RESULT_FILE_BYTES or not path.is_file():
        raise UnreadableResultsError(f"the results of {runner} are over {RESULT_FILE_BYTES // MEGABYTE} MB")
    try:
        call = RunnerCall(runner, has_ended=False, started_ns=int(started), ended_ns=status.st_mtime_ns)
        with path.open(encoding="utf-8", errors="replace") as lines:
            for line in lines:
                _apply(json.loads(line), call)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise UnreadableResultsError(f"the results of {runner or path.name} are damaged") from error
    return call


def _apply(event: dict[str, Any], call: RunnerCall) -> None:
    if "test" in event:
        if event["outcome"] not in get_args(TestOutcome):
            raise ValueError(event["outcome"])
        call.tests[str(event["test"])] = RawTest(event["outcome"], str(event["file"]), str(event["why"]))
    elif "not_loaded" in event:
        call.load_errors.setdefault(str(event["not_loaded"]), str(event["why"]))
    else:
        call.has_ended = bool(event["ended"])
