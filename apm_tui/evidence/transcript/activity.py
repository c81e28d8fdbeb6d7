"""Which chat plays which agent now, and what it is doing."""

import time
from functools import lru_cache

from apm_tui.assistants.transcripts.transcript import Transcript
from apm_tui.evidence.transcript.chat_index import ChatIndex
from apm_tui.model import Run
from apm_tui.model.commands import Activity
from apm_tui.support.plain import one_line

_SILENT_SECONDS = 1_800  # a chat that was killed leaves no record of it


def activities(run: Run, index: ChatIndex) -> dict[str, Activity]:
    """By agent. Where several chats have played one, the newest counts."""
    known = {agent.name: index.by_id.get(agent.chat_id) for agent in run.agents if agent.chat_id}
    if known:
        return {name: _activity(chat.transcript) for name, chat in known.items() if chat}
    signs = tuple((f" {sign} ", agent) for agent, own_signs in run.chat_signs.items() for sign in own_signs)
    state_files = {task.place.path for task in run.tasks if task.place}
    agent_by_file = _agents_by_file(run)
    found: dict[str, Activity] = {}
    for chat in sorted(index.chats, key=lambda chat: next(iter(chat.turn_starts), 0), reverse=True):
        if chat.transcript.parent:
            continue
        agent = next(filter(None, (_agent_named_in(prompt.text, signs) for prompt in chat.transcript.prompts)), "")
        if not agent:
            written = [write.path for write in index.writes_by(chat)]
            is_manager = run.agents and not state_files.isdisjoint(written)
            agent = run.agents[0].name if is_manager else next(filter(None, map(agent_by_file.get, written)), "")
        if agent and agent not in found:
            found[agent] = _activity(chat.transcript)
    return found


def _activity(chat: Transcript) -> Activity:
    doing = chat.doing if chat.latest > time.time() - _SILENT_SECONDS else ""
    return Activity(
        chat.id, doing, chat.tokens, chat.window, chat.is_compacted, chat.answered_at, chat.latest, chat.trouble
    )


def _agents_by_file(run: Run) -> dict[str, str]:
    """Whose each log and report is."""
    names = {agent.name.lower(): agent.name for agent in run.agents}
    by_log = {log.page.path: names[log.agent.lower()] for log in run.logs if log.agent.lower() in names}
    return by_log | {agent.report_path: agent.name for agent in run.agents}


@lru_cache(maxsize=4_096)
def _agent_named_in(prompt: str, signs: tuple[tuple[str, str], ...]) -> str:
    said = f" {one_line(prompt, 2_000).lstrip('/$')} "
    return next((agent for sign, agent in signs if sign in said), "")
