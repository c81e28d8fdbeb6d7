"""One APM v0.5 run, put together from its plan and Memory folder."""

import re
from collections import defaultdict
from dataclasses import replace
from posixpath import basename, dirname

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.documents.status_words import state_of
from apm_tui.model import SETTLED, UNSTARTED, Agent, Message, Problem, Run, Stage, State, Task, Words
from apm_tui.support.plain import unmarked
from apm_tui.workflows.apm.installation import Installation
from apm_tui.workflows.apm.layout import V04_FOLDER
from apm_tui.workflows.apm.log_checks import check_sections
from apm_tui.workflows.apm.logs import TaskLog, id_in_file_name, read_log
from apm_tui.workflows.apm.plan import Plan, read_plan
from apm_tui.workflows.apm.plan_entries import PlannedTask
from apm_tui.workflows.apm.task_ids import STAGE_WORD, likeness, unpadded
from apm_tui.workflows.apm.v05 import turns
from apm_tui.workflows.protocol import Options

_WORDS = Words(framework="APM 0.5", stage="Phase", tracker="Plan", buses="Handovers")
_PHASE_SUMMARY = re.compile(rf"\W*{STAGE_WORD} ?(\d{{1,4}})\b(?=.*(?:summary|complete))(.*)", re.I)
_UNFINISHED = re.compile(r"in progress|partial|incomplete|not (?:yet )?(?:started|complete)|to be filled", re.I)
_UNFILLED = re.compile(r"\[To be filled|<Project Name>", re.I)


def read_run(files: Files, installation: Installation, options: Options) -> Run:
    plan_file = files.document(files.child(installation.folder, "Implementation_Plan.md"))
    memory = files.child(installation.folder, "Memory")
    root = files.document(files.child(memory, "Memory_Root.md"))
    plan = plan_file.once(read_plan) if plan_file else Plan()
    phases = [folder for folder in files.folders(memory) if basename(folder).lower() != "handovers"]
    paths = [path for folder in phases for path in files.files(folder, ".md") if basename(path).lower()[:4] == "task"]
    read = [document.once(read_log) for document in files.documents(paths if options.logs else ())]
    pairs = _assign([log for log in read if not log.blank and not _is_placeholder(log)], plan)
    latest = {entry.key: log for log, entry in sorted(pairs, key=lambda pair: _standing(*pair)) if entry}
    unread = set() if options.logs else {id_in_file_name(path) for path in paths if files.size(path)}
    stages = _stages(plan, latest, unread, _summarised(root, plan))
    tasks = {task.key: task for stage in stages for task in stage.tasks}
    logs = [replace(log.log, task_key=entry.key) if entry else log.log for log, entry in pairs]
    agents = list(dict.fromkeys(task.agent for task in tasks.values() if task.agent))
    managed = bool(paths) or bool(root and root.text.strip() and not _UNFILLED.search(root.text))
    problems = [*installation.problems, *plan.problems, *(problem for log in read for problem in log.problems)]
    planned = bool(plan.entries) or bool(plan_file and plan_file.text.strip() and not _UNFILLED.search(plan_file.text))
    if plan_file and planned and not plan.entries:
        message = "no task headings such as `### Task 1.1 – Title - Agent_Name` were found"
        problems.append(Problem(path=plan_file.path, message=message))
    has_turn = not installation.archived and (options.logs or not paths)
    actions = (
        turns.next_actions(installation.command_prefix, list(tasks.values()), logs, planned, managed)
        if has_turn
        else []
    )
    commands = [] if installation.archived else turns.palette(installation.command_prefix, agents)
    if installation.folder == V04_FOLDER:  # its prompts are pasted by hand: it has no commands
        actions, commands = [action for action in actions if action.kind != "start"], []
    return Run(
        id=installation.run_id,
        workflow="apm-0.5",
        key=f"apm:{installation.generation}",
        title=_title(plan_file) or _title(root) or files.root.name,
        words=_WORDS,
        stages=tuple(stages),
        logs=tuple(logs),
        messages=tuple(_handovers(files, memory)),
        agents=tuple(Agent(name=name) for name in ("manager", *agents)),
        actions=tuple(actions),
        commands=tuple(commands),
        documents=tuple(file.page(label) for label, file in (("Plan", plan_file), ("Memory Root", root)) if file),
        flags=tuple(flag for log, entry in pairs if entry for flag in check_sections(log, tasks[entry.key])),
        assistants=installation.assistants,
        # With no tracker, a task without a log may well be done, so order is only worth a note.
        weights={"done-before-dependency": "note", "dependency-cycle": "warning"} if options.logs else {},
        modified=max([plan_file.modified if plan_file else 0, *map(files.modified, paths)]),
        bookkeeping=(installation.folder.partition("/")[0],),
        reviewed=True,  # all but the newest log, which is offered for review
        finished=bool(tasks) and all(task.state in SETTLED for task in tasks.values()),
        bars_a_new_one=not installation.archived,
        archived=installation.archived,
        problems=(*problems, *files.take_problems()),
    )


