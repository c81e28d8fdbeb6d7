"""Suggests a handoff for a chat whose context is nearly full, or has been compacted."""

from collections.abc import Iterator

from apm_tui.model import Action, Run

_FULL = 0.8


def suggested_handoffs(run: Run) -> Iterator[Action]:
    activities = run.activities
    handed_off = {action.chat for action in run.actions if action.kind == "resume-handoff"}
    for command in run.commands if activities else ():
        if command.is_handoff and command.chat not in handed_off and (chat := activities.get(command.chat)):
            if chat.share and chat.share >= _FULL:
                reason = f"its context is {chat.share:.0%} full"
            elif chat.is_compacted:
                reason = "its chat has been compacted"
            else:
                continue
            summary = f"{command.summary}: {reason}"
            yield command.model_copy(update={"summary": summary, "content": chat.chat_id, "inferred": True})
