"""A WorkGroup against the tracker, its specs and the log."""

from collections.abc import Iterator
from typing import NamedTuple

from apm_tui.documents.document import Document
from apm_tui.model import Flag, Place, Severity, Task, raise_flag
from apm_tui.workflows.knowzcode.records import LogEntry, NodeRow
from apm_tui.workflows.knowzcode.workgroup import WorkGroup

WEIGHTS: dict[str, Severity] = {"done-before-dependency": "note"}


class Member(NamedTuple):
    task: Task
    phase: str
    row: NodeRow | None
    spec: Document | None


def check_group(
    group: WorkGroup, members: list[Member], own: list[LogEntry], log: list[LogEntry] | None
) -> Iterator[Flag]:
    is_early = group.status.lower().startswith("active") and group.phase in ("1A", "1B", "2A")
    verified = [member for member in members if member.task.status == "VERIFIED"]
    for member in members:
        yield from _check_node(group, member, is_early, log)
    is_flagged = any(member.row and member.row.group for member in verified)
    for entry in [entry for entry in own if entry.is_completion and is_early and not is_flagged][:1]:
        place = Place(path=entry.page.path, line=entry.page.line, quote=entry.kind)
        yield raise_flag(
            "verified-too-early", "error", f"A completion is logged, but the WorkGroup is in phase {group.phase}", place
        )
    if group.audit and group.audit[0] < 100 and (group.closed or verified):
        message = f"The work is {'closed' if group.closed else 'verified'}, but the last audit found {group.audit[0]}%"
        yield raise_flag("audit-short", "warning", message, group.audit[1], claim=group.status)
    elif group.closed and group.history and not group.light and not group.audit and "2B" not in group.history:
        yield raise_flag(
            "audit-short", "warning", "Closed without an audit (phase 2B)", group.phase_place, claim=group.status
        )
    for todo in group.todos:
        if group.closed and todo.ticked is False:
            yield raise_flag(
                "closed-with-open-work", "error", "Closed with an unticked todo", todo.place, claim=group.status
            )
        if not todo.text.lower().startswith("knowzcode:"):
            yield raise_flag("todo-prefix", "note", "This todo lacks the prefix KnowzCode:", todo.place)


def _check_node(group: WorkGroup, member: Member, is_early: bool, log: list[LogEntry] | None) -> Iterator[Flag]:
    task, spec = member.task, member.spec
    is_verified = task.status == "VERIFIED"
    if is_verified and is_early and member.row and member.row.group:
        message = f"{task.id} is verified, but its WorkGroup is in phase {group.phase}"
        yield raise_flag("verified-too-early", "error", message, task.place, task)
    if group.closed and task.status == "WIP":
        message = f"The WorkGroup is closed, but {task.id} is still WIP"
        yield raise_flag("closed-with-open-work", "error", message, task.place, task, claim=group.status)
    status = spec.field("status", last=40) if spec else None
    if spec and status and status.value.lower().startswith("draft") and (is_verified or member.phase >= "2A"):
        message = f"{task.id} is {'verified' if is_verified else f'in phase {member.phase}'}, but its spec is a Draft"
        yield raise_flag("draft-spec", "warning", message, spec.place(status.line), task)
    if is_verified and not spec:
        yield raise_flag("unrecorded-node", "warning", f"{task.id} is verified, but it has no spec", task.place, task)
    elif is_verified and log is not None and not any(e.is_completion and task.id in e.page.text for e in log):
        message = f"{task.id} is verified, but no completion entry names it"
        yield raise_flag("unrecorded-node", "warning", message, task.place, task)


def check_progress(tracker: Document, rows: list[NodeRow]) -> Iterator[Flag]:
    stated = tracker.field("progress", last=40)
    percent = stated.value.partition("%")[0].strip() if stated else ""
    actual = 100 * sum(row.status == "VERIFIED" for row in rows) / max(1, len(rows))
    if stated and rows and percent.isdecimal() and len(percent) < 4 and abs(int(percent) - actual) >= 1:
        message = f"The tracker says {percent}%, but {actual:.0f}% of its rows are verified"
        yield raise_flag("progress-line", "note", message, tracker.place(stated.line))
