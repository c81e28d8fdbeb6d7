"""APM v1's records against each other."""

import re
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from apm_tui.documents.status_words import claim_of
from apm_tui.model import SETTLED, UNSTARTED, Flag, Place, Severity, Task, raise_flag
from apm_tui.workflows.apm.log_checks import check_sections
from apm_tui.workflows.apm.logs import TaskLog
from apm_tui.workflows.apm.task_ids import slug, stage_of
from apm_tui.workflows.apm.v1.bus import BusFile
from apm_tui.workflows.apm.v1.reading import Reading
from apm_tui.workflows.apm.v1.triage import BusMessage, reported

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


class _Untidy(NamedTuple):
    """A fault of bookkeeping, said of one task and of several."""

    rule: str
    severity: Severity
    of_one: str
    of_several: str

    def flag(self, place: Place | None, task: Task, due: float = 0) -> Flag:
        message, group = f"Task {task.id} {self.of_one}", f"Tasks {{tasks}} {self.of_several}"
        return raise_flag(self.rule, self.severity, message, place, task, due=due, group=group)


_UNPLANNED = _Untidy("tracker-drift", "warning", "is tracked, but not planned", "are tracked, but not planned")
_NO_FOLDER = _Untidy(
    "done-without-log",
    "note",
    "is Done, but memory/ has no folder for its log",
    "are Done, but memory/ has no folder for their logs",
)


def check_records(reading: Reading) -> list[Flag]:
    flags = [*_check_messages(reading), *_check_plan(reading)]
    return [*flags, *_check_logs(reading)] if reading.with_logs else flags


def _live(reading: Reading, kind: str) -> list[BusMessage]:
    return [each for each in reading.live(kind) if not each.outside]


def _check_messages(reading: Reading) -> Iterator[Flag]:
    for bus_message in (*_live(reading, "task"), *_live(reading, "report")):
        yield from _wrong_bus(bus_message, reading)
        yield from _batch_counts(bus_message.file, reading)
        for item in bus_message.file.items:
            task, row = reading.tasks_by_id.get(item.id), reading.tracker.rows.get(item.id)
            if (
                bus_message.file.kind == "report"
                and row
                and row.state in UNSTARTED
                and item in reported(bus_message.file)
            ):
                message = f"A report has come for a task that the tracker has as {row.status}"
                yield raise_flag("tracker-disagrees", "warning", message, row.place, task, claim=item.status)


def _wrong_bus(bus_message: BusMessage, reading: Reading) -> Iterator[Flag]:
    bus, document = slug(bus_message.agent), bus_message.file.document
    named = document.front.get("agent")
    first = reading.tasks_by_id.get(next(iter(bus_message.file.ids), ""))
    if slug(named.text) not in ("", bus) and slug(named.text) in reading.buses:
        message = f"This message is for {named.text}, but it is in {bus}'s bus"
        yield raise_flag("wrong-bus", "error", message, document.place(named.line), first, claim=named.text)
        return
    for item in bus_message.file.items:
        if (task := reading.tasks_by_id.get(item.id)) and task.agent != bus and task.agent in reading.buses:
            message = f"Task {task.id} belongs to {task.agent}, but this message is in {bus}'s bus"
            yield raise_flag("wrong-bus", "error", message, item.place, task)


def _batch_counts(file: BusFile, reading: Reading) -> Iterator[Flag]:
    front, task = file.document.front, reading.tasks_by_id.get(next(iter(file.ids), ""))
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


def _check_logs(reading: Reading) -> Iterator[Flag]:
    for bus_message in _live(reading, "report"):
        for item in reported(bus_message.file):
            if (task := reading.tasks_by_id.get(item.id)) is None or task.state in SETTLED:
                continue
            log, claim = reading.latest.get(task.key), claim_of(item.status)
            if (log is None and not _has_log_file(task, reading)) or (log and log.log.attempt < item.attempt):
                due = bus_message.file.document.modified + GRACE
                message = f"Task {task.id} is reported, but it has no log"
                yield raise_flag("report-without-log", "warning", message, item.place, task, claim=item.status, due=due)
            elif log and "none" not in (claim, log.log.claim) and claim != log.log.claim:
                message = f"The report says {item.status}, but the log says {log.log.status}"
                yield raise_flag("report-disagrees", "error", message, log.place, task, claim=item.status)
    for task in reading.tasks_by_id.values():
        yield from _against_tracker(task, reading.latest.get(task.key), reading)
    for log, task in reading.logs:
        if log.mismatches and task and log.log.attempt == reading.latest[task.key].log.attempt:
            yield from check_sections(log, task)


