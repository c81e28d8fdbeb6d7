"""The recorder for `cargo test`. Stable Rust reports its tests only as text."""

import json
import os
import re
import subprocess
from collections import Counter

from .call_log import CallLog, is_recording
from .programs import echo, exit_as, run_unrecorded

_TAKES_VALUE = ("--color", "--config", "-C", "-Z")
# With these it runs no test, or prints in a form that a script depends on.
_LEFT_ALONE = {"--no-run", "--list", "--help", "-h", "--message-format", "--format"}
# Quiet output names no test, and cargo refuses an option that is given twice.
_DROPPED = ("-q", "--quiet", "--no-fail-fast")

_COLOUR = re.compile(r"\x1b(?:\[[\d;]*m|\(B)")
_RUNNING = re.compile(r"\s+(?:Running .*?(?P<program>[\w-]+-[0-9a-f]{16})|Doc-tests (?P<crate>\S+))")
_TEST = re.compile(r"test (\S+|\S+ - .*?\(line \d+\))(?: - [a-z ]+)? \.\.\. ?(ok$|ignored|FAILED)?")
_CAPTURED = re.compile(r"---- (.+) stdout ----$")
_LINE_NUMBER = re.compile(r" ?\(line \d+\)")
_CRASH = re.compile(r"\s+process didn't exit successfully: .*(\([^()]*\))$")
_PANIC_HEADING = re.compile(r"thread .* panicked at \S+:$")
_REASON_LINES = 3
_OUTCOMES = {"ok": "passed", "ignored": "skipped", "FAILED": "failed"}


def main(arguments: list[str]) -> None:
    at = _subcommand_index(arguments)
    options = {word.partition("=")[0] for word in arguments}
    if arguments[at : at + 1] not in (["test"], ["t"]) or options & _LEFT_ALONE or not is_recording():
        run_unrecorded("cargo", arguments)
    # The messages tell which source file each test program comes from.
    added = ["--no-fail-fast", "--message-format=json-render-diagnostics"]
    before, after = ([word for word in part if word not in _DROPPED] for part in (arguments[:at], arguments[at + 1 :]))
    log = CallLog("cargo")
    run = _CargoRun(log)
    # One pipe keeps the order of cargo's headings and the tests' lines.
    with subprocess.Popen(
        ["cargo", *before, "test", *added, *after],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"CARGO_TERM_QUIET": "false"},
    ) as process:
        for line in process.stdout or ():
            text = _COLOUR.sub("", line.decode(errors="replace")).rstrip()
            if not run.take_message(text):
                run.read(text)
                echo(line)
    run.end_program()
    log.end()
    exit_as(process.returncode)


def _subcommand_index(arguments: list[str]) -> int:
    at = 0
    while at < len(arguments) and arguments[at].startswith(("-", "+")):
        at += 2 if arguments[at] in _TAKES_VALUE else 1
    return at


class _CargoRun:
    def __init__(self, log: CallLog) -> None:
        self._log = log
        self._sources: dict[str, str] = {}  # by the name of a test program
        self._is_building = True
        self._compiler_error = ""
        self._times_seen: Counter[str] = Counter()
        self._outcomes: dict[str, str] = {}  # in this program; empty for a test that has only begun
        self._begin_program("")

    def take_message(self, text: str) -> bool:
        """Read a line if it is one of the JSON messages that we asked for."""
        if not (self._is_building and text.startswith('{"reason":')):
            return False
        message = json.loads(text)
        if message.get("executable"):
            self._sources[os.path.basename(message["executable"])] = message["target"]["src_path"]
        if message["reason"] == "build-finished":
            self._is_building = False
            if not message["success"]:
                self._log.not_loaded(os.getcwd(), self._compiler_error)
        return True

    def read(self, text: str) -> None:
        if self._is_building:
            if text.startswith("error") and not self._compiler_error:
                self._compiler_error = text
        elif found := _RUNNING.match(text):
            self.end_program()
            self._begin_program(self._sources.get(found["program"]) or found["program"] or f"{found['crate']} docs")
        elif found := _CRASH.match(text):
            self._crash = f"the test program ended {found[1]}"
        elif text.startswith("test result: "):
            # What a test prints can hide its "ok".
            self._outcomes = {test: outcome or "passed" for test, outcome in self._outcomes.items()}
            self._in_failures, self._reading = False, ""
        elif text == "failures:":
            self._in_failures, self._reading = True, ""
        elif found := _CAPTURED.match(text):
            self._reading = found[1]
        elif self._in_failures:
            self._read_failure(text)
        elif found := _TEST.search(text):
            self._outcomes[found[1]] = _OUTCOMES.get(found[2], "")

    def _read_failure(self, text: str) -> None:
        """First comes each failed test's output, then the list of their names."""
        if not self._reading and text.strip() in self._outcomes:
            self._outcomes[text.strip()] = "failed"
        elif _PANIC_HEADING.match(text):
            self._reasons[self._reading] = []
        elif text and not text.startswith("note: run with"):
            lines = self._reasons.setdefault(self._reading, [])
            lines += [text][: _REASON_LINES - len(lines)]

    def _begin_program(self, source: str) -> None:
        self._source = source
        self._outcomes = {}
        self._reasons: dict[str, list[str]] = {}
        self._crash = self._reading = ""
        self._in_failures = False

    def end_program(self) -> None:
        file = self._source if os.path.isabs(self._source) else ""
        # The line number of an example moves with every edit above it, so examples are numbered in order instead.
        for test in sorted(self._outcomes, key=lambda test: (_LINE_NUMBER.sub("", test), len(test), test)):
            name = f"{self._source}::{_LINE_NUMBER.sub('', test)}"
            self._times_seen[name] += 1
            number = f" #{self._times_seen[name]}" if self._times_seen[name] > 1 else ""
            why = " ".join(self._reasons.get(test, [self._crash or "it failed with no message of its own"]))
            self._log.test(name + number, self._outcomes[test] or "failed", file, why)
        if self._crash and not {"failed", ""} & set(self._outcomes.values()):
            self._log.test(self._source, "failed", file, self._crash)
