"""Finds the pane of a chat that no framework directs: such chats come and go, and nobody binds each by hand."""

import re
from pathlib import Path

from apm_tui.assistants.screen_text import ScreenText
from apm_tui.delivery.bindings import Bindings
from apm_tui.journal import Fact
from apm_tui.model import Run
from apm_tui.model.chats import CHATS, ChatRow
from apm_tui.support.plain import unmarked

_COMPARED_LETTERS = 40
_FEWEST_LETTERS = 20  # a shorter answer, such as "Done.", could be any chat's

# For each chat, the time of the binding that was made here. Any other binding is the user's, and is left alone.
FOUND_PANE = Fact("found pane", float)


def bind_if_sure(bindings: Bindings, run: Run, chat: str) -> None:
    """Bind the chat to the one pane of its assistant that shows the end of its last answer.

    Call it before each delivery, since a pane may hold another chat by then. Raises MultiplexerError.
    """
    row = next((row for row in run.chat_rows if row.name == chat), None)
    binding = bindings.of(chat)
    if row is None or (binding and binding.at != bindings.journal.get(FOUND_PANE, CHATS, chat)):
        return
    pane_id = _pane_showing(bindings, run, row)
    if binding and binding.pane != pane_id:
        bindings.unbind(chat)
        bindings.journal.put(FOUND_PANE, None, CHATS, chat)
    if pane_id and not bindings.of(chat):
        bindings.journal.put(FOUND_PANE, bindings.bind(chat, pane_id).at, CHATS, chat)


def _pane_showing(bindings: Bindings, run: Run, row: ChatRow) -> str:
    """Empty unless exactly one pane does, and no other chat would look the same there."""
    signs = _signs_of(row)
    others = (other for other in run.chat_rows if other is not row and other.assistant == row.assistant)
    if not all(signs) or any(_signs_of(other) == signs for other in others):
        return ""
    folders = [bindings.root, *(Path(task.checkout) for task in run.tasks if task.key == row.task_key)]
    agents_panes = {binding.pane for name, binding in bindings.all().items() if name not in run.chats}
    showing = [
        pane.id
        for pane, assistant in bindings.candidates()
        if assistant == row.assistant
        and pane.id not in agents_panes
        and any(Path(pane.folder).is_relative_to(folder) for folder in folders)
        and all(sign in _letters("".join(ScreenText(pane).lines)) for sign in signs)
    ]
    return showing[0] if len(showing) == 1 else ""


def _signs_of(row: ChatRow) -> list[str]:
    """What its pane must show: the end of its answer and, if that is short, the end of the user's request too."""
    ends = {page.label: _letters(unmarked(page.text))[-_COMPARED_LETTERS:] for page in row.pages}
    answer = ends.get("Answer", "")
    return [answer] if len(answer) >= _FEWEST_LETTERS else [answer, ends.get("Prompt", "")]


def _letters(text: str) -> str:
    """Assistants wrap lines, and draw Markdown in their own ways."""
    return re.sub(r"[\W_]+", "", text)
