"""Suggests a handoff for a chat whose context is nearly full, or has been compacted."""

from collections.abc import Iterator
from dataclasses import replace

from apm_tui.model import Action, Evidence, Run
from apm_tui.model.evidence import ChatActivities


def suggested_handoffs(run: Run, evidence: Evidence) -> Iterator[Action]:
    found = evidence.of_type(ChatActivities)
    activities = found.by_agent if found else {}
    handed_off = {action.chat for action in run.actions if action.kind == "resume-handoff"}
    for command in run.commands if activities else ():
        chat = activities.get(command.chat)
        if command.is_handoff and command.chat not in handed_off and chat and chat.needs_handoff:
            reason = "its chat has been compacted" if chat.is_compacted else f"its context is {chat.share:.0%} full"
            summary = f"{command.summary}: {reason}"
            yield replace(command, summary=summary, content=chat.chat_id, inferred=True)