def _title(document: Document | None) -> str:
    title = re.split(r"\W+(?:APM )?(?:Implementation Plan|Memory Root)", document.title)[0] if document else ""
    is_nameless = _UNFILLED.search(title) or title.startswith(("<", "Implementation Plan", "APM ", "Memory Root"))
    return "" if is_nameless else title


def _is_placeholder(log: TaskLog) -> bool:
    return state_of(log.log.status) in UNSTARTED


def _assign(logs: list[TaskLog], plan: Plan) -> list[tuple[TaskLog, PlannedTask | None]]:
    """Phase numbers get reused, so a log belongs to a task by its folder and title as well as its number."""
    by_id: dict[str, list[PlannedTask]] = defaultdict(list)
    for entry in plan.entries:
        by_id[entry.id.lower()].append(entry)

    def fit(log: TaskLog, entry: PlannedTask) -> float:
        return _title_fit(log, entry) + likeness(basename(dirname(log.log.page.path)), plan.stages[entry.stage][1])

    pairs = [(log, max(by_id[log.log.task.lower()], key=lambda e: fit(log, e), default=None)) for log in logs]
    best: dict[str, float] = defaultdict(float)
    for log, match in pairs:
        if match:
            best[match.key] = max(best[match.key], fit(log, match))
    return [(log, match if match and fit(log, match) * 2 >= best[match.key] else None) for log, match in pairs]


def _title_fit(log: TaskLog, entry: PlannedTask) -> float:
    return max(likeness(log.log.title, entry.title), likeness(basename(log.log.page.path), entry.title))


def _standing(log: TaskLog, entry: PlannedTask | None) -> tuple[bool, float, float]:
    """Of several logs for a task, the one that speaks for it sorts last."""
    return log.log.claim != "none", round(_title_fit(log, entry), 1) if entry else 0, log.log.modified


def _summarised(root: Document | None, plan: Plan) -> set[int]:
    """The indexes of the phases that the Memory Root has a summary of, which is written when one ends."""
    found = set()
    for heading in root.headings if root else ():
        match = _PHASE_SUMMARY.match(unmarked(heading.title))
        if not root or not match or _UNFINISHED.search(f"{heading.title} {root.body(heading)[:120]}"):
            continue
        same = [index for index, (phase, _) in enumerate(plan.stages) if phase == unpadded(match[1])]
        name = re.sub(r"(?i)summary|completed?", "", match[2])
        found |= {index for index in same if likeness(name, plan.stages[index][1]) >= 0.5 or not name.strip(" –-:()")}
    return found


def _stages(plan: Plan, logs: dict[str, TaskLog], unread: set[str], summarised: set[int]) -> list[Stage]:
    states = {entry.key: _reported(entry, logs.get(entry.key), unread) for entry in plan.entries}
    states |= {entry.key: "done" for entry in plan.entries if entry.stage in summarised and not states[entry.key]}
    unfinished = {entry.id for entry in plan.entries if states[entry.key] not in SETTLED}
    current = min((entry.stage for entry in plan.entries if states[entry.key] is None), default=0)
    members: list[list[Task]] = [[] for _ in plan.stages]
    for entry in plan.entries:
        log = logs.get(entry.key)
        can_start = entry.stage == current and unfinished.isdisjoint(entry.depends_on)
        members[entry.stage].append(
            Task(
                key=entry.key,
                id=entry.id,
                title=entry.title,
                state=states[entry.key] or ("ready" if can_start else "waiting"),
                status=log.log.status if log else "",
                agent=entry.agent,
                depends_on=entry.depends_on,
                inferred=not log or log.log.claim == "none",
                place=log.place if log else entry.place,
                planned=entry.place,
                objective=entry.objective,
                criteria=entry.criteria,
                output=entry.output,
                pages=(entry.page,),
            )
        )
    named = zip(plan.stages, members, strict=True)
    return [Stage(id=stage_id, title=title, tasks=tuple(tasks)) for (stage_id, title), tasks in named if tasks]


def _reported(entry: PlannedTask, log: TaskLog | None, unread: set[str]) -> State | None:
    if log is None and entry.id in unread:
        return "unknown"
    if log is None:
        return None if entry.marked in UNSTARTED else entry.marked
    if log.log.claim == "success":
        return "done"
    return state_of(log.log.status) or ("done" if entry.marked == "done" else "review")


def _handovers(files: Files, memory: str | None) -> list[Message]:
    paths = [path for folder in files.folders(files.child(memory, "Handovers")) for path in files.files(folder, ".md")]
    return [
        Message(
            kind="handoff",
            agent=basename(dirname(document.path)).removesuffix("_Handovers"),
            page=document.page("Handover"),
            summary=basename(document.path),
            stale_reason="nothing records whether it was picked up",
            modified=document.modified,
        )
        for document in files.documents(paths)
    ]
