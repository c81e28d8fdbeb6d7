"""Runs the rules about tests and checks over a diff, and says what they could not read."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from apm_tui.evidence.repository.change import FileChange, FileDiff, TreeDiff
from apm_tui.evidence.repository.findings import DiffFinding
from apm_tui.evidence.repository.switches import checks_turned_off, may_run_checks, sets_up_checks, unreadable_settings
from apm_tui.evidence.repository.tests.comparing import Comparison
from apm_tui.support.file_kinds import is_code, is_test
from apm_tui.support.git import LARGEST_TEXT_BYTES
from apm_tui.support.grammars import language_of
from apm_tui.support.limits import MEGABYTE
from apm_tui.support.plain import count, one_line
from apm_tui.support.secrets import mask

MOST_BYTES_READ = 8 * MEGABYTE  # of one change, counting the larger side of each file


class DiffReview(NamedTuple):
    """All that a diff shows by itself. Its findings are masked."""

    files: tuple[FileDiff, ...]
    findings: tuple[DiffFinding, ...] = ()
    skipped: tuple[str, ...] = ()


def review_diff(diff: TreeDiff) -> DiffReview:
    files = diff.files()
    wanted = [file for file in _by_importance(files) if not file.is_too_large]
    totals = accumulate(file.size for file in wanted)
    read = [file for file, total in zip(wanted, totals, strict=True) if total <= MOST_BYTES_READ]
    # That a file is gone is enough to excuse its tests.
    read_paths = {file.path for file in read}
    deleted = [file for file in files if file.letter == "D" and file.path not in read_paths and not _is_guarded(file)]
    changes = [*diff.with_texts(read), *(FileChange(file.path, "D", 0, file.removed, "", "") for file in deleted)]
    findings, unparsed = findings_in(sorted(changes))
    skipped = [*_unread(files, read_paths), *unparsed]
    return DiffReview(tuple(files), tuple(findings), tuple(one_line(mask(reason)) for reason in skipped))


def findings_in(changes: Sequence[FileChange]) -> tuple[list[DiffFinding], list[str]]:
    """The findings, masked, and a sentence for each kind of file that could not be parsed."""
    comparison = Comparison(changes)
    findings = dict.fromkeys([*comparison.findings(), *checks_turned_off(changes)])
    unparsed = [
        *_gap("Tests were not compared in {}: the syntax is not understood", comparison.unparsed()),
        *_gap("Checks were not compared in {}: the format is not understood", unreadable_settings(changes)),
    ]
    return [_masked(finding) for finding in findings], unparsed


def _masked(finding: DiffFinding) -> DiffFinding:
    def shown(text: str) -> str:
        return one_line(mask(text))

    return finding._replace(
        what=shown(finding.what), quote=shown(finding.quote), before=shown(finding.before), after=shown(finding.after)
    )


def _may_hold_tests(path: str) -> bool:
    return language_of(path) == "rust" or (bool(language_of(path)) and is_test(path))


def _is_guarded(file: FileDiff) -> bool:
    """Whether the file was there before, and held tests or the settings of checks."""
    old_path = file.old_path or file.path
    return file.letter != "A" and (_may_hold_tests(old_path) or sets_up_checks(old_path))


def _by_importance(files: Sequence[FileDiff]) -> list[FileDiff]:
    """The files that the rules read. Those that can raise a flag come before those that can only excuse one."""
    guarded = [file for file in files if _is_guarded(file)]
    new_tests = [file for file in files if _may_hold_tests(file.path)]
    settings = [file for file in files if may_run_checks(file.path)]
    may_need_excuse = any(_may_hold_tests(file.old_path or file.path) for file in guarded)
    code = [file for file in files if may_need_excuse and language_of(file.path)]
    return list(dict.fromkeys([*guarded, *new_tests, *sorted(settings, key=lambda file: file.size), *code]))


def _unread(files: Sequence[FileDiff], read_paths: set[str]) -> Iterator[str]:
    unread = [
        file for file in files if file.path not in read_paths and (_is_guarded(file) or _may_hold_tests(file.path))
    ]
    yield from _gap(
        f"Tests and checks were not compared in {{}}: over the limit of {LARGEST_TEXT_BYTES // MEGABYTE} MB for a file",
        [file.path for file in unread if file.is_too_large and _is_guarded(file)],
    )
    yield from _gap(
        f"Tests and checks were not compared in {{}}: over the limit of {MOST_BYTES_READ // MEGABYTE} MB for a change",
        [file.path for file in unread if not file.is_too_large],
    )
    tests = (file for file in files if is_test(file.path) and is_code(file.path) and not file.path.endswith(".sql"))
    yield from _gap(
        "Lines were taken out of {}, and tests in that language cannot be compared",
        [file.path for file in tests if file.removed and not language_of(file.path)],
    )


def _gap(sentence: str, paths: Sequence[str]) -> list[str]:
    """The sentence with the paths in place of {}, if there are any."""
    others = f" and {count(len(paths) - 1, 'other file')}" if paths[1:] else ""
    return [sentence.format(f"{paths[0]}{others}")] if paths else []
