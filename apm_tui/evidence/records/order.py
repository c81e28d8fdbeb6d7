"""Rules about order that hold in every framework. A run's `weights` says which apply, and how much."""

from collections.abc import Iterator

from apm_tui.model import SETTLED, Flag, Place, Run, Task, raise_flag
from apm_tui.model.dependencies import Dependencies

_STARTED = ("active", "review")

Fault = tuple[str, str, Place | None, Task]


def check_order(run: Run) -> list[Flag]:
    graph = Dependencies(run.tasks)
    faults = (*_plan_faults(run, graph), *_dependency_faults(run, graph), *_stage_faults(run))
    return [
        raise_flag(rule, run.weights[rule], message, place, task)
        for rule, message, place, task in faults
        if rule in run.weights
    ]


def _plan_faults(run: Run, graph: Dependencies) -> Iterator[Fault]:
    stage_of = {task.key: index for index, stage in enumerate(run.stages) for task in stage.tasks}
    first: dict[str, Task] = {}
    for task in run.tasks:
        # An id may be used again in a later round, once the first task that bore it is settled.
        if (earlier := first.setdefault(task.id, task)) is not task:
            if earlier.state not in SETTLED or stage_of[earlier.key] == stage_of[task.key]:
                yield "repeated-id", f"Two tasks have the id {task.id}", task.planned, task
            first[task.id] = task
    for task in run.tasks:
        if task.state == "skipped" or (task.state == "done" and run.reviewed):
            continue
        if unknown := [name for name in task.depends_on if name not in first]:
            message = f"{task.id} depends on {', '.join(unknown)}, which is not a task"
            yield "unknown-dependency", message, task.planned, task
        if later := [graph.tasks[key].id for key in graph.waits_for(task.key) if stage_of[key] > stage_of[task.key]]:
            message = f"{task.id} depends on {', '.join(later)}, in a later {run.words.stage.lower()}"
            yield "later-dependency", message, task.planned, task
    if (cycle := graph.cycle()) and any(map(graph.is_open, cycle)):
        task = graph.tasks[cycle[0]]
        path = " → ".join(graph.tasks[key].id for key in cycle)
        yield "dependency-cycle", f"These wait for each other: {path}", task.planned, task


def _dependency_faults(run: Run, graph: Dependencies) -> Iterator[Fault]:
    open_ids = {task.id for task in run.tasks if task.state not in SETTLED}
    for task in run.tasks:
        if open_ids.isdisjoint(task.depends_on) or task.inferred or task.state not in ("done", *_STARTED):
            continue
        needed = [graph.tasks[key] for key in graph.waits_for(task.key)]
        needed = [other for other in needed if other.state != "unknown"]
        if task.state in _STARTED:  # a chain sent to one agent as a batch
            needed = [other for other in needed if other.agent != task.agent or other.state not in _STARTED]
        if needed:
            rule, verb = ("done-before", "is done") if task.state == "done" else ("started-before", "has started")
            names = ", ".join(f"{other.id} ({other.status or other.state})" for other in needed)
            yield f"{rule}-dependency", f"{task.id} {verb}, but it depends on {names}", task.place, task


def _stage_faults(run: Run) -> Iterator[Fault]:
    behind: Task | None = None
    for stage in run.stages:
        for task in stage.tasks if behind else ():
            if behind and not task.inferred and task.state in ("done", *_STARTED):
                rule, verb = ("done-before", "is done") if task.state == "done" else ("started-before", "has started")
                message = f"{task.id} {verb}, but {behind.id} of an earlier {run.words.stage.lower()} is unfinished"
                yield f"{rule}-stage", message, task.place, task
        unfinished = (task for task in stage.tasks if task.state not in (*SETTLED, "unknown") and task.status)
        behind = behind or next(unfinished, None)
