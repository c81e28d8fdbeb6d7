"""Each log as an attempt at its task: the latest, one that a follow-up is redoing, or history."""

from dataclasses import replace

from apm_tui.model import SETTLED, Log
from apm_tui.workflows.apm.logs import TaskLog
from apm_tui.workflows.apm.v1 import triage
from apm_tui.workflows.apm.v1.bus import Item
from apm_tui.workflows.apm.v1.reading import Reading


def logs_as_attempts(reading: Reading) -> list[Log]:
    messages = reading.bus_messages
    followed = [each.file for each in messages if each.file.follow_up and each.stale_reason != triage.ANSWERED]
    asked_again = {item.id: (item, file.document.modified) for file in followed for item in file.items}
    logs = []
    for log, task in reading.logs:
        if task is None:
            logs.append(log.log)
            continue
        superseded = log.log.attempt < reading.latest[task.key].log.attempt
        is_redone = task.id in asked_again and task.state not in SETTLED and _predates(log.log, *asked_again[task.id])
        logs.append(log.once(_as_attempt, task.key, superseded, is_redone))
    return logs


def _predates(log: Log, follow_up: Item, asked_at: float) -> bool:
    if follow_up.attempt > 1:
        return log.attempt < follow_up.attempt
    return log.modified < asked_at + triage.CLEARLY_LATER


def _as_attempt(read: TaskLog, task_key: str, superseded: bool, is_redone: bool) -> Log:
    log = read.log
    page = replace(log.page, label=f"Attempt {log.attempt}") if superseded else log.page
    return replace(log, page=page, task_key=task_key, previous=superseded or is_redone, superseded=superseded)
