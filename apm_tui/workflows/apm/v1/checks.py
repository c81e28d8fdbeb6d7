"""APM v1's records against each other."""

from collections.abc import Iterator
from dataclasses import dataclass

from apm_tui.documents.status_words import claim_of
from apm_tui.model import SETTLED, UNSTARTED, Flag, Severity, Task, raise_flag
from apm_tui.workflows.apm.logs import TaskLog
from apm_tui.workflows.apm.plan import Plan
from apm_tui.workflows.apm.task_ids import slug, stage_of
from apm_tui.workflows.apm.v1.bus import Bus, BusFile
from apm_tui.workflows.apm.v1.relay import Posted, reported
from apm_tui.workflows.apm.v1.tracker import Tracker

GRACE = 3.0  # seconds for an absent file to arrive

WEIGHTS: dict[str, Severity] = {
    "started-before-dependency": "warning",
    "done-before-dependency": "warning",
    "started-before-stage": "warning",
    "unknown-dependency": "warning",
    "later-dependency": "error",
    "dependency-cycle": "error",
    "repeated-id": "error",
}


@dataclass(frozen=True)
class Records:
    plan: Plan
    tracker: Tracker
    tracker_modified: float
    tasks: dict[str, Task]  # by id
    buses: dict[str, Bus]
    posted: list[Posted]
    logs: dict[str, TaskLog]  # each task's latest, by key
    log_files: set[str]  # ids that have a file, readable or not

    def live(self, kind: str) -> Iterator[Posted]:
        return (each for each in self.posted if each.file.kind == kind and not each.spent and not each.outside)


def check_messages(records: Records) -> Iterator[Flag]:
    for posted in (*records.live("task"), *records.live("report")):
        yield from _wrong_bus(posted, records)
        yield from _batch_counts(posted.file, records)
        for item in posted.file.items:
            task, row = records.tasks.get(item.id), records.tracker.rows.get(item.id)
            if posted.file.kind == "report" and row and row.state in UNSTARTED and item in reported(posted.file):
                message = f"A report has come for a task that the tracker has as {row.status}"
                yield raise_flag("tracker-disagrees", "warning", message, row.place, task, claim=item.status)


def _wrong_bus(posted: Posted, records: Records) -> Iterator[Flag]:
    bus, document = slug(posted.agent), posted.file.document
    named = document.front.get("agent")
    first = records.tasks.get(next(iter(posted.file.ids), ""))
    if slug(named.text) not in ("", bus) and slug(named.text) in records.buses:
        message = f"This message is for {named.text}, but it is in {bus}'s bus"
        yield raise_flag("wrong-bus", "error", message, document.place(named.line), first, claim=named.text)
        return
    for item in posted.file.items:
        if (task := records.tasks.get(item.id)) and task.agent != bus and task.agent in records.buses:
            message = f"Task {task.id} belongs to {task.agent}, but this message is in {bus}'s bus"
            yield raise_flag("wrong-bus", "error", message, item.place, task)


def _batch_counts(file: BusFile, records: Records) -> Iterator[Flag]:
    front, task = file.document.front, records.tasks.get(next(iter(file.ids), ""))
    attempted = reported(file)
    claims = [claim_of(item.status) for item in attempted]
    size, completed, stopped = front.get("batch_size"), front.get("completed"), front.get("stopped_early")
    faults = []
    if size.text.isdigit() and size.text != str(len(file.items)):
        faults.append((size, f"batch_size is {size.text}, but {len(file.items)} are listed"))
    # `completed` counts the tasks that were attempted, or only those that succeeded: Workers write both.
    if completed.text.isdigit() and completed.text not in map(str, range(claims.count("success"), len(claims) + 1)):
        faults.append((completed, f"completed is {completed.text}, but {len(attempted)} have an outcome"))
    if stopped.text.lower() == "false" and len(attempted) < len(file.items):
        faults.append((stopped, "stopped_early is false, but a task was not started"))
    for node, message in faults:
        place = file.document.place(node.line)
        yield raise_flag("batch-counts", "error", f"The batch does not add up: {message}", place, task, claim="batch")


