"""Which bus messages still have somewhere to go. Offering a stale one, or hiding a live one, is the worst mistake.

A message is offered when its task is known to be open, put away when it is known to be over, and else in doubt.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.documents.status_words import state_of
from apm_tui.model import SETTLED, UNSTARTED, Place, Task
from apm_tui.support.plain import is_word
from apm_tui.workflows.apm.logs import attempt_in_file_name, read_log
from apm_tui.workflows.apm.task_ids import likeness, slug, stage_of
from apm_tui.workflows.apm.v1.bus import Bus, BusFile, Item
from apm_tui.workflows.apm.v1.memory import MemoryFolder
from apm_tui.workflows.apm.v1.pairing import ALIKE
from apm_tui.workflows.apm.v1.tracker import Tracker

# A checkout or a copy writes files in any order, a moment apart.
CLEARLY_LATER = 2.0
ANSWERED = "its report has arrived"


class Doubt(NamedTuple):
    cause: str
    place: Place


class Disposition(NamedTuple):
    """What becomes of a bus message. One with neither a stale reason nor a doubt is offered."""

    stale_reason: str = ""  # why there is nothing to deliver
    doubt: Doubt | None = None


@dataclass(frozen=True)
class BusMessage:
    agent: str
    file: BusFile
    outside: bool  # from or for an agent that does not speak APM
    stale_reason: str
    doubt: Doubt | None

    @property
    def is_offered(self) -> bool:
        return not self.stale_reason and not self.doubt


def reported(message: BusFile) -> list[Item]:
    """A batch that stopped early also lists the tasks it never began."""
    return [item for item in message.items if not item.status.lower().replace("_", " ").startswith("not started")]


@dataclass(frozen=True)
class Triage:
    """All that can tell whether a message's task is open."""

    files: Files
    tasks: dict[str, Task]  # by id
    tracker: Tracker
    tracker_file: Document | None
    memory: MemoryFolder
    workers: set[str]
    passed: set[str]  # ids of the tasks that the tracker has left behind without a word
    overall: Disposition  # on every message, as in an archive or with no tracker to go by

    def sort_out(self, buses: dict[str, Bus]) -> list[BusMessage]:
        bus_messages = []
        for name, bus in buses.items():
            outside = name != "manager" and name not in self.workers and not bus.has_handoff_file
            dispositions = {kind: self._alone(bus, file, outside) for kind, file in bus.messages.items()}
            live = {
                kind: bus.messages[kind] for kind, disposition in dispositions.items() if disposition == Disposition()
            }
            dispositions |= _outranked(live, outside)
            if list(live) == ["task"] and (doubt := self._already_logged(live["task"])):
                dispositions["task"] = Disposition(doubt=doubt)
            if not live.keys() & {"task", "report"} and not outside:
                dispositions |= self._unexplained(bus, dispositions)
            bus_messages += [
                BusMessage(bus.agent, file, outside, *dispositions[kind]) for kind, file in bus.messages.items()
            ]
        return bus_messages

    def _alone(self, bus: Bus, message: BusFile, outside: bool) -> Disposition:
        if self.overall.stale_reason:
            return self.overall
        if not is_word(bus.agent):
            return Disposition("its folder's name cannot be an agent id")
        if bus.agent.lower() == "manager" and message.kind != "handoff":
            return Disposition("the Manager has no such bus")
        if message.is_note and not (outside and not message.items):
            return Disposition("a status note")
        if message.kind == "handoff" or (outside and not message.items):
            return Disposition()
        if self.overall.doubt:
            return self.overall
        if not message.items:
            return self._without_id(bus, message)
        return self._by_its_tasks(message, outside)

    def _without_id(self, bus: Bus, prompt: BusFile) -> Disposition:
        if self._active_tasks(bus):
            return Disposition()
        return Disposition(
            doubt=Doubt(f"it names no task, and none of {bus.agent}'s is active", prompt.document.place(1))
        )

    def _by_its_tasks(self, message: BusFile, outside: bool) -> Disposition:
        items = (reported(message) if message.kind == "report" else None) or message.items
        known = [(item, task) for item in items if (task := self._task_of(item))]
        if not known:
            return Disposition() if outside else Disposition("its task is in neither plan nor tracker")
        unsettled = [(item, task) for item, task in known if task.state not in SETTLED]
        if doubt := self._other_subject(message, is_open=bool(unsettled)):
            return Disposition(doubt=doubt)
        if not unsettled:
            doubt = self._newer_than_done(message, known[0][1])
            return Disposition(doubt=doubt) if doubt else Disposition("already done")
        if message.kind == "task" and all(state_of(item.status) == "done" for item, _ in unsettled):
            return Disposition("marked as finished")
        if all(self._is_from_earlier_round(item, task) for item, task in unsettled):
            return Disposition("from an earlier round of work")
        doubts = [self._doubt_about(task) for _, task in unsettled]
        return Disposition(doubt=doubts[0]) if all(doubts) else Disposition()

    def _task_of(self, item: Item) -> Task | None:
        return self.tasks.get(item.id) or self.tasks.get(item.id.lower())

    def _active_tasks(self, bus: Bus) -> list[Task]:
        agent = slug(bus.agent)
        return [task for task in self.tasks.values() if task.state in ("active", "review") and task.agent == agent]

    def _tasks_in_hand(self, bus: Bus) -> list[Task]:
        """Those that are active, or may be: the tracker cannot tell, or there is a log."""
        own = (task for task in self.tasks.values() if task.state not in SETTLED and task.agent == slug(bus.agent))
        return [
            task
            for task in own
            if task.state not in UNSTARTED
            or self.overall.doubt
            or task.id in self.memory.logged_ids
            or self._stray_mention(task)
        ]

    def _stray_mention(self, task: Task) -> int:
        """The line on which the tracker speaks of a task that has no row, or 0."""
        if task.id in self.tracker.rows or self.tracker_file is None:
            return 0
        mention = re.compile(rf"(?<![\d.]){re.escape(task.id)}(?!\d)")
        return next((number for number, line in enumerate(self.tracker_file.lines, 1) if mention.search(line)), 0)

    def _doubt_about(self, task: Task) -> Doubt | None:
        """Why a task that is not known to be over is not known to be open either."""
        if row := self.tracker.rows.get(task.id):
            return Doubt(f"task {task.id} {row.doubt}", row.place) if row.doubt else None
        if (tracker := self.tracker_file) is None:
            return None
        if task.id in self.passed:
            first_row = next(iter(self.tracker.rows.values()))
            return Doubt(f"the tracker has gone on to a later stage with no word of {task.id}", first_row.place)
        if number := self._stray_mention(task):
            return Doubt(
                f"the tracker speaks of {task.id}, but gives it no state that can be read", tracker.place(number)
            )
        if self.tracker.started and (task.state == "waiting" or self.tracker.problems or self._has_sibling_row(task)):
            return Doubt(f"the tracker has no row for {task.id}", tracker.place(1))
        return None  # its stage is about to be added: the tracker is written last

    def _has_sibling_row(self, task: Task) -> bool:
        return any(stage_of(other) == stage_of(task.id) for other in self.tracker.rows)

    def _other_subject(self, message: BusFile, is_open: bool) -> Doubt | None:
        """The message also gives another task as its subject, and that one would decide the other way."""
        for item in message.also_names:
            task = self._task_of(item)
            is_log_path = "log" in item.place.quote.partition(":")[0].lower()
            if task and (task.state not in SETTLED) != is_open and (not is_open or is_log_path):
                return Doubt(f"it names both {message.ids[0]} and {task.id}, of which only one is done", item.place)
        return None

    def _newer_than_done(self, message: BusFile, task: Task) -> Doubt | None:
        is_later = self.tracker_file and message.document.modified > self.tracker_file.modified + CLEARLY_LATER
        is_follow_up = message.follow_up or any(item.attempt > 1 for item in message.items)
        if is_later and is_follow_up and task.place:
            return Doubt(f"it is a follow-up, written after the tracker had {task.id} as done", task.place)
        return None

    def _is_from_earlier_round(self, item: Item, task: Task) -> bool:
        """The id has been given to a new task, and the log that the message names is about the old one."""
        if task.state not in UNSTARTED or not item.log_path or not (document := self.files.document(item.log_path)):
            return False
        title = document.once(read_log).log.title
        return bool(title) and likeness(title, task.title) < ALIKE

    def _logged_since(self, task_id: str, since: float, attempt: int = 1) -> bool:
        return any(
            self.files.size(path) and self.files.modified(path) > since and attempt_in_file_name(path) >= attempt
            for path in self.memory.log_paths_of(task_id)
        )

    def _already_logged(self, prompt: BusFile) -> Doubt | None:
        """The work was done, yet the prompt stayed and no report came."""
        since = prompt.document.modified + CLEARLY_LATER
        if prompt.items and all(self._logged_since(item.id, since, item.attempt) for item in prompt.items):
            return Doubt(f"the log of {prompt.ids[-1]} was written after it", prompt.items[-1].place)
        return None

    def _unexplained(self, bus: Bus, dispositions: dict[str, Disposition]) -> dict[str, Disposition]:
        """The Worker has a task in hand, and nothing live on its bus: what was put away may be about that task."""
        kinds = {"task", "report"} & bus.messages.keys()
        if self.overall.stale_reason or not kinds or not is_word(bus.agent) or not (active := self._tasks_in_hand(bus)):
            return {}
        doubted = {}
        for kind in kinds:
            message = bus.messages[kind]
            if message.is_idle or not dispositions[kind].stale_reason:
                continue
            if not any(map(self._task_of, message.items)):
                cause = f"it names no task of this run, while {active[0].id} is open"
            elif kind == "report" and (logged := [task for task in active if self._logged_since(task.id, 0)]):
                cause = f"it is about a finished task, while {logged[0].id} is open and has a log"
            else:
                continue
            doubted[kind] = Disposition(doubt=Doubt(cause, message.document.place(1)))
        return doubted


def _outranked(live: dict[str, BusFile], outside: bool) -> dict[str, Disposition]:
    prompt, report = live.get("task"), live.get("report")
    dispositions = {}
    if prompt and report and (set(prompt.ids) & set(report.ids) or (outside and not prompt.ids)):
        gap = prompt.document.modified - report.document.modified
        if not _answers_report(prompt, report, gap, outside):
            cause = "it was written after the report on its task, but is not marked as a follow-up"
            doubt = Disposition(doubt=Doubt(cause, prompt.document.place(1)))
            return {"task": doubt if gap > CLEARLY_LATER else Disposition(ANSWERED)}
        dispositions["report"] = Disposition("answered by a new prompt")
    if prompt and "handoff" in live:
        dispositions["task"] = Disposition("the Worker's successor takes it up")
    return dispositions


def _answers_report(prompt: BusFile, report: BusFile, gap: float, outside: bool) -> bool:
    asked = max((item.attempt for item in prompt.items), default=1)
    if asked > 1 and all(item.log_path for item in report.items):  # attempts are numbered, so no clock is needed
        return asked > max((item.attempt for item in report.items), default=1)
    return (prompt.follow_up and gap > -CLEARLY_LATER) or (outside and gap > CLEARLY_LATER)
