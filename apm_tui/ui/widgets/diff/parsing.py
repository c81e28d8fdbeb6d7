"""Turns git's diff of one file into rows."""

import re
from collections.abc import Iterator, Sequence

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchSet

from apm_tui.ui.widgets.diff.patch import HUNK, Patch, PatchRow

_FEWEST_IN_BLOCK, _MOST_IN_BLOCK = 100, 400
# Such a line is seldom inside a string or a comment, so a lexer can start there.
_DEFINITION = re.compile(r"\s*(?:def|class|func|fn|function|export|impl|pub|public|private)\s")


def parse_patch(path: str, text: str, omitted: str = "") -> Patch:
    """`omitted` says what the text leaves out, and why."""
    try:
        hunks = [hunk for file in PatchSet(text) for hunk in file]
    except UnidiffParseError as error:
        return Patch(path, omitted=f"its diff could not be read: {error}")
    rows: list[PatchRow] = []
    hunk_starts = []
    for hunk in hunks:
        hunk_starts.append(len(rows))
        if rows or max(hunk.source_start, hunk.target_start) > 1:  # at the top of a file, its heading is enough
            rows.append(PatchRow(HUNK, hunk.source_start, hunk.target_start, _shown(hunk.section_header)))
        rows += _rows_of(hunk)
    return Patch(
        path,
        rows,
        hunk_starts,
        list(_block_starts(rows)),
        added=sum(row.sign == "+" for row in rows),
        removed=sum(row.sign == "-" for row in rows),
        digits=len(str(max((row.number for row in rows), default=0))),
        omitted=omitted,
    )


def _rows_of(hunk: Hunk) -> Iterator[PatchRow]:
    old, new = hunk.source_start, hunk.target_start
    for line in hunk:
        if line.is_added or line.is_removed or line.is_context:
            yield PatchRow(line.line_type, old, new, _shown(line.value))
            old, new = old + (not line.is_added), new + (not line.is_removed)


def _shown(line: str) -> str:
    return line.rstrip("\n").expandtabs(4)


def _block_starts(rows: Sequence[PatchRow]) -> Iterator[int]:
    start = 0
    yield start
    for index, row in enumerate(rows):
        size = index - start
        if size >= _MOST_IN_BLOCK or (size >= _FEWEST_IN_BLOCK and (row.sign == HUNK or _DEFINITION.match(row.text))):
            start = index
            yield start
