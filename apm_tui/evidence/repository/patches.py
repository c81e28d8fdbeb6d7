"""One changed file's patch, fit to be shown or sent to a model."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from unidiff.patch import Hunk, Line, PatchSet

from apm_tui.evidence.repository.change import FileChange, TreeDiff
from apm_tui.model.changes import Changes
from apm_tui.support.git import Git
from apm_tui.support.limits import MEGABYTE
from apm_tui.support.plain import count, one_line, printable
from apm_tui.support.secrets import mask

MOST_LINES = 5_000
_LONGEST_LINE = 2_000
_FILE_HEADER = re.compile(r"^diff --git .*\n(?:(?!@@ ).*\n)*", re.M)


class FilePatch(NamedTuple):
    text: str  # a unified diff, masked and printable; empty if no line can be shown
    omitted: str = ""  # a clause on what is not shown, such as "binary"


def file_patch(changes: Changes, path: str, since_last_attempt: bool = False) -> FilePatch:
    """The patch of one of `changes.files`, or of `changes.undone`. Raises GitError."""
    old_tree = changes.earlier_tree if since_last_attempt and changes.earlier_tree else changes.base_tree
    diff = TreeDiff(Git(Path(changes.folder)), old_tree, changes.tree)
    old_paths = [file.old_path for file in changes.files if file.path == path and file.old_path]
    file = next((file for file in diff.files(path, *old_paths) if file.path == path), None)
    if file is None:
        return FilePatch("")
    if file.is_too_large:
        return FilePatch("", f"too large to show: {file.size / MEGABYTE:.1f} MB")
    if file.is_binary:
        return FilePatch("", "binary")
    return _masked_patch(diff.with_texts([file])[0], hunks_of(diff.patch(file)))


def hunks_of(patch: str) -> list[Hunk]:
    """The hunks of git's patch, of any number of files."""
    # One plain header stands for git's own, which unidiff misreads for some paths with a space.
    lines = ["--- a", "+++ b", *_FILE_HEADER.sub("", f"{patch}\n").split("\n")]
    return [hunk for file in PatchSet([f"{line}\n" for line in lines if line]) for hunk in file]


def _masked_patch(change: FileChange, hunks: Sequence[Hunk]) -> FilePatch:
    """Each side is masked whole, since a hunk may show only the middle of a private key."""
    before, after = mask(change.before).split("\n"), mask(change.after).split("\n")
    if any(
        hunk.source_start + hunk.source_length > len(before) + 1
        or hunk.target_start + hunk.target_length > len(after) + 1
        for hunk in hunks
    ):
        return FilePatch("", "not UTF-8")  # git has found lines where the text has none
    old_name = "/dev/null" if change.letter == "A" else f"a/{one_line(change.old_path or change.path)}"
    new_name = "/dev/null" if change.letter == "D" else f"b/{one_line(change.path)}"
    text, room = [f"--- {old_name}", f"+++ {new_name}"], MOST_LINES
    for hunk in hunks:
        lines = [line for line in hunk if line.is_added or line.is_removed or line.is_context]
        if room > 0:
            text += _hunk_text(hunk, lines[:room], before, after)
        room -= len(lines)
    omitted = f"cut: {count(-room, 'more line')}" if room < 0 else ""
    if not omitted and any(len(line) > _LONGEST_LINE for line in text):
        omitted = f"lines are cut at {_LONGEST_LINE:,} characters"
    return FilePatch("".join(f"{printable(line[:_LONGEST_LINE])}\n" for line in text) if hunks else "", omitted)


def _hunk_text(hunk: Hunk, lines: Sequence[Line], before: list[str], after: list[str]) -> Iterator[str]:
    old_length, new_length = sum(not line.is_added for line in lines), sum(not line.is_removed for line in lines)
    # Git's heading is the start of an earlier line of the file, and is given only if that holds no secret.
    heading = hunk.section_header
    is_safe = heading and any(line.startswith(heading) for line in reversed(before[: hunk.source_start]))
    yield f"@@ -{hunk.source_start},{old_length} +{hunk.target_start},{new_length} @@{f' {heading}' if is_safe else ''}"
    for line in lines:
        side, number = (after, line.target_line_no) if line.is_added else (before, line.source_line_no)
        yield f"{line.line_type}{side[(number or 1) - 1]}"
