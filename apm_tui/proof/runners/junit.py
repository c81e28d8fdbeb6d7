"""JUnit files that a check wrote in its folder: the results of the runners that have no recorder."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from apm_tui.proof.runners.calls import RESULT_FILE_BYTES, RawTest, RunnerCall
from apm_tui.proof.runners.results import UnreadableResultsError
from apm_tui.support.limits import MEGABYTE

_BEFORE = "xml-before.json"
_NOT_SEARCHED = {".git", "node_modules", "site-packages", "__pycache__"}
_HEAD_BYTES = 4096
_ROOT_TAGS = [tag.encode(encoding) for tag in ("<testsuite", "<testcase") for encoding in ("utf-8", "utf-16-le")]


def note_old_files(folder: Path, results: Path) -> None:
    """Remember the XML files that are there before the run, since they say nothing about it."""
    (results / _BEFORE).write_text(json.dumps(dict(_xml_files(folder))))


def junit_calls(folder: Path, results: Path, recorded: Sequence[RunnerCall]) -> list[RunnerCall]:
    """All new JUnit files as one call. A file written during a recorded call repeats that call, and is left out."""
    before = json.loads((results / _BEFORE).read_text())
    old_places = {(os.path.basename(path), size): path for path, (size, _) in before.items()}
    call, is_found = RunnerCall("JUnit"), False
    for path, (size, changed_ns) in sorted(_xml_files(folder)):
        is_old = before.get(path) == [size, changed_ns]
        # Builds copy a test's fixtures, and some fixtures are JUnit files.
        is_copy = path not in before and (os.path.basename(path), size) in old_places
        if is_old or is_copy or any(each.started_ns <= changed_ns <= each.ended_ns for each in recorded):
            continue
        if _is_junit(path):
            is_found = True
            _add_cases(parsed_report(Path(path), os.path.relpath(path, folder)), call)
    return [call] if is_found else []


def parsed_report(path: Path, label: str) -> ElementTree.Element:
    if path.stat().st_size > RESULT_FILE_BYTES:
        raise UnreadableResultsError(f"{label} is over {RESULT_FILE_BYTES // MEGABYTE} MB")
    try:
        return ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UnreadableResultsError(f"{label} is not valid XML: {error}") from error


def result_of_case(case: ElementTree.Element, file: str) -> RawTest:
    for child in case:
        if child.tag in ("failure", "error"):
            return RawTest("failed", file, child.get("message") or (child.text or "").strip() or child.get("type", ""))
    is_skipped = case.find("skipped") is not None or case.get("status") in ("notrun", "disabled", "skipped")
    return RawTest("skipped" if is_skipped else "passed", file)


def _xml_files(folder: Path) -> Iterator[tuple[str, list[int]]]:
    """Each file's path, with its size and the time of its last change."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _NOT_SEARCHED]
        for path in (os.path.join(parent, name) for name in names if name.endswith(".xml")):
            if os.path.isfile(path) and not os.path.islink(path):
                status = os.stat(path)
                yield path, [status.st_size, status.st_ctime_ns]


def _is_junit(path: str) -> bool:
    with open(path, "rb") as file:
        head = file.read(_HEAD_BYTES)
    return any(tag in head for tag in _ROOT_TAGS)


def _add_cases(report: ElementTree.Element, call: RunnerCall) -> None:
    suites = {case: suite for suite in report.iter("testsuite") for case in suite.findall("testcase")}
    for case in report.iter("testcase"):
        suite = suites.get(case, report)
        group = case.get("classname") or suite.get("name")
        name = unique = "::".join(part for part in (group, case.get("name")) if part)
        number = 1
        while unique in call.tests:
            number += 1
            unique = f"{name} #{number}"
        call.tests[unique] = result_of_case(case, (case.get("file") or suite.get("file") or "").removeprefix("./"))