def _has_log_file(task: Task, reading: Reading) -> bool:
    """Readable or not. One that is blank does not count, nor one from another round."""
    paths = {path for path in reading.memory.log_paths_of(task.id) if reading.files.size(path) > 2}
    return bool(paths - reading.foreign_log_paths)


def _without_log(task: Task, reading: Reading) -> Iterator[Flag]:
    due = (reading.tracker_file.modified if reading.tracker_file else 0) + GRACE
    folder_numbers = {int(found) for path in reading.memory.folders for found in re.findall(r"\d{1,4}", basename(path))}
    if re.search("cancel", f"{task.status} {task.next_action}", re.I):  # from 1.2 on, that is Done too
        return
    if stage_of(task.id).isdigit() and int(stage_of(task.id)) not in folder_numbers:
        yield _NO_FOLDER.flag(task.place, task, due)
    else:
        yield raise_flag(
            "done-without-log", "warning", f"Task {task.id} is Done, but it has no log", task.place, task, due=due
        )


def _against_tracker(task: Task, log: TaskLog | None, reading: Reading) -> Iterator[Flag]:
    if log is None:
        if task.state == "done" and not task.inferred and not _has_log_file(task, reading):
            yield from _without_log(task, reading)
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


def _check_plan(reading: Reading) -> Iterator[Flag]:
    """What the Planner and the Manager can still put right: only open tasks count."""
    plan, tracker = reading.plan, reading.tracker
    has_worker_buses = "manager" in reading.buses and len(reading.buses) > 1
    busless: set[str] = set()
    for entry in plan.entries:
        task = reading.tasks_by_id[entry.id]
        if task.state in SETTLED:
            continue
        faults = []
        if not task.agent:
            faults.append(_Untidy("no-worker", "warning", "names no Worker", "name no Worker"))
        elif has_worker_buses and task.agent not in (*reading.buses, "user", "manager", *busless):
            busless.add(task.agent)
            faults.append(
                _Untidy(
                    "no-bus", "warning", f"goes to {task.agent}, which has no bus", "go to Workers that have no bus"
                )
            )
        if not entry.criteria:
            faults.append(
                _Untidy("no-validation", "warning", "has no validation criteria", "have no validation criteria")
            )
        if (row := tracker.rows.get(entry.id)) is None:
            if stage_of(entry.id) in tracker.listed_stages:
                fault = "is missing from its stage's table in the tracker"
                faults.append(_Untidy("tracker-drift", "warning", fault, "are missing from the tracker"))
        elif entry.agent and row.agent not in ("", "user") and not _same_worker(entry.agent, row.agent):
            fault = f"is planned for {entry.agent}, but tracked for {row.agent}"
            faults.append(_Untidy("tracker-drift", "note", fault, "are tracked for other Workers than planned"))
        yield from (fault.flag(entry.place, task) for fault in faults)
    for row in (row for row in tracker.rows.values() if row.state not in SETTLED):
        task = reading.tasks_by_id[row.id]
        if plan.ids and row.id not in plan.ids:
            yield _UNPLANNED.flag(row.place, task)
        if stage_of(row.id) in tracker.complete:
            message = f"Stage {stage_of(row.id)} is marked Complete, but task {row.id} is {row.status}"
            yield raise_flag("tracker-disagrees", "warning", message, row.place, task, claim="Complete")


def _same_worker(planned: str, tracked: str) -> bool:
    return planned.removesuffix("-agent") == tracked.removesuffix("-agent")
