"""A task's change, file by file, with all that its diff shows."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from apm_tui.evidence.repository.change import MOST_FILES, FileChange, Finding, Stretch
from apm_tui.evidence.repository.facts import Snapshot
from apm_tui.evidence.repository.scope import outside_the_plan
from apm_tui.model import Run, Task
from apm_tui.model.changes import ChangedFile, Changes, TestChange

_REMARKS = {
    "tests-removed": "test removed",
    "tests-skipped": "test turned off",
    "tests-weakened": "test weakened",
    "check-turned-off": "check turned off",
    "outside-plan": "not in the plan",
    "": "test changed",
}


class Reviewed(NamedTuple):
    files: list[FileChange]  # without their texts
    hashes: dict[str, str]
    findings: list[Finding]


def findings_in(changes: Sequence[FileChange]) -> list[Finding]:
    from apm_tui.evidence.repository.switches import checks_turned_off
    from apm_tui.evidence.repository.tests.comparing import Comparison

    if len(changes) > MOST_FILES:  # a test that seems removed may be in a file that was not read
        return []
    return list(dict.fromkeys([*Comparison(changes).findings(), *checks_turned_off(changes)]))


def state_of(stretch: Stretch) -> object:
    """Differs once the change may."""
    if stretch.tip:
        return stretch.base, stretch.tip
    paths = [stretch.git.folder / path for path in stretch.git.uncommitted(stretch.left_out)[:MOST_FILES]]
    times = tuple((path, os.lstat(path).st_mtime_ns if os.path.lexists(path) else 0) for path in paths)
    return stretch.base, stretch.git.ask("rev-parse", "HEAD"), times


def reviewed(stretch: Stretch) -> Reviewed:
    files = stretch.files()
    hashes = {file.path: file.hash for file in files}
    return Reviewed([file._replace(before="", after="") for file in files], hashes, findings_in(files))


def all_findings(review: Reviewed, run: Run, task: Task) -> list[Finding]:
    return [*review.findings, *outside_the_plan(run, task, review.files)]


def changes_of(stretch: Stretch, review: Reviewed, findings: list[Finding], earlier: Sequence[Snapshot]) -> Changes:
    def listed(file: FileChange) -> ChangedFile:
        remarks = tuple(dict.fromkeys(_REMARKS[each.rule] for each in findings if each.path == file.path))
        is_new = not earlier or earlier[-1].files.get(file.path) != review.hashes[file.path]
        return ChangedFile(file.path, file.letter, file.added, file.removed, remarks, is_new, file.old_path)

    files = sorted(map(listed, review.files[:MOST_FILES]), key=lambda file: (not file.remarks, not file.is_new))
    return Changes(
        folder=str(stretch.git.folder),
        base=stretch.base,
        tip=stretch.tip,
        files=tuple(files),
        is_cut=len(review.files) > MOST_FILES,
        test_changes=tuple(TestChange(each.path, each.what, each.quote) for each in findings if not each.rule)[:20],
        earlier_attempts=earlier[-1].number if earlier else 0,
        earlier_tip=earlier[-1].tip if earlier else "",
        undone=tuple(path for path in (earlier[-1].files if earlier else ()) if path not in review.hashes),
    )
