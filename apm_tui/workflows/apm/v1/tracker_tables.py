"""The tables of a tracker: of tasks, stages, Workers and repositories."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby

from apm_tui.documents.document import Document
from apm_tui.documents.status_words import state_of
from apm_tui.documents.tables import Table, find_tables
from apm_tui.model import Agent, Place, Problem, Repository
from apm_tui.support.plain import one_line, unmarked
from apm_tui.workflows.apm.task_ids import slug, unpadded
from apm_tui.workflows.apm.v1 import tracker_rows
from apm_tui.workflows.apm.v1.tracker_lines import TrackerLine
from apm_tui.workflows.apm.v1.tracker_rows import (
    AGENT_COLUMNS,
    STATUS_COLUMNS,
    TASK_COLUMNS,
    Columns,
    TrackedTask,
    as_planned,
    branch_in,
)

_INSTANCE_COLUMNS = ("instance", "conversation", "instância")


def read_tables(document: Document, lines: Iterable[TrackerLine], planned: frozenset[str]) -> Iterator["TableBlock"]:
    """A block that an edit has left as it was is not read again."""
    for is_table, group in groupby(lines, lambda line: "|" in line.text or not line.text.strip()):
        if is_table:
            block = tuple(group)
            source = (planned, block[0], len(block), document.excerpt(block[0].number, block[-1].number))
            yield document.part(source, partial(TableBlock, document, block, planned))


class TableBlock:
    """What the tables between two lines of prose say. It keeps no document, since it outlives its own."""

    def __init__(self, document: Document, lines: Iterable[TrackerLine], planned: frozenset[str]) -> None:
        self.path = document.path
        self.rows: list[TrackedTask] = []
        self.complete: dict[str, Place] = {}  # by stage id
        self.workers: dict[str, Agent] = {}
        self.repositories: list[Repository] = []
        self.problems: list[Problem] = []
        self.unread: list[int] = []  # lines that are meant to give a task's state, but could not be read
        for table in find_tables((line.number, line.text) for line in lines):
            self._read_table(document, table, planned)

    def _problem(self, line: int, message: str) -> None:
        self.problems.append(Problem(path=self.path, line=line, message=message))

    def _read_table(self, document: Document, table: Table, planned: frozenset[str]) -> None:
        if table.has(*_INSTANCE_COLUMNS) and table.has(*AGENT_COLUMNS) and not table.has("task"):
            self._read_workers(table)
        elif columns := tracker_rows.task_columns(table, planned):
            self.rows += [as_planned(row, planned) for row in self._read_tasks(document, table, columns)]
        elif table.has("task") and table.has(*STATUS_COLUMNS) and table.rows:
            self._problem(table.rows[0].line, "this table has no task ids such as 2.1")
            self.unread += [row.line for row in table.rows]
        elif table.has("repository"):
            for row in table.rows:
                name, base = unmarked(row.get("repository")), branch_in(row.get("base branch"))
                self.repositories.append(Repository(name=name, base=base))
        elif table.columns[0] == "stage" and table.has(*STATUS_COLUMNS):
            for row in table.rows:
                if (stage := re.search(r"\d{1,4}", row.get("stage"))) and state_of(row.get(*STATUS_COLUMNS)) == "done":
                    self.complete[unpadded(stage[0])] = document.place(row.line)
        elif table.rows and (table.has(*TASK_COLUMNS) or tracker_rows.status_columns(table)):
            self.unread += [row.line for row in table.rows]

    def _read_tasks(self, document: Document, table: Table, candidates: list[str]) -> list[TrackedTask]:
        rows, header = [], tuple(table.columns)
        if len(candidates) > 1:
            self._problem(table.line, f"the task could be in any of these columns: {', '.join(candidates)}")
        elif not (status := tracker_rows.status_columns(table)):
            self._problem(table.line, "this table lists tasks but has no Status column")
        else:
            columns = Columns(candidates[0], status)
            for row in table.rows:
                text = document.lines[row.line - 1]
                read = partial(tracker_rows.from_row, columns, row, document.path, text)
                if task := document.part((row.line, text, header, columns), read):
                    rows.append(task)
                else:
                    self._problem(row.line, "this row has no task id such as 2.1")
                    self.unread.append(row.line)
            return rows
        self.unread += [row.line for row in table.rows]
        return rows

    def _read_workers(self, table: Table) -> None:
        for row in table.rows:
            name, instance = slug(row.get(*AGENT_COLUMNS)), re.search(r"\d{1,4}", row.get(*_INSTANCE_COLUMNS))
            notes = one_line(unmarked(row.get("notes", "context")))
            if name:
                self.workers[name] = Agent(name=name, instance=instance[0] if instance else "", notes=notes)
