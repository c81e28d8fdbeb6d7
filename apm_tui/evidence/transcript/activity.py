"""Which chat plays which agent now, and what it is doing."""

import time

from apm_tui.evidence.transcript.attempts import Attempts
from apm_tui.evidence.transcript.work import Work
from apm_tui.model.commands import Activity
from apm_tui.support.plain import one_line

_SILENT_SECONDS = 1_800  # a chat that was killed leaves no record of it


def activities(attempts: Attempts) -> dict[str, Activity]:
    """By agent. Where several chats have played one, the newest counts."""
    found = {}
    for work in sorted((work for work in attempts.works if not work.chat.parent), key=lambda work: work.began):
        chat = work.chat
        if agent := _by_prompts(work, attempts) or _by_writes(work, attempts):
            doing = chat.doing if chat.latest > time.time() - _SILENT_SECONDS else ""
            found[agent] = Activity(
                chat.id, doing, chat.tokens, chat.window, chat.is_compacted, chat.answered_at, chat.latest, chat.trouble
            )
    return found


def _by_prompts(work: Work, attempts: Attempts) -> str:
    for prompt in work.chat.prompts:
        said = f" {one_line(prompt.text, 2_000).lstrip('/$')} "
        for agent, signs in attempts.run.chat_signs.items():
            if any(f" {sign} " in said for sign in signs):
                return agent
    return ""


def _by_writes(work: Work, attempts: Attempts) -> str:
    run, written = attempts.run, {attempts.inside(edit.path) for edit in work.writes} - {""}
    if run.agents and any(task.place and task.place.path in written for task in run.tasks):
        return run.agents[0].name  # the one who keeps the records
    names = {log.agent.lower() for log in run.logs if log.page.path in written}
    return next((agent.name for agent in run.agents if agent.report_path in written or agent.name.lower() in names), "")
