"""The user's comments on lines of a diff, and the words in which lines go to a chat."""

from collections.abc import Sequence

from apm_tui.model import record
from apm_tui.support.plain import inert
from apm_tui.ui.widgets.diff.patch import HUNK, Patch

_QUOTED_LINES = 12


@record
class LineComment:
    """A comment that has not been sent yet. The journal keeps it: add fields only."""

    task_key: str
    path: str
    line: int = 0  # 0 for the file as a whole
    is_removed: bool = False  # so `line` counts in the old file
    code: str = ""  # the line's text, by which it is found again after an edit
    text: str = ""

    @property
    def place(self) -> str:
        if not self.line:
            return self.path
        return f"{self.path}:{self.line}{' (removed)' if self.is_removed else ''}"

    def index_in(self, patch: Patch) -> int | None:
        """The row that it is about. None if that is the whole file, or a line that is no longer in the diff."""
        return patch.index_of_text(self.code, "-" if self.is_removed else "+ ", self.line) if self.line else None


def comments_message(comments: Sequence[LineComment]) -> str:
    """Each comment under its file, its line and that line's code."""
    blocks = []
    for comment in sorted(comments, key=lambda comment: (comment.path, comment.line)):
        code = [f"| {inert(comment.code)}"] if comment.code.strip() else []
        blocks.append("\n".join([f"In {inert(comment.place)}", *code, comment.text]))
    return "\n\n".join(blocks)


def quote_of_row(patch: Patch, index: int) -> str:
    """A line with its place, for a request for changes. The heading of a hunk stands for the hunk."""
    row = patch.rows[index]
    if row.sign == HUNK:
        return quote_of_hunk(patch, index)
    return f'{inert(patch.path)}:{row.number}{" (removed)" if row.sign == "-" else ""}: "{inert(row.text)}"\n'


def quote_of_hunk(patch: Patch, index: int) -> str:
    changed = [patch.rows[each] for each in patch.hunk_around(index) if patch.rows[each].sign in "+-"]
    lines = [f"> {row.sign} {inert(row.text)}" for row in changed[:_QUOTED_LINES]]
    if changed[_QUOTED_LINES:]:
        lines.append("> …")
    return "\n".join([f"{inert(patch.path)}:{(changed or patch.rows)[0].number}:", *lines, ""])
