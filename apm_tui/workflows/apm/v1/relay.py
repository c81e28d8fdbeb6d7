"""Which bus messages still have somewhere to go. Offering a stale one is the worst mistake here."""

from dataclasses import dataclass

from apm_tui.documents.files import Files
from apm_tui.documents.status_words import state_of
from apm_tui.model import SETTLED, UNSTARTED, Task
from apm_tui.support.plain import is_word
from apm_tui.workflows.apm.logs import read_log
from apm_tui.workflows.apm.task_ids import likeness
from apm_tui.workflows.apm.v1.bus import Bus, BusFile, Item
from apm_tui.workflows.apm.v1.memory import ALIKE

# A checkout or a copy writes files in any order, a moment apart.
CLEARLY_LATER = 2.0


@dataclass(frozen=True)
class Posted:
    agent: str
    file: BusFile
    outside: bool  # from or for an agent that does not speak APM
    spent: str  # why there is nothing to deliver


def reported(message: BusFile) -> list[Item]:
    """A batch that stopped early also lists the tasks it never began."""
    return [item for item in message.items if not item.status.lower().replace("_", " ").startswith("not started")]


def sort_out(
    files: Files, buses: dict[str, Bus], tasks: dict[str, Task], workers: set[str], closed: str, passed: set[str]
) -> list[Posted]:
    """`closed` is a reason to offer nothing; `passed` holds the ids of tasks that the tracker has left behind."""
    posted = []
    for name, bus in buses.items():
        outside = name != "manager" and name not in workers and not bus.has_handoff_file
        spent = {
            kind: closed or _spent_alone(files, bus, file, tasks, passed, outside)
            for kind, file in bus.messages.items()
        }
        live = {kind: bus.messages[kind] for kind, reason in spent.items() if not reason}
        spent |= _outranked(live, outside)
        posted += [Posted(bus.agent, file, outside, spent[kind]) for kind, file in bus.messages.items()]
    return posted


def _spent_alone(
    files: Files, bus: Bus, message: BusFile, tasks: dict[str, Task], passed: set[str], outside: bool
) -> str:
    if not is_word(bus.agent):
        return "its folder's name cannot be an agent id"
    if bus.agent.lower() == "manager" and message.kind != "handoff":
        return "the Manager has no such bus"
    if message.is_note and not (outside and not message.items):
        return "a status note"
    if not message.items:
        return ""
    items = reported(message) if message.kind == "report" else message.items
    known = [(item, task) for item in items or message.items if (task := _task_of(item, tasks))]
    if not known:
        return "" if outside else "its task is in neither plan nor tracker"
    unsettled = [(item, task) for item, task in known if task.state not in SETTLED]
    if not unsettled:
        return "already done"
    if message.kind == "task" and all(state_of(item.status) == "done" for item, _ in unsettled):
        return "marked as finished"
    if all(_from_earlier_round(files, item, task) for item, task in unsettled):
        return "from an earlier round of work"
    return "the tracker has moved on to a later stage" if passed.issuperset(message.ids) else ""


def _task_of(item: Item, tasks: dict[str, Task]) -> Task | None:
    return tasks.get(item.id) or tasks.get(item.id.lower())


def _from_earlier_round(files: Files, item: Item, task: Task) -> bool:
    """The id has been given to a new task, and the log that the message names is about the old one."""
    if task.state not in UNSTARTED or not item.log_path or not (document := files.document(item.log_path)):
        return False
    title = document.once(read_log).log.title
    return bool(title) and likeness(title, task.title) < ALIKE


def _outranked(live: dict[str, BusFile], outside: bool) -> dict[str, str]:
    prompt, report = live.get("task"), live.get("report")
    if prompt and report and (set(prompt.ids) & set(report.ids) or (outside and not prompt.ids)):
        gap = report.document.modified - prompt.document.modified
        if (prompt.follow_up and gap < CLEARLY_LATER) or (outside and gap < -CLEARLY_LATER):
            return {"report": "answered by a new prompt"} | _outranked(
                {k: v for k, v in live.items() if v != report}, outside
            )
        return {"task": "its report has arrived"}
    return {"task": "the Worker's successor takes it up"} if prompt and "handoff" in live else {}
