"""Gives the reader its diffs."""

from apm_tui.ui.actions.context import ActionContext
from apm_tui.ui.actions.judge import DiffLoader


def connect(context: ActionContext) -> None:
    """Hand the reader what the first frame does without: git, the diff parser and the syntax colours."""
    context.board.reader.on_diff_needed = DiffLoader(context).load