def check_logs(records: Records) -> Iterator[Flag]:
    for posted in records.live("report"):
        for item in reported(posted.file):
            if (task := records.tasks.get(item.id)) is None or task.state in SETTLED:
                continue
            log, claim = records.logs.get(task.key), claim_of(item.status)
            if log is None and task.id not in records.log_files:
                due = posted.file.document.modified + GRACE
                message = f"Task {task.id} is reported, but it has no log"
                yield raise_flag("report-without-log", "warning", message, item.place, task, claim=item.status, due=due)
            elif log and "none" not in (claim, log.log.claim) and claim != log.log.claim:
                message = f"The report says {item.status}, but the log says {log.log.status}"
                yield raise_flag("report-disagrees", "error", message, log.place, task, claim=item.status)
    for task in records.tasks.values():
        yield from _against_tracker(task, records.logs.get(task.key), records)


def _against_tracker(task: Task, log: TaskLog | None, records: Records) -> Iterator[Flag]:
    if log is None:
        if task.state == "done" and task.id not in records.log_files and not task.inferred:
            message, due = f"Task {task.id} is Done, but it has no log", records.tracker_modified + GRACE
            yield raise_flag("done-without-log", "warning", message, task.place, task, due=due)
        return
    status, claim = log.log.status, log.log.claim
    if task.state == "done" and claim == "failed":
        yield raise_flag("done-over-failed", "error", f"The tracker says Done, the log {status}", log.place, task)
    elif task.state == "done" and claim == "partial":
        yield raise_flag("accepted-partial", "note", "The Manager accepted a Partial result", log.place, task)
    elif task.state in UNSTARTED and not task.inferred and claim == "success":
        message = f"The log says {status}, but the tracker has the task as {task.status}"
        yield raise_flag("tracker-disagrees", "warning", message, task.place, task, claim=status)
    if claim == "success" and log.empty_validation:
        message = f"Claims {status}, but the Validation section is empty"
        yield raise_flag("empty-validation", "warning", message, log.empty_validation, task, claim=status)


def check_plan(records: Records) -> Iterator[Flag]:
    """What the Planner and the Manager can still put right: only open tasks count."""
    plan, tracker = records.plan, records.tracker
    has_worker_buses = "manager" in records.buses and len(records.buses) > 1
    busless: set[str] = set()
    listed_stages = {stage_of(task_id) for task_id in tracker.rows}
    for entry in plan.entries:
        task = records.tasks[entry.id]
        if task.state in SETTLED:
            continue
        faults: list[tuple[str, Severity, str]] = []
        if not task.agent:
            faults.append(("no-worker", "warning", "names no Worker"))
        elif has_worker_buses and task.agent not in (*records.buses, "user", "manager", *busless):
            busless.add(task.agent)
            faults.append(("no-bus", "warning", f"goes to {task.agent}, which has no bus"))
        if not entry.criteria:
            faults.append(("no-validation", "warning", "has no validation criteria"))
        if (row := tracker.rows.get(entry.id)) is None:
            if stage_of(entry.id) in listed_stages:
                faults.append(("tracker-drift", "warning", "is missing from its stage's table in the tracker"))
        elif entry.agent and row.agent not in ("", "user") and not _same_worker(entry.agent, row.agent):
            faults.append(("tracker-drift", "note", f"is planned for {entry.agent}, but tracked for {row.agent}"))
        for rule, severity, fault in faults:
            yield raise_flag(rule, severity, f"Task {task.id} {fault}", entry.place, task)
    planned = {entry.id for entry in plan.entries}
    for row in tracker.rows.values():
        task = records.tasks[row.id]
        if planned and row.id not in planned and row.state not in SETTLED:
            yield raise_flag("tracker-drift", "warning", f"Task {row.id} is tracked, but not planned", row.place, task)
        if row.state not in SETTLED and stage_of(row.id) in tracker.complete:
            message = f"Stage {stage_of(row.id)} is marked Complete, but task {row.id} is {row.status}"
            yield raise_flag("tracker-disagrees", "warning", message, row.place, task, claim="Complete")


def _same_worker(planned: str, tracked: str) -> bool:
    return planned.removesuffix("-agent") == tracked.removesuffix("-agent")
