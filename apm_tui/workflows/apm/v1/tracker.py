"""tracker.md, the authority on task state."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from apm_tui.documents.document import Document
from apm_tui.documents.status_words import state_of
from apm_tui.documents.tables import Row, Table
from apm_tui.model import Agent, Place, Problem, Repository, State
from apm_tui.support.plain import one_line, unmarked
from apm_tui.workflows.apm.plan import STAGE_WORD
from apm_tui.workflows.apm.task_ids import ID, TASK_WORD, ids_in, slug, unpadded

_TASK_COLUMNS = ("task", "task id", "id", "#", "tarefa", "tarea", "tasks")
_STATUS_COLUMNS = ("status", "state", "estado", "situação", "progress")
_AGENT_COLUMNS = ("agent", "worker", "owner", "domain", "agente", "assignee", "group")

_ROW_ID = re.compile(rf"\W{{0,6}}(?:{TASK_WORD} ?)?({ID})(?!\w)[\s:–—-]*(.*)", re.I)
_STAGE_LINE = re.compile(
    rf"[\W_]{{0,10}}{STAGE_WORD}(s?)\s{{0,3}}(\d{{1,4}}[a-z]?)(?: ?[-–] ?(\d{{1,4}})(?=\W*:))?\b(.*)", re.I
)
_ALL_FINISHED = re.compile(r"\ball (?:\d+ )?(?:stages|tasks) (?:are |were )?(?:complete|finished|done)", re.I)
_SET_OFF_STATUS = re.compile(r"(?<![:\s])\s*[(\[✅✓✔]\s?(completed?|done|finished)[)\]]?\s*$", re.I)
_BRANCH = re.compile(r"\w[\w./+-]{0,200}")


@dataclass(frozen=True)
class TrackedTask:
    id: str
    title: str
    status: str
    state: State
    agent: str
    branch: str
    waits_for: tuple[str, ...]
    place: Place


@dataclass
class Tracker:
    title: str = ""
    rows: dict[str, TrackedTask] = field(default_factory=dict)
    complete: dict[str, Place] = field(default_factory=dict)  # by stage id
    completed_at: Place | None = None
    all_finished: Place | None = None  # said in prose only
    workers: dict[str, Agent] = field(default_factory=dict)
    repositories: list[Repository] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    @property
    def started(self) -> bool:
        return bool(self.rows or self.complete or self.completed_at or self.all_finished)


def filled_title(document: Document | None) -> str:
    """A scaffold's title is a placeholder in angle brackets."""
    title = one_line(document.front.get("title").text, 120) if document else ""
    return "" if title.startswith("<") else title


def read_tracker(document: Document) -> Tracker:
    tracker = Tracker(title=filled_title(document), problems=document.problems(document.front_matter.fault))
    if (completed := document.front.get("completed_at")).text[:1].isdigit():
        tracker.completed_at = document.place(completed.line)
    for table in document.tables():
        _read_table(document, table, tracker)
    notes = document.section(r"^\W*(working )?notes")
    stated = []
    for number, line in document.prose():
        if "|" in line[:4] or (notes and notes.line <= number <= notes.end):
            continue
        if match := _STAGE_LINE.match(line):
            stated.append((match, document.place(number)))
        elif _ALL_FINISHED.search(line):
            tracker.all_finished = document.place(number)
    # Beside "Stage", a word such as "Phase" names a round of several stages.
    for match, place in [each for each in stated if "stage" in each[0][0][:18].lower()] or stated:
        _read_stage_line(match, place, tracker)
    return tracker


def _read_stage_line(match: re.Match[str], place: Place, tracker: Tracker) -> None:
    rest = re.sub(r"\([^()]*\)", "", _SET_OFF_STATUS.sub(r": \1", unmarked(match[4][:400])))
    parts = [part for part in re.split(r":| [-–—] ", rest) if part.strip()]
    # After a colon comes the status; a stage named `Complete the API` before one is only a name.
    has_name = bool(parts) and not rest.lstrip().startswith(":") and ":" in rest
    status = next(iter(parts[1:] if has_name else parts), "")
    if state_of(status) is None and len(parts) > 1 and len(parts[-1].split()) <= 2:
        status = parts[-1]
    is_name = re.match(r"\W*complete (?:the|an?)\b", status, re.I)
    stages = [str(n) for n in range(int(match[2]), int(match[3]) + 1)] if match[3] and match[2].isdigit() else []
    for stage in stages or [unpadded(match[2])]:
        if (state_of(status) == "done" and not is_name) or _ALL_FINISHED.match(status.strip()):
            tracker.complete[stage] = place
        else:
            tracker.complete.pop(stage, None)


