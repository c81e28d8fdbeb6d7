"""Plan, tracker and index merged into the tasks of a run."""

import re
from dataclasses import replace
from typing import NamedTuple

from apm_tui.documents.document import Document
from apm_tui.model import SETTLED, Place, Stage, State, Task
from apm_tui.support.plain import natural, unmarked
from apm_tui.workflows.apm.plan import Plan
from apm_tui.workflows.apm.plan_entries import PlannedTask
from apm_tui.workflows.apm.task_ids import STAGE_WORD, likeness, stage_of, unpadded
from apm_tui.workflows.apm.v1.tracker import Tracker
from apm_tui.workflows.apm.v1.tracker_rows import TrackedTask

_SUMMARY = re.compile(rf"{STAGE_WORD} (\d{{1,4}})\b\W*(.*)", re.I)


class _Finished(NamedTuple):
    place: Place  # where the stage is said to be finished
    inferred: bool


def read_summaries(index: Document) -> list[tuple[str, str, Place]]:
    """The index has a summary for each finished stage: its id, title and place."""
    matches = ((_SUMMARY.match(unmarked(heading.title)), heading.line) for heading in index.headings)
    return [(unpadded(match[1]), match[2], index.place(line)) for match, line in matches if match]


def merge(tracker: Tracker, plan: Plan, summaries: list[tuple[str, str, Place]]) -> list[Stage]:
    members: list[list[Task]] = [[] for _ in plan.stages]
    unfinished = {stage_of(row.id) for row in tracker.rows.values() if row.state not in SETTLED}
    finished = [_finished(stage_id, title, tracker, unfinished, summaries) for stage_id, title in plan.stages]
    # Where a plan uses an id again for a later round, the tracker speaks of the latest.
    latest = {entry.id: entry.key for entry in plan.entries}
    settled = {row.id for row in tracker.rows.values() if row.state in SETTLED}
    settled |= {entry.id for entry in plan.entries if entry.id not in tracker.rows and finished[entry.stage]}
    first_open = min((entry.stage for entry in plan.entries if entry.id not in settled), default=0)
    for entry in plan.entries:
        row = tracker.rows.get(entry.id) if latest[entry.id] == entry.key else None
        can_start = tracker.started and entry.stage == first_open and settled.issuperset(entry.depends_on)
        members[entry.stage].append(entry.once(_planned, row, finished[entry.stage], can_start))
    named = zip(plan.stages, members, strict=True)
    stages = [Stage(id=stage_id, title=title, tasks=tuple(tasks)) for (stage_id, title), tasks in named]
    return _with_unplanned(stages, tracker, latest)


def left_behind(stages: list[Stage], tracker: Tracker) -> list[Stage]:
    """Stages that the tracker says nothing of, though it has gone on to a later one."""
    first = next((n for n, stage in enumerate(stages) if any(task.id in tracker.rows for task in stage.tasks)), 0)
    return [stage for stage in stages[:first] if not any(task.status for task in stage.tasks)]


def _finished(
    stage_id: str, title: str, tracker: Tracker, unfinished: set[str], summaries: list[tuple[str, str, Place]]
) -> _Finished | None:
    if place := tracker.complete.get(stage_id):
        return _Finished(place, inferred=False)
    if stage_id in unfinished:
        return None
    if tracker.completed_at and not unfinished:
        return _Finished(tracker.completed_at, inferred=False)
    if tracker.all_finished and not tracker.rows:
        return _Finished(tracker.all_finished, inferred=True)
    matching = (place for i, name, place in summaries if i == stage_id and likeness(name, title) > 0.6)
    return _Finished(place, inferred=True) if tracker.title and (place := next(matching, None)) else None


def _planned(entry: PlannedTask, row: TrackedTask | None, finished: _Finished | None, can_start: bool) -> Task:
    state: State
    if row:
        state, status, place, inferred = row.state, row.status, row.place, False
    elif finished:
        state, status, (place, inferred) = "done", "Complete", finished
    else:
        state, status, place, inferred = "ready" if can_start else "waiting", "", entry.place, True
    return Task(
        key=entry.key,
        id=entry.id,
        title=entry.title,
        state=state,
        status=status,
        agent=(row and row.agent) or entry.agent,
        branch=row.branch if row else "",
        depends_on=entry.depends_on or (row.waits_for if row else ()),
        inferred=inferred,
        place=place,
        planned=entry.place,
        objective=entry.objective,
        criteria=entry.criteria,
        output=entry.output,
        next_action=row.next_action if row else "",
        pages=(entry.page,),
    )


def _with_unplanned(stages: list[Stage], tracker: Tracker, planned: dict[str, str]) -> list[Stage]:
    extra: dict[str, list[Task]] = {}
    for row in tracker.rows.values():
        if row.id not in planned:
            task = Task(
                key=row.id,
                id=row.id,
                title=row.title or "(not in the plan)",
                state=row.state,
                status=row.status,
                agent=row.agent,
                branch=row.branch,
                next_action=row.next_action,
                depends_on=row.waits_for,
                place=row.place,
            )
            extra.setdefault(stage_of(row.id), []).append(task)
    merged = []
    for stage in reversed(stages):
        if stage.id in extra:
            tasks = sorted([*stage.tasks, *extra.pop(stage.id)], key=lambda task: natural(task.id))
            stage = replace(stage, tasks=tuple(tasks))
        merged.append(stage)
    added = [Stage(id=stage_id, title="", tasks=tuple(extra[stage_id])) for stage_id in sorted(extra, key=natural)]
    return [stage for stage in (*reversed(merged), *added) if stage.tasks]
