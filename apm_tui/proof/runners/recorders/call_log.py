"""The file of one call of a runner: a JSON object on each line. A later line about a test replaces an earlier one."""

import json
import os
import time

CALLS_VARIABLE = "APM_TUI_TEST_CALLS"
ADDED_OPTIONS = "APM_TUI_PYTEST_OPTIONS"  # the part of PYTEST_ADDOPTS that is ours
WANTED_FILE = "wanted.json"  # beside the folder of calls
_WHY_CHARACTERS = 2000
# Tests may replace these while they run.
_write, _encode = os.write, json.JSONEncoder().encode


def is_recording() -> bool:
    """False inside a recorded call: a runner that a test starts is that test's own business."""
    return bool(os.environ.get(CALLS_VARIABLE))


def drop_pytest_options() -> None:
    """Take back our request for pytest's own report, from this process and all that it starts."""
    options = os.environ.pop("PYTEST_ADDOPTS", "").replace(os.environ.pop(ADDED_OPTIONS, ""), "")
    if options:
        os.environ["PYTEST_ADDOPTS"] = options


class CallLog:
    def __init__(self, runner: str) -> None:
        drop_pytest_options()
        self._folder = os.environ.pop(CALLS_VARIABLE)
        self._process = os.getpid()
        path = os.path.join(self._folder, f"{int(time.time() * 1e9)}-{self._process}-{runner}.jsonl")
        self._file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)

    def wanted(self) -> "list[str]":
        """The tests that matter in this run, each name after the path of the project. If there are none, all do."""
        with open(os.path.join(os.path.dirname(self._folder), WANTED_FILE)) as file:
            wanted = json.load(file)
        return [f"{wanted['folder']}/{name}" for name in wanted["names"]]

    def started(self, name: str, file: str) -> None:
        """The test counts as failed until it has a result, in case it takes the runner down."""
        self.test(name, "failed", file, "the runner ended during this test")

    def test(self, name: str, outcome: str, file: str, why: str = "") -> None:
        self._add({"test": name, "outcome": outcome, "file": file, "why": why[:_WHY_CHARACTERS]})

    def not_loaded(self, path: str, why: str) -> None:
        self._add({"not_loaded": path, "why": why[:_WHY_CHARACTERS]})

    def end(self) -> None:
        self._add({"ended": True})
        os.environ[CALLS_VARIABLE] = self._folder

    def _add(self, event: object) -> None:
        # A test may fork, and its child may come back through the runner.
        if os.getpid() == self._process:
            _write(self._file, (_encode(event) + "\n").encode())
