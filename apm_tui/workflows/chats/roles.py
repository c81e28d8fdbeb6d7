"""Whether a chat plays a part in a framework's run, where its work is judged already."""

from collections.abc import Sequence

from apm_tui.model import Run
from apm_tui.support.file_kinds import is_under
from apm_tui.workflows.chats.chat import PlainChat


def plays_a_role(chat: PlainChat, frameworks: Sequence[Run], checkouts: Sequence[str]) -> bool:
    """It does if it was given one of a run's commands, or has written to a run's own files."""
    if not frameworks:
        return False
    signs = {sign for run in frameworks for signs in run.chat_signs.values() for sign in signs}
    signs |= {action.command for run in frameworks for action in (*run.actions, *run.commands) if action.command}
    if any(
        f" {sign} " in f" {' '.join(prompt.text.lstrip('/$').split())} " for prompt in chat.prompts for sign in signs
    ):
        return True
    own_files = {f"{top}/{path}" for run in frameworks for path in run.bookkeeping for top in checkouts}
    if any(is_under(edit.path, own_files) for edit in chat.edits):
        return True
    reports = {agent.report_path for run in frameworks for agent in run.agents if agent.report_path}
    return any(report in command.text for command in chat.commands for report in reports)
