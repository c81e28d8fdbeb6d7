"""The run of a repository's chats, before any has been read."""

from pathlib import Path

from apm_tui.model import Run, Words
from apm_tui.model.chats import CHATS
from apm_tui.support.plain import one_line

TURNED_OFF = "Chats are not read, since your settings have `read = false` under [transcripts]."

_WORDS = Words(framework="Chats", stage="Changes", tracker="Changes", buses="Chats", logs="Answers")


def empty_run(root: Path, waiting_for: str = "") -> Run:
    title = one_line(root.name) or "/"
    return Run(id=CHATS, workflow=CHATS, key=CHATS, title=title, words=_WORDS, waiting_for=waiting_for, reviewed=True)
