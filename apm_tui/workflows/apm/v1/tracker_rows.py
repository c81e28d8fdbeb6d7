"""A task's row in a tracker, from a table or a list."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from apm_tui.documents.status_words import state_of
from apm_tui.documents.tables import Row, Table
from apm_tui.model import SETTLED, Place, State
from apm_tui.model.pages import record
from apm_tui.support.plain import one_line, unmarked
from apm_tui.workflows.apm.task_ids import ID, TASK_WORD, ids_in, slug, unpadded

TASK_COLUMNS = ("task", "task id", "id", "#", "tarefa", "tarea", "tasks")
STATUS_COLUMNS = ("status", "state", "estado", "situação", "progress")
AGENT_COLUMNS = ("agent", "worker", "owner", "domain", "agente", "assignee", "group")

_ROW_ID = re.compile(rf"[\W_]{{0,6}}(?:{TASK_WORD} ?)?({ID})(?![^\W_])[\s:_–—-]*(.*)", re.I)
_ITEM = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)]) +(\[[ xX]\] +)?(.*)")
_ABOUT_OTHER_TASKS = re.compile(r"depend|needs|after|before|block|wait|prereq|requir|follow|next|parent|since|version")
_NOT_TODAYS_STATUS = re.compile(r"previous|prior|old|former|was\b|last|next|note|title|name|branch")
_BRANCH = re.compile(r"\w[\w./+-]{0,200}")
_REMARK = re.compile(r" \(| [-–—] ")
_SAMPLE = 20
_LONGEST_STATUS = 3  # words


@record
class TrackedTask:
    id: str
    status: str
    state: State
    place: Place
    title: str = ""
    agent: str = ""
    branch: str = ""
    next_action: str = ""
    waits_for: tuple[str, ...] = ()
    doubt: str = ""  # why its state is unknown


class Columns(NamedTuple):
    task: str
    status: tuple[str, ...]


def task_columns(table: Table, planned: Collection[str]) -> list[str]:
    """The columns whose values are most plainly the plan's tasks, each named once. More than one is a tie."""

    def fit(column: str) -> tuple[int, bool]:
        matches = (_ROW_ID.match(unmarked(row.get(column)[:200])) for row in table.rows[:_SAMPLE])
        ids = {unpadded(match[1]) for match in matches if match and not re.match(r"[,;&+] ?\d", match[2])}
        is_named = column in TASK_COLUMNS
        own = [each for each in ids if is_named or not planned or each in planned or each.lstrip("Tt") in planned]
        return len(own), is_named

    fits = {column: fit(column) for column in table.columns if column in TASK_COLUMNS}
    if (min(len(table.rows), _SAMPLE), True) not in fits.values():  # else no other column can do as well
        fits = {column: fit(column) for column in table.columns if not _ABOUT_OTHER_TASKS.search(column)}
    best = max(fits.values(), default=(0, False))
    is_plain = best[0] * 2 >= min(len(table.rows), _SAMPLE) or best[1]
    return [column for column, found in fits.items() if found == best] if best[0] and is_plain else []


def status_columns(table: Table) -> tuple[str, ...]:
    """By name; else all whose values are statuses."""
    for name in STATUS_COLUMNS:
        if named := [column for column in table.columns if column.rstrip("'") == name]:
            return tuple(named)
    rows = table.rows[:_SAMPLE]
    return tuple(
        column
        for column in table.columns
        if not _NOT_TODAYS_STATUS.search(column)
        and sum(bool(state_of(row.get(column)[:200])) for row in rows) * 2 >= len(rows)
    )


def from_row(columns: Columns, row: Row, path: str, text: str) -> TrackedTask | None:
    if not (match := _ROW_ID.match(unmarked(row.get(columns.task)[:400]))):
        return None
    stated = [cell for column in columns.status if (cell := row.get(column))] or [""]
    status = one_line(unmarked(stated[0][:1000]), 200)
    states = [state_of(cell[:200]) for cell in stated]
    state, doubt = states[0] or "unknown", ""
    if len({each in SETTLED for each in states if each}) > 1:
        state, doubt = "unknown", "has statuses that disagree"
    elif state == "unknown":
        doubt = f"has a status that is not understood: {status!r}"
    next_action = one_line(unmarked(row.get("next action")[:1000]), 200)
    return TrackedTask(
        id=unpadded(match[1]),
        title=one_line(unmarked(row.get("name", "title", "description")) or match[2]),
        status=status,
        state=state,
        doubt=doubt,
        agent=slug(row.get(*AGENT_COLUMNS)),
        branch=branch_in(row.get("branch")),
        next_action=next_action if next_action.strip("-–— ") else "",
        waits_for=tuple(ids_in(status.partition("(")[0])) if state == "waiting" else (),
        place=Place(path=path, line=row.line, quote=one_line(text)),
    )


def from_list_item(path: str, line: int, text: str) -> TrackedTask | None:
    """`- 2.1: Done`, `- [x] 2.1` or `- 2.1 Add the cache — Done`. Any other mention of a task is prose."""
    item = _ITEM.match(text)
    if not item or not (match := _ROW_ID.match(unmarked(item[2][:400]))):
        return None
    parts = [match[2].removeprefix("is "), *re.split(r": | [-–—] ", match[2])[1:]]
    stated = next((part for part in parts if state_of(part)), "")
    if not stated and not item[1] and len(_REMARK.split(match[2])[0].split()) <= _LONGEST_STATUS:
        stated = match[2]  # too short to be prose
    status = one_line(f"{item[1] or ''}{stated}", 200)
    if not status:
        return None
    state = state_of(status) or "unknown"
    doubt = f"has a status that is not understood: {status!r}" if state == "unknown" else ""
    place = Place(path=path, line=line, quote=one_line(text))
    return TrackedTask(id=unpadded(match[1]), status=status, state=state, place=place, doubt=doubt)


def as_planned(row: TrackedTask, planned: Collection[str]) -> TrackedTask:
    """T2.1 is 2.1, unless the plan writes it so too."""
    is_prefixed = row.id not in planned and row.id[1:] in planned and row.id[0].isalpha()
    return replace(row, id=row.id[1:]) if is_prefixed else row


def branch_in(cell: str) -> str:
    """A cell that is a name, perhaps with a remark after it. Other prose names no branch."""
    name = _REMARK.split(unmarked(cell[:400]))[0]
    return name if _BRANCH.fullmatch(name) else ""
