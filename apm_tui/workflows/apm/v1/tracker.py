"""tracker.md, the authority on task state. What it does not say plainly is unknown, with the line that caused that."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from apm_tui.documents.document import Document
from apm_tui.documents.status_words import state_of
from apm_tui.model import SETTLED, Agent, Place, Problem, Repository
from apm_tui.support.plain import one_line, unmarked
from apm_tui.support.reuse import Origin
from apm_tui.workflows.apm.task_ids import STAGE_WORD, stage_of, unpadded
from apm_tui.workflows.apm.v1.tracker_lines import TrackerLine, tracker_lines
from apm_tui.workflows.apm.v1.tracker_rows import TrackedTask, as_planned, from_list_item
from apm_tui.workflows.apm.v1.tracker_tables import read_tables

_STAGE_LINE = re.compile(
    rf"[\W_]{{0,10}}{STAGE_WORD}s?\s{{0,3}}(?P<id>\d{{1,4}}[a-z]?)"
    r"(?: ?[-–] ?(?P<last>\d{1,4})(?=\W*:))?\b(?P<rest>.*)",
    re.I,
)
_ALL_FINISHED = re.compile(r"\ball (?:\d+ )?(?:stages|tasks) (?:are |were )?(?:complete|finished|done)", re.I)
_SET_OFF_STATUS = re.compile(r"(?<![:\s])\s*[(\[✅✓✔]\s?(completed?|done|finished)[)\]]?\s*$", re.I)
_ANY_NUMBERED = re.compile(r"(?<![\d.])\d{1,4}\.\d{1,4}[a-z]?(?![\d.])")


@dataclass(eq=False)
class Tracker(Origin):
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

    @cached_property
    def listed_stages(self) -> set[str]:
        """The ids of those that have rows."""
        return {stage_of(task_id) for task_id in self.rows}


def read_tracker(document: Document, planned: frozenset[str]) -> Tracker:
    """`planned` holds the ids of the plan's tasks."""
    tracker = _Reading(document, planned).tracker
    document.free_lines()
    return tracker


def filled_title(document: Document | None) -> str:
    """A scaffold's title is a placeholder in angle brackets."""
    title = one_line(document.front.get("title").text, 120) if document else ""
    return "" if title.startswith("<") else title


class _Reading:
    def __init__(self, document: Document, planned: frozenset[str]) -> None:
        self.document, self.planned = document, planned
        self.tracker = Tracker(title=filled_title(document), problems=document.problems(document.front_matter.fault))
        if (completed := document.front.get("completed_at")).text[:1].isdigit():
            self.tracker.completed_at = document.place(completed.line)
        lines = list(tracker_lines(document))
        current = [line for line in lines if line.standing == "current"]
        self.unread: list[int] = []  # lines that are meant to give a task's state, but could not be read
        for row in self._rows_in(current):
            self._add(row)
        self._doubt_what_unread_lines_name()
        self._read_stage_lines([line for line in lines if line.standing != "notes"])
        for row in self._rows_in([line for line in lines if line.standing == "history"]):
            if row.state in SETTLED:  # of history, only that can still be true
                self.tracker.rows.setdefault(row.id, row)
        for row in list(self.tracker.rows.values()):
            if row.state not in SETTLED and not row.doubt and (stage := self.tracker.complete.get(stage_of(row.id))):
                self._doubt(row, f"is {row.status} here, but its stage is complete on line {stage.line}")
        for row in self.tracker.rows.values():
            if row.doubt:
                self._problem(row.place.line, f"task {row.id} {row.doubt}")

    def _problem(self, line: int, message: str) -> None:
        self.tracker.problems.append(Problem(path=self.document.path, line=line, message=message))

    def _doubt(self, row: TrackedTask, doubt: str) -> None:
        self.tracker.rows[row.id] = replace(row, state="unknown", doubt=doubt)

    def _add(self, row: TrackedTask) -> None:
        earlier = self.tracker.rows.get(row.id)
        if earlier is None:
            self.tracker.rows[row.id] = row
        elif earlier.doubt or (row.doubt and earlier.state in SETTLED):
            return  # Done is final, and a later table may be commentary, such as a list of merges
        elif row.doubt:
            self.tracker.rows[row.id] = replace(row, agent=row.agent or earlier.agent)
        elif (row.state in SETTLED) != (earlier.state in SETTLED):
            self._doubt(earlier, f"is {earlier.status} here, but {row.status} on line {row.place.line}")
        elif row.agent or not earlier.agent:
            self.tracker.rows[row.id] = row

    def _doubt_what_unread_lines_name(self) -> None:
        """The row that could be read may be the older of the two."""
        for number in self.unread:
            for task_id in _ANY_NUMBERED.findall(self.document.lines[number - 1]):
                if (row := self.tracker.rows.get(task_id)) and row.state not in SETTLED and not row.doubt:
                    self._doubt(row, f"is {row.status} here, but line {number} speaks of it too and cannot be read")

    def _rows_in(self, lines: list[TrackerLine]) -> list[TrackedTask]:
        """Also takes in what else their tables say."""
        rows, tracker = [], self.tracker
        for block in read_tables(self.document, lines, self.planned):
            rows += block.rows
            tracker.complete |= block.complete
            tracker.workers |= block.workers
            tracker.repositories += block.repositories
            tracker.problems += block.problems
            self.unread += block.unread
        items = (from_list_item(self.document.path, line.number, line.text) for line in lines if line.text[:1] != "|")
        listed = (as_planned(item, self.planned) for item in items if item)
        return [*rows, *(item for item in listed if item.id in self.planned or not self.planned)]

    def _read_stage_lines(self, lines: list[TrackerLine]) -> None:
        stated = []
        for line in lines:
            if "|" in line.text[:4]:
                continue
            if match := _STAGE_LINE.match(line.text):
                stated.append((match, line))
            elif line.standing == "current" and _ALL_FINISHED.search(line.text):
                self.tracker.all_finished = self.document.place(line.number)
        # Beside "Stage", a word such as "Phase" names a round of several stages.
        of_stages = [(match, line) for match, line in stated if "stage" in line.text[:18].lower()] or stated
        for match, line in sorted(of_stages, key=lambda pair: pair[1].standing == "current"):
            stages = [unpadded(match["id"])]
            if match["last"] and match["id"].isdigit():
                stages = [str(number) for number in range(int(match["id"]), int(match["last"]) + 1)]
            for stage in stages:
                if _says_complete(match["rest"]):
                    self.tracker.complete[stage] = self.document.place(line.number)
                elif line.standing == "current":
                    self.tracker.complete.pop(stage, None)


def _says_complete(rest_of_line: str) -> bool:
    rest = re.sub(r"\([^()]*\)", "", _SET_OFF_STATUS.sub(r": \1", unmarked(rest_of_line[:400])))
    parts = [part for part in re.split(r":| [-–—] ", rest) if part.strip()]
    # After a colon comes the status; what stands before one is only the stage's name.
    has_name = bool(parts) and not rest.lstrip().startswith(":") and ":" in rest
    status = next(iter(parts[1:] if has_name else parts), "")
    if state_of(status) is None and len(parts) > 1 and len(parts[-1].split()) <= 2:
        status = parts[-1]
    return state_of(status) == "done" or bool(_ALL_FINISHED.match(status.strip()))
