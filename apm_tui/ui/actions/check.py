"""Accepting the user's check, and running it by a key."""

from apm_tui.journal.facts import CHECK, UNCONFIRMED_CHECK
from apm_tui.model.proof import Check
from apm_tui.ui.actions.context import ActionContext
from apm_tui.ui.screens.note import Note


async def ask_for_check(context: ActionContext) -> Check | None:
    journal = context.project.journal
    if command := await context.ask(Note("Check command", "", journal.get(UNCONFIRMED_CHECK) or "", "accept")):
        journal.put(CHECK, Check(command=command))
    return journal.get(CHECK)