def _read_table(document: Document, table: Table, tracker: Tracker) -> None:
    def problem(line: int, message: str) -> None:
        tracker.problems.append(Problem(path=document.path, line=line, message=message))

    id_column = next((name for name in table.columns if _mostly(table, name, _ROW_ID.match)), None)
    has_owners = table.has(*_AGENT_COLUMNS)
    if id_column and (table.has(*_TASK_COLUMNS) or id_column == table.columns[0]):
        status_column = next((name for name in _STATUS_COLUMNS if table.has(name)), None) or next(
            (name for name in table.columns if _mostly(table, name, state_of)), None
        )
        if not status_column:
            problem(table.line, "this table lists tasks but has no Status column")
            return
        for row in table.rows:
            source = (document.path, row.line, document.lines[row.line - 1], tuple(row.cells.items()))
            if not (task := document.part(_tracked, id_column, status_column, *source)):
                problem(row.line, "this row has no task id such as 2.1")
                continue
            if task.state == "unknown":
                problem(row.line, f"task {task.id} has a status that is not understood: {task.status!r}")
            # A later table without owners is commentary, such as a list of merges.
            if task.id not in tracker.rows or has_owners or not tracker.rows[task.id].agent:
                tracker.rows[task.id] = task
    elif table.has("task") and table.has(*_STATUS_COLUMNS) and table.rows:
        problem(table.rows[0].line, "this table has no task ids such as 2.1")
    elif table.has("instance", "conversation", "instância") and table.has(*_AGENT_COLUMNS):
        for row in table.rows:
            name, instance = slug(row.get(*_AGENT_COLUMNS)), re.search(r"\d{1,4}", row.get("instance", "conversation"))
            notes = one_line(unmarked(row.get("notes", "context")))
            if name:
                tracker.workers[name] = Agent(name=name, instance=instance[0] if instance else "", notes=notes)
    elif table.has("repository"):
        tracker.repositories += [
            Repository(name=unmarked(row.get("repository")), base=_branch(row.get("base branch"))) for row in table.rows
        ]
    elif table.columns[0] == "stage" and table.has(*_STATUS_COLUMNS):
        for row in table.rows:
            if (stage := re.search(r"\d{1,4}", row.get("stage"))) and state_of(row.get(*_STATUS_COLUMNS)) == "done":
                tracker.complete[unpadded(stage[0])] = document.place(row.line)


def _mostly(table: Table, column: str, reads: Callable[[str], object]) -> bool:
    cells = [unmarked(row.get(column)[:200]) for row in table.rows[:20]]
    return bool(cells) and sum(bool(reads(cell)) for cell in cells) * 2 >= len(cells)


def _tracked(
    id_column: str, status_column: str, path: str, line: int, text: str, cells: tuple[tuple[str, str], ...]
) -> TrackedTask | None:
    row = Row(line, dict(cells))
    if not (match := _ROW_ID.match(unmarked(row.get(id_column)[:400]))):
        return None
    cell = row.get(status_column)
    state, status = state_of(cell[:200]) or "unknown", one_line(unmarked(cell[:1000]), 200)
    waits_for = tuple(ids_in(status.partition("(")[0])) if state == "waiting" else ()
    return TrackedTask(
        id=unpadded(match[1]),
        title=one_line(unmarked(row.get("name", "title", "description")) or match[2]),
        status=status,
        state=state,
        agent=slug(row.get(*_AGENT_COLUMNS)),
        branch=_branch(row.get("branch")),
        waits_for=waits_for,
        place=Place(path=path, line=line, quote=one_line(text)),
    )


def _branch(cell: str) -> str:
    """A cell that is a name, perhaps with a remark after it. Other prose names no branch."""
    name = re.split(r" \(| [-–—] ", unmarked(cell[:400]))[0]
    return name if _BRANCH.fullmatch(name) else ""
