"""Checks on one log that hold in both APM versions."""

from collections.abc import Iterator

from apm_tui.model import Flag, Task, raise_flag
from apm_tui.workflows.apm.logs import TaskLog


def check_sections(log: TaskLog, task: Task) -> Iterator[Flag]:
    for message, place in log.mismatches:
        yield raise_flag("findings-mismatch", "warning", message, place, task, claim=log.log.status)
