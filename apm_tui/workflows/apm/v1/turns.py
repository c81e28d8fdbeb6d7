"""Whose turn it is, and the exact command for it."""

from dataclasses import dataclass, replace
from typing import Any

from apm_tui.model import SETTLED, Action, Page, Task, thread_id_of
from apm_tui.model.dependencies import Dependencies
from apm_tui.support.plain import digest, inert, is_word
from apm_tui.workflows.apm.installation import Installation
from apm_tui.workflows.apm.task_ids import slug
from apm_tui.workflows.apm.v1.triage import BusMessage, reported

COMMANDS = (
    "initiate-planner",
    "initiate-manager",
    "initiate-worker",
    "check-tasks",
    "check-reports",
    "handoff-manager",
    "handoff-worker",
    "summarize-session",
    "recover",
)
_AUTO_COMMANDS = ("initiate-planner", "initiate-manager", "handoff-manager", "summarize-session", "recover")
_IN_PLAIN_WORDS = {
    "initiate-planner": "start planning",
    "initiate-manager": "start as the Manager",
    "initiate-worker": "start as the Worker",
    "check-tasks": "check tasks as the Worker",
    "check-reports": "check reports from",
    "handoff-manager": "prepare a Manager Handoff",
    "handoff-worker": "prepare a Worker Handoff",
    "summarize-session": "summarize this session",
    "recover": "recover the working context of",
}
_LABELS = {"task": "Prompt", "report": "Report", "handoff": "Handoff"}
_ORDER = ("handoff", "report", "task")


def page_of(message: BusMessage) -> Page:
    return message.file.document.page(_LABELS[message.file.kind])


def describe(message: BusMessage) -> str:
    file, ids = message.file, ", ".join(message.file.ids)
    if file.kind == "handoff":
        return f"{message.agent} has handed off"
    if file.kind == "report":
        outcomes = ", ".join(f"{item.id} reports {item.status}".strip() for item in reported(file))
        return outcomes or f"{message.agent} has reported"
    if file.follow_up:
        return f"follow-up for {ids}"
    return f"batch {ids} is on the bus" if len(file.ids) > 1 else f"{ids or 'a task'} is on the bus"


def _threads_of_active(tasks: list[Task]) -> tuple[str, ...]:
    """An active task may have gone out alone, or in a batch with its Worker's others."""
    batches: dict[str, list[str]] = {}
    for task in tasks:
        if task.state == "active":
            batches.setdefault(task.agent, []).append(task.id)
    alone = (thread_id_of(agent, [task_id]) for agent, batch in batches.items() for task_id in batch)
    return (*alone, *(thread_id_of(agent, batch) for agent, batch in batches.items()))


