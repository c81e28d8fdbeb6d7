"""What to carry next in v0.5, where messages live only in the chats."""

from apm_tui.model import SETTLED, Action, Log, Task
from apm_tui.support.plain import digest, inert


def _start(chat: str, text: str, summary: str) -> Action:
    return Action(kind="start", agent=chat, chat=chat, text=text, summary=summary, new_chat=True, content=text)


def next_actions(command_prefix: str, tasks: list[Task], logs: list[Log], planned: bool, managed: bool) -> list[Action]:
    if tasks and all(task.state in SETTLED for task in tasks):
        return []
    if logs:
        return [_report(max(reversed(logs), key=lambda log: log.modified))]
    if not planned:
        return [_start("planner", f"{command_prefix}apm-1-initiate-setup", "nothing is planned yet")]
    if not managed:
        return [_start("manager", f"{command_prefix}apm-2-initiate-manager", "planning is finished")] if tasks else []
    first = next((task.id for task in tasks if task.state not in SETTLED), "")
    text = "Please give me the next Task Assignment."
    summary = "ask the Manager for the next assignment"
    return [
        Action(
            kind="continue", agent="manager", chat="manager", text=text, summary=summary, content=first, inferred=True
        )
    ]


def _report(log: Log) -> Action:
    """Nothing records a review, so the newest log is offered until it is delivered or the run is over."""
    text = f"Task {inert(log.task)} has been logged. Please review {inert(log.page.path)} and go on."
    return Action(
        kind="continue",
        agent=log.agent or "manager",
        chat="manager",
        text=text,
        summary=f"{log.task} is the newest log: {log.status or 'no status'}",
        tasks=(log.task,) if log.task_key else (),
        content=digest(log.page.text),
        inferred=True,
        since=log.modified,
        material=(log.page,),
        request_opening=f"{text}\n\nNote from the user for this review:",
    )


def palette(command_prefix: str, agents: list[str]) -> list[Action]:
    offers = [("manager", "apm-5-handover-manager", "hand the Manager over")]
    for agent in agents:
        offers.append((agent, "apm-6-handover-implementation", f"hand {agent} over"))
    for agent in ("manager", *agents):
        offers.append((agent, "apm-7-delegate-research", f"have {agent} delegate research"))
        offers.append((agent, "apm-8-delegate-debug", f"have {agent} delegate debugging"))
    return [
        *(
            Action(
                kind="continue",
                agent=chat,
                chat=chat,
                text=command_prefix + name,
                summary=summary,
                content=name,
                is_handoff="handover" in name,
            )
            for chat, name, summary in offers
        ),
        _start("ad-hoc", f"{command_prefix}apm-4-initiate-adhoc", "start an Ad-Hoc agent"),
        _start("manager", f"{command_prefix}apm-2-initiate-manager", "start or recover the Manager"),
        *(
            _start(agent, f"{command_prefix}apm-3-initiate-implementation", f"start or recover {agent}")
            for agent in agents
        ),
    ]
