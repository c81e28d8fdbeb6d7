"""The recorder for `go test`. It asks for JSON events, and prints them as the text that the script expects.

GOFLAGS=-json would be simpler, but it makes a failing `go vet` exit 0.
"""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict, deque
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from .call_log import CallLog, is_recording
from .programs import echo, exit_as, run_unrecorded

_OUTCOMES = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_RUNS_NO_TEST = {"c", "h", "help", "list", "n"}
_KEPT_LINES = 200  # of each test's output
_NOT_BUILT = re.compile(r"FAIL\s+(\S+) \[(?:build|setup) failed\]")
_COMPILER_ERROR = re.compile(r"^\S*\.go:\d+.*", re.MULTILINE)
_FRAMING = re.compile(r"\s*(?:=== |--- |FAIL\b|PASS$|exit status |$)")
_TEST_FUNCTION = re.compile(r"^[ \t]*func ((?:Test|Example|Fuzz)\w*)\(", re.MULTILINE)


def main(arguments: list[str]) -> None:
    at = next((index for index, word in enumerate(arguments[:3]) if word == "test"), None)
    words = [*arguments, *os.environ.get("GOFLAGS", "").split()]
    flags = {word.lstrip("-").partition("=")[0] for word in words if word.startswith("-")}
    if at is None or (at and not arguments[0].startswith("-C")) or flags & _RUNS_NO_TEST or not is_recording():
        run_unrecorded("go", arguments)
    # -C must stay the first flag.
    start = at + 1
    if arguments[start:] and arguments[start].startswith("-C"):
        start += 2 if arguments[start] == "-C" else 1
    to_folder = [*arguments[:at], *arguments[at + 1 : start]]
    # A cached result proves nothing, and tests that never ran would look as if they were gone.
    rest = [word for word in arguments[start:] if word not in ("-failfast", "--failfast")]
    log, run = CallLog("go"), _GoRun(wants_json="json" in flags, is_verbose=bool(flags & {"v", "bench"}))
    wanted = sorted({found[1] for name in log.wanted() if (found := re.search(r"::(\w+)", name))})
    if wanted and "run" not in flags:
        rest.insert(0, f"-run=^({'|'.join(wanted)})$")
    with TemporaryFile() as errors:
        command = ["go", *to_folder, "test", "-json", "-count=1", *rest]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process:
            for line in process.stdout or ():
                run.read(line)
        errors.seek(0)
        printed = errors.read()
    sys.stderr.buffer.write(printed)
    run.build_output.append(printed.decode(errors="replace"))
    run.record(log, _folders(to_folder, run.packages()), has_failed=process.returncode != 0)
    log.end()
    exit_as(process.returncode)


class _GoRun:
    """The events of one call. A key is a package and a test; the package's own events have no test."""

    def __init__(self, wants_json: bool, is_verbose: bool) -> None:
        self._wants_json = wants_json
        self._is_verbose = is_verbose
        self._outcomes: dict[tuple[str, str], str] = {}  # empty while it runs
        self._output: dict[tuple[str, str], deque[str]] = defaultdict(lambda: deque(maxlen=_KEPT_LINES))
        self._not_built: set[str] = set()
        self.build_output: list[str] = []

    def read(self, line: bytes) -> None:
        try:
            text = self._note(json.loads(line))
        except (ValueError, AttributeError):
            text = line.decode(errors="replace")
        if found := _NOT_BUILT.match(text):
            self._not_built.add(found[1])
        echo(line if self._wants_json else text.encode(errors="replace"))

    def _note(self, event: dict[str, Any]) -> str:
        """Take in an event, and return what go would have printed for it."""
        key = (event.get("Package", ""), event.get("Test", ""))
        action, text = event.get("Action"), str(event.get("Output", ""))
        if action == "build-output":
            self.build_output.append(text)
        elif action == "output":
            self._output[key].append(text)
        elif action == "run":
            self._outcomes.setdefault(key, "")
        elif action in _OUTCOMES and self._outcomes.get(key) != "failed":
            self._outcomes[key] = _OUTCOMES[action]
        if self._is_verbose:
            return text
        if key[1] and action == "fail":
            return "".join(line for line in self._output[key] if not line.startswith("=== "))
        if key[1] and action in _OUTCOMES and self._outcomes[key] != "failed":
            self._output.pop(key, None)
        return "" if key[1] or text == "PASS\n" else text

    def packages(self) -> set[str]:
        return {package for package, _ in self._outcomes} | self._not_built

    def record(self, log: CallLog, folders: dict[str, str], has_failed: bool) -> None:
        tests: dict[str, dict[str, str]] = defaultdict(dict)
        for (package, test), outcome in self._outcomes.items():
            if test and not test.startswith("Benchmark"):
                tests[package][test] = outcome
        for package in sorted(self.packages()):
            if package in self._not_built:
                log.not_loaded(folders.get(package, package), self._compiler_error(package) or "it does not compile")
            else:
                self._record_package(log, package, folders.get(package, package), tests[package])
        if has_failed and not self.packages() and (error := self._compiler_error("")):
            log.not_loaded(os.getcwd(), error)

    def _record_package(self, log: CallLog, package: str, folder: str, tests: dict[str, str]) -> None:
        files = _files_of_tests(folder) if tests else {}
        is_unexplained = self._outcomes.get((package, "")) == "failed" and "failed" not in tests.values()
        for test, outcome in tests.items():
            # A test with no result was cut off: by another's failure, or else by its own exit or time-out.
            if outcome or is_unexplained:
                why = self._reason(package, test) if outcome in ("", "failed") else ""
                log.test(f"{package}::{test}", outcome or "failed", files.get(test.partition("/")[0], folder), why)
        if is_unexplained and not tests:
            log.not_loaded(folder, self._reason(package, ""))
        elif is_unexplained and all(tests.values()):
            log.test(f"{package}::TestMain", "failed", files.get("TestMain", folder), self._reason(package, ""))

    def _reason(self, package: str, test: str) -> str:
        lines = [line.strip() for line in self._output[package, test] if not _FRAMING.match(line)]
        return " ".join(lines[:3]) or "it failed with no message of its own"

    def _compiler_error(self, package: str) -> str:
        text = "".join(self.build_output)
        found = _COMPILER_ERROR.search(text, max(0, text.find(f"# {package}"))) or _COMPILER_ERROR.search(text)
        return found[0] if found else ""


def _folders(to_folder: list[str], packages: set[str]) -> dict[str, str]:
    names = sorted(name for name in packages if name and name != "command-line-arguments")
    command = ["go", *to_folder, "list", "-e", "-find", "-f", "{{.ImportPath}}\t{{.Dir}}", *names]
    lines = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout.splitlines()
    return {package: folder for package, _, folder in (line.partition("\t") for line in lines) if folder}


def _files_of_tests(folder: str) -> dict[str, str]:
    files = (path for path in Path(folder).glob("*_test.go") if path.is_file())
    return {name: str(path) for path in files for name in _TEST_FUNCTION.findall(path.read_text(errors="replace"))}