@dataclass(frozen=True)
class Turns:
    installation: Installation

    def command(self, name: str, argument: str = "") -> str:
        names = _AUTO_COMMANDS if self.installation.variant == "auto" else COMMANDS
        if self.installation.is_single_skill:
            return f"{self.installation.command_prefix}apm {_IN_PLAIN_WORDS[name]} {argument}".strip()
        return f"{self.installation.command_prefix}apm-{names.index(name) + 1}-{name} {argument}".strip()

    def deliveries(
        self, bus_messages: list[BusMessage], tasks: list[Task], experienced: set[str], logs: dict[str, Page]
    ) -> list[Action]:
        """Handoffs first; then reports, the one that frees the most work first; then prompts."""
        live = [each for each in bus_messages if not each.stale_reason]
        if self.installation.variant == "auto":
            live = [each for each in live if each.agent.lower() == "manager"]
        graph = Dependencies(tasks if len(live) > 1 else ())

        def rank(each: BusMessage) -> tuple[int, bool, int]:
            return _ORDER.index(each.file.kind), each.agent != "manager", -len(graph.downstream(*each.file.ids))

        actions = [self._delivery(each, experienced, logs) for each in sorted(live, key=rank)]
        # A report that the outgoing Manager did not get to is for its successor.
        handed_off = {action.chat: action.since for action in actions if action.kind == "resume-handoff"}
        return [
            replace(action, chat_replaced_at=handed_off.get(action.chat, 0))
            if action.kind == "deliver-report"
            else action
            for action in actions
        ]

    def _delivery(self, message: BusMessage, experienced: set[str], logs: dict[str, Page]) -> Action:
        file, agent = message.file, message.agent
        action = Action(
            kind="deliver-task",
            agent=agent,
            chat=agent,
            text="",
            summary=describe(message),
            tasks=file.ids,
            content=file.content,
            since=file.document.modified,
            material=(page_of(message),),
            doubt=message.doubt.cause if message.doubt else "",
        )
        path = inert(file.document.path)
        changes: dict[str, Any]
        if file.kind == "report":
            text = self.command("check-reports", agent)
            changes = {
                "kind": "deliver-report",
                "chat": "manager",
                "text": text,
                "has_findings": file.document.front.get("important_findings").true,
                "material": (*action.material, *(logs[task_id] for task_id in file.ids if task_id in logs)),
                "request_opening": f"{text}\n\nNote from the user for this review (not an agent id):",
            }
        elif file.kind == "handoff":
            is_manager = agent.lower() == "manager"
            text = self.command("initiate-manager") if is_manager else self.command("initiate-worker", agent)
            changes = {"kind": "resume-handoff", "text": text, "new_chat": True}
        else:
            is_first = not message.outside and slug(agent) not in experienced and not file.follow_up
            text = self.command("initiate-worker" if is_first else "check-tasks", agent)
            if message.outside:
                text = f"Read {path} and do what it asks. Then write your report to report.md in the same folder."
            changes = {
                "text": text,
                "new_chat": is_first,
                "follow_up": file.follow_up,
                "request_opening": f"I have not delivered the prompt in {path}. Please rewrite it:",
                "request_chat": "manager",
            }
        return replace(action, **changes)

    def chat_signs(self, workers: list[str]) -> dict[str, tuple[str, ...]]:
        def bare(name: str, argument: str = "") -> str:
            return self.command(name, argument)[1:]

        if self.installation.variant == "auto":
            return {"manager": (bare("initiate-manager"),), "planner": (bare("initiate-planner"),)}
        signs = {"manager": (bare("initiate-manager"), bare("check-reports")), "planner": (bare("initiate-planner"),)}
        for worker in workers:
            # OpenCode shows a command's body instead of its name.
            signs[worker] = (bare("initiate-worker", worker), bare("check-tasks", worker), f"Your slug is: {worker}")
        return signs

    def start(self, role: str, summary: str) -> Action:
        text = self.command(f"initiate-{role}")
        return Action(kind="start", agent=role, chat=role, text=text, summary=summary, new_chat=True)

    def approve_summary(self, tracker: Page, since: float) -> Action:
        return Action(
            kind="approve",
            agent="manager",
            chat="manager",
            text="I approve your summary and the git conventions. Please go on.",
            summary="the Manager waits for approval of its summary, in its chat",
            inferred=True,
            since=since,
            material=(tracker,),
            request_opening="Please correct your summary before you go on:",
        )

    def nudge(self, tasks: list[Task], since: float) -> Action:
        """Nothing is on a bus, yet work is left."""
        open_tasks = [task for task in tasks if task.state not in SETTLED]
        own = [task.id for task in open_tasks if task.agent == "user" and task.state == "active"]
        summary = "ask the Manager"
        if own:
            summary = f"{', '.join(own)} is yours; tell the Manager when it is done"
        elif noted := next((task for task in tasks if task.next_action), None):
            summary += f"; next for {noted.id}: {noted.next_action}"
        return Action(
            kind="continue",
            agent="manager",
            chat="manager",
            text="Please check the tracker and go on with the next step.",
            summary=summary if open_tasks else "every task is done; the Manager has yet to close the run",
            tasks=tuple(task.id for task in open_tasks if task.state == "active"),
            content=digest(*(task.state for task in tasks)),
            inferred=True,
            since=since,
            request_opening="Before you go on:",
            needless_after=_threads_of_active(tasks),
        )

    def finish(self, summarized: bool, since: float) -> list[Action]:
        archive = Action(
            kind="finish", agent="", chat="shell", text="apm-tui archive", summary="archive the run", since=since
        )
        summarize = replace(
            archive,
            agent="summarizer",
            chat="summarizer",
            text=self.command("summarize-session"),
            summary="the run is complete: have it summarised",
            new_chat=True,
        )
        return [archive] if summarized else [summarize, archive]

    def palette(self, workers: list[str], tracker_started: bool) -> list[Action]:
        def offer(chat: str, text: str, summary: str, is_handoff: bool = False, is_for_joining: bool = False) -> Action:
            return Action(
                kind="continue",
                agent=chat,
                chat=chat,
                text=text,
                summary=summary,
                content=text,
                is_handoff=is_handoff,
                is_for_joining=is_for_joining,
            )

        recovery = "recover the Manager's lost or compacted chat"
        commands = [
            offer("manager", self.command("handoff-manager"), "hand the Manager off", is_handoff=True),
            offer("manager", self.command("recover", "manager"), recovery, is_for_joining=True),
        ]
        for worker in filter(is_word, workers if self.installation.variant != "auto" else []):
            commands += [
                offer(worker, self.command("handoff-worker"), f"hand {worker} off", is_handoff=True),
                offer(worker, self.command("recover", worker), f"recover {worker}'s lost or compacted chat"),
                offer(
                    worker, self.command("initiate-worker", worker), f"start a chat for {worker}", is_for_joining=True
                ),
            ]
        commands.append(offer("planner", "Please tell me where planning stands.", "ask the Planner"))
        commands.append(offer("summarizer", self.command("summarize-session"), "summarise the run"))
        # Once a tracker has rows, command 2 without a handoff would set the run up again.
        starts = [self.start("manager", "start the Manager"), self.start("planner", "start the Planner")]
        return commands if tracker_started else starts + commands
