"""The run of a repository's chats, before any has been read."""

from dataclasses import replace
from pathlib import Path

from apm_tui.model import Problem, Run, Words
from apm_tui.model.chats import CHATS
from apm_tui.support.plain import one_line

_TURNED_OFF = "Chats are not read, since your settings have `read = false` under [transcripts]."


def empty_run(root: Path, waiting_for: str = "") -> Run:
    words = Words(framework="Chats", stage="Changes", tracker="Changes", buses="Chats", logs="Answers")
    title = one_line(root.name) or "/"
    return Run(id=CHATS, workflow=CHATS, key=CHATS, title=title, words=words, waiting_for=waiting_for, reviewed=True)


def unread_run(root: Path) -> Run:
    """For a user who has turned transcripts off."""
    problem = Problem(path=CHATS, message="not read: transcripts are turned off in your settings", unread=True)
    return replace(empty_run(root, _TURNED_OFF), problems=(problem,))
