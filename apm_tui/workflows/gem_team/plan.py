"""plan.yaml of any period, as waves of tasks."""

import re
from dataclasses import dataclass
from itertools import groupby

from apm_tui.documents.document import Document
from apm_tui.documents.status_words import state_of
from apm_tui.documents.tree import Node
from apm_tui.model import SETTLED, Problem, Stage, State, Task
from apm_tui.support.plain import one_line
from apm_tui.workflows.presenting import digest_page
from apm_tui.workflows.protocol import Keys

MOST_RETRIES = 3

_WAVE_KEY = re.compile(r"wave[_ -]?\d{1,4}")
_SHOWN_APART = ("description", "acceptance_criteria", "verification", "result", "results", "handoff", "retries_used")


@dataclass(frozen=True)
class GemPlan:
    data: Node
    stages: tuple[Stage, ...]
    nodes: dict[str, Node]  # by task key
    problems: list[Problem]

    @property
    def tasks(self) -> list[Task]:
        return [task for stage in self.stages for task in stage.tasks]


def read_plan(document: Document) -> GemPlan:
    data, fault = document.yaml
    problems = document.problems(fault)
    listed = []
    for node, wave in _task_nodes(data):
        if _id(node):
            listed.append((node, wave))
        elif node.fields:
            problems.append(Problem(path=document.path, line=node.line, message="this task has no id"))
    waves = _waves(listed)
    keys, nodes, stages = Keys(), {}, []
    settled = {_id(node) for node, _ in listed if state_of(node.get("status").text) in SETTLED}
    known = {_id(node) for node, _ in listed}
    is_current = True
    for wave, members in groupby(sorted(zip(waves, listed, strict=True), key=lambda pair: pair[0]), lambda p: p[0]):
        tasks = []
        for _, (node, _) in members:
            can_start = is_current and settled.issuperset(known.intersection(_dependencies(node)))
            task = _task(document, node, keys.for_id(_id(node)), can_start)
            if task.state == "unknown" and task.status:
                message = f"task {task.id} has a status that is not understood: {task.status!r}"
                problems.append(Problem(path=document.path, line=node.get("status").line, message=message))
            nodes[task.key] = node
            tasks.append(task)
        is_current &= all(task.state in SETTLED for task in tasks)
        stages.append(Stage(id=str(wave), title=f"Wave {wave}", tasks=tuple(tasks)))
    if not listed:
        message = "no task was found under `tasks`, `waves` or `wave_1`"
        problems.append(Problem(path=document.path, line=data.get("tasks", "waves").line, message=message))
    return GemPlan(data, tuple(stages), nodes, problems)


def _id(node: Node) -> str:
    return one_line(node.get("id", "task_id").text, 80)


def _dependencies(node: Node) -> tuple[str, ...]:
    names = node.get("dependencies", "depends_on", "deps").texts
    return tuple(one_line(name, 80) for name in names if name.lower() not in ("none", "[]"))


def _number(text: str) -> int | None:
    return int(match[0]) if (match := re.search(r"\d{1,6}", text)) else None


def _task_nodes(data: Node) -> list[tuple[Node, int | None]]:
    if any(item.fields for item in data.get("tasks").items):
        return [(node, _number(node.get("wave").text)) for node in data.get("tasks").items]
    waves = data.get("waves")
    groups = [(wave.get("wave", "id", "number").text or str(n), wave) for n, wave in enumerate(waves.items, 1)]
    groups += waves.fields.items()
    for holder in (data.get("tasks"), data):
        groups += [(name, wave) for name, wave in holder.fields.items() if _WAVE_KEY.fullmatch(name)]
    return [(node, _number(name)) for name, wave in groups for node in wave.get("tasks").items or wave.items]


def _waves(listed: list[tuple[Node, int | None]]) -> list[int]:
    """A task without a wave comes one after the latest task above it that it needs."""
    levels: dict[str, int] = {}
    waves = []
    for node, wave in listed:
        level = 1 + max((levels.get(name, 0) for name in _dependencies(node)), default=0) if wave is None else wave
        levels[_id(node)] = level
        waves.append(level)
    return waves


def has_retries_left(node: Node) -> bool:
    return (_number(node.get("retries_used").text) or 0) < MOST_RETRIES


def _state(node: Node) -> State:
    """The orchestrator replans and retries by itself, so those are work under way."""
    status = node.get("status").text.lower()
    if status == "needs_replan" or (status == "needs_retry" and has_retries_left(node)):
        return "active"
    return "blocked" if status.startswith("needs") else state_of(status) or "unknown"


def _task(document: Document, node: Node, key: str, can_start: bool) -> Task:
    status = node.get("status")
    state = _state(node)
    if state in ("waiting", "ready"):
        state = "ready" if can_start else "waiting"
    criteria = node.get("acceptance_criteria", "verification")
    retries = node.get("retries_used").text
    sections = {
        "Description": node.get("description"),
        "Acceptance criteria": criteria,
        "Result": node.get("result", "results"),
        "Handoff": node.get("handoff"),
        "Retries": Node(text=f"{retries} of {MOST_RETRIES} used" if retries else ""),
        "Details": Node(fields={name: value for name, value in node.fields.items() if name not in _SHOWN_APART}),
    }
    brief = digest_page("Brief", sections, source=document.page("Plan", node.line, node.end))
    title = one_line(node.get("title", "name", "description").text, 160)
    return Task(
        key=key,
        id=_id(node),
        title=f"{title} (retry {retries})" if retries.strip("0") else title,
        state=state,
        status=one_line(status.text, 80),
        agent=one_line(node.get("agent", "assigned_agent", "owner").text, 60),
        depends_on=_dependencies(node),
        place=document.place(status.line),
        planned=document.place(node.get("dependencies", "depends_on", "deps").line),
        criteria="\n".join(f"- {item.flat()}" for item in criteria.items) or criteria.flat(),
        pages=(brief,),
    )
