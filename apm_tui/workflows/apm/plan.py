"""The plan of either version: split at its headings into stages and tasks."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from apm_tui.documents.document import Document, Heading
from apm_tui.model import Page, Problem
from apm_tui.support.plain import lines_in_common, unmarked
from apm_tui.workflows.apm.plan_entries import STATUS_MARK, PlannedTask, read_entry
from apm_tui.workflows.apm.task_ids import ID, STAGE_WORD, TASK_WORD, slug, stage_of, unpadded
from apm_tui.workflows.protocol import Keys

_STAGE = re.compile(rf"\W{{0,6}}{STAGE_WORD} ?(\d{{1,4}}(?:\.\d{{1,3}})?[A-Za-z]?)\b(\W{{0,4}})(.*)", re.I)
_TASK = re.compile(rf"\W{{0,6}}{TASK_WORD} ?({ID})(?![\w])[\s:.–—│|\ufffd-]*(.*)", re.I)
_MEANT_AS_TASK = re.compile(rf"\W{{0,6}}{TASK_WORD} \S*\d", re.I)
_WORKERS = r"^\W*(worker|agents)"


class _StageStart(NamedTuple):
    """A stage's heading that no earlier section reaches past, and how much was found above it."""

    line: int
    stage_count: int
    entry_count: int
    problem_count: int


@dataclass(eq=False)
class Plan:
    stages: list[tuple[str, str]] = field(default_factory=list)  # id and title
    entries: list[PlannedTask] = field(default_factory=list)
    workers: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    ids: frozenset[str] = frozenset()  # of its tasks
    starts: list[_StageStart] = field(default_factory=list)  # where a reading of its next version can begin


def read_plan(document: Document) -> Plan:
    """The stages above an edit, which in a long run are the finished ones, are not read again."""
    # The earlier plan is kept under this, since front matter that ends elsewhere hides other lines.
    front_matter = (document.front_matter.span, document.front_matter.fault)
    earlier: tuple[str, Plan] | None = document.earlier_part(front_matter)
    plan = _read_from_the_edit(document, *earlier) if earlier else None
    if plan is None:
        plan = _read_from_the_top(document)
    plan.entries = [_with_whole_stages(entry, plan) if entry.whole_stages else entry for entry in plan.entries]
    plan.ids = frozenset(entry.id for entry in plan.entries)
    document.keep_part(front_matter, (document.text, plan))
    document.free_lines()
    return plan


def _read_from_the_top(document: Document) -> Plan:
    plan, section = Plan(problems=document.problems(document.front_matter.fault)), document.section(_WORKERS)
    for table in document.tables(section) if section else []:
        plan.workers += [name for row in table.rows if (name := slug(row.get("worker", "worker group", "agent")))]
    _read_headings(document, document.headings, plan)
    plan.starts = [start for start in plan.starts if not section or start.line > section.end]
    return plan


def _read_from_the_edit(document: Document, earlier_text: str, earlier: Plan) -> Plan | None:
    """None where the edit may bear on all that is above it."""
    unchanged = lines_in_common(earlier_text, document.text)
    if not (starts := [start for start in earlier.starts if start.line <= unchanged]):
        return None
    start = starts.pop()
    headings = document.headings_from(start.line)
    if any(re.match(_WORKERS, heading.title, re.I) for heading in headings):
        return None
    plan = Plan(
        stages=earlier.stages[: start.stage_count],
        entries=earlier.entries[: start.entry_count],
        workers=earlier.workers,
        problems=earlier.problems[: start.problem_count],
        starts=starts,
    )
    for entry in plan.entries:  # for a later edit further up
        document.keep_part(entry.page.content, entry)
    _read_headings(document, headings, plan)
    return plan


def _read_headings(document: Document, headings: list[Heading], plan: Plan) -> None:
    """Add what they open to the plan."""
    keys, stage_end, task_end = Keys(entry.id for entry in plan.entries), 0, 0
    for heading in headings:
        title = unmarked(heading.title)
        if task := _TASK.match(title):
            task_id, task_end = unpadded(task[1]), max(task_end, heading.end)
            if heading.line > stage_end and (not plan.stages or plan.stages[-1][0] != stage_of(task_id)):
                plan.stages.append((stage_of(task_id), ""))
            plan.entries.append(_entry(document, heading, plan, keys.for_id(task_id), task_id, task[2]))
        elif stage := _STAGE.match(title):
            # `## Phase 1 Dependencies` speaks about a stage; it does not open one.
            if heading.level > 1 and (stage[2].strip() or unpadded(stage[1]) not in dict(plan.stages)):
                if heading.line > task_end:
                    found = len(plan.stages), len(plan.entries), len(plan.problems)
                    plan.starts.append(_StageStart(heading.line, *found))
                plan.stages.append((unpadded(stage[1]), STATUS_MARK.split(stage[3])[0].strip(" :-–—")))
                stage_end = heading.end
        elif _MEANT_AS_TASK.match(title):
            message = "this heading has no task id such as 2.1, so it is not shown as a task"
            plan.problems.append(Problem(path=document.path, line=heading.line, message=message))


def _entry(document: Document, heading: Heading, plan: Plan, key: str, task_id: str, rest: str) -> PlannedTask:
    """An entry that an edit has only moved is not read again."""
    text, stage = document.excerpt(heading.line, heading.end), len(plan.stages) - 1
    entry: PlannedTask | None = document.earlier_part(text)
    if entry and entry.workers != plan.workers:
        entry = None
    if entry is None or (entry.key, entry.stage, entry.page.line) != (key, stage, heading.line):
        page = Page(label="Plan", content=text, path=document.path, line=heading.line)
        place = document.place(heading.line)
        if entry is None:
            entry = read_entry(key, task_id, stage, page, place, rest, plan.workers)
        else:
            entry = replace(entry, key=key, stage=stage, page=page, place=place)
    document.keep_part(entry.page.content, entry)  # under the entry's own copy of the text
    return entry


def _with_whole_stages(entry: PlannedTask, plan: Plan) -> PlannedTask:
    earlier = (other for other in plan.entries if other.place.line < entry.place.line)
    needed = (other.id for other in earlier if plan.stages[other.stage][0] in entry.whole_stages)
    return replace(entry, depends_on=tuple(dict.fromkeys(needed)))
