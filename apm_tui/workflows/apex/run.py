"""One APEX project as a run: each step is a stage that holds one task."""

from dataclasses import replace
from posixpath import basename

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.documents.tree import Node
from apm_tui.model import SETTLED, Agent, Log, Message, Page, Run, Stage, Task, Words
from apm_tui.support.plain import one_line
from apm_tui.workflows.apex import assessment, checks
from apm_tui.workflows.apex.project import DESIGN, ApexProject, StepProgress
from apm_tui.workflows.apex.reviews import read_reviews
from apm_tui.workflows.apex.turns import ApexTurns
from apm_tui.workflows.presenting import at_gate, digest_page
from apm_tui.workflows.protocol import Options

_WORDS = Words(framework="APEX", stage="Step", tracker="Steps", buses="Gates", logs="Reviews and results")
_RESULTS = {"5": "05-implementation-reference.md", "6": "06-deployment-summary.md"}


def read_run(files: Files, folder: str, options: Options) -> Run:
    project = ApexProject(files, folder)
    reviews = read_reviews(project)
    tasks = {each.step.key: _task(project, each) for each in project.steps}
    modified = max((files.modified(path) for each in project.folders for path in files.files(each)), default=0)
    turns = ApexTurns(project, reviews, tasks, modified)
    if project.is_assessment:
        return _assessment(project, turns)
    actions = turns.actions()
    handoff = project.open("00-handoff.md")
    notes = (
        [
            Message(
                kind="handoff",
                agent=turns.entry,
                page=handoff.page("Handoff"),
                summary=handoff.title,
                modified=handoff.modified,
            )
        ]
        if handoff
        else []
    )
    results = [
        _result(document, tasks[key])
        for key, name in _RESULTS.items()
        if key in tasks and (document := project.open(name))
    ]
    artifacts = files.documents(files.files(folder, ".md") if options.logs else ())
    flags = tuple(checks.check(project, reviews, tasks))
    return Run(
        id=project.name,
        workflow="apex",
        key=f"apex:{folder}",
        title=project.name,
        words=_WORDS,
        stages=tuple(Stage(id=key, title=task.title, tasks=(task,)) for key, task in tasks.items()),
        logs=(*(review.log for review in reviews), *results),
        messages=(*(at_gate(action) for action in actions if action.kind == "approve"), *notes),
        agents=tuple(Agent(name=name) for name in dict.fromkeys([turns.entry, *(action.chat for action in actions)])),
        actions=tuple(actions),
        commands=(turns.resume("resume the project"),),
        documents=(*_decisions(project), *(document.page(basename(document.path)) for document in artifacts)),
        flags=flags,
        bookkeeping=(folder,),
        weights=checks.WEIGHTS,
        status=project.track,
        modified=modified,
        inferred=project.inferred,
        finished=not actions and all(task.state in (*SETTLED, "unknown") for task in tasks.values()),
        problems=(*dict.fromkeys(project.problems), *files.take_problems()),
    )


def _assessment(project: ApexProject, turns: ApexTurns) -> Run:
    files = project.files
    reports = tuple(each.page(basename(each.path)) for each in files.documents(files.files(project.folder, ".md")))
    actions = assessment.actions(project, turns.resume(""), reports or tuple(_decisions(project)))
    return Run(
        id=project.name,
        workflow="apex",
        key=f"apex:{project.folder}",
        title=project.name,
        words=replace(_WORDS, stage="Phase", tracker="Phases"),
        stages=assessment.phases(project),
        messages=tuple(at_gate(action) for action in actions if action.kind == "approve"),
        agents=(Agent(name=turns.entry),),
        actions=tuple(actions),
        documents=(*_decisions(project), *reports),
        bookkeeping=(project.folder,),
        status="assessment",
        modified=turns.since,
        finished=assessment.is_accepted(project),
        problems=(*dict.fromkeys(project.problems), *files.take_problems()),
    )


def _task(project: ApexProject, each: StepProgress) -> Task:
    step, record = each.step, each.record
    required = (other for other in project.steps if other.step.key != DESIGN and other.state != "skipped")
    earlier = [other.step.key for other in required if other.step.key < step.key]
    artifact = project.open(step.key_file or (_RESULTS.get(step.key, "")))
    facts = {"Status": record.get("status"), "Checkpoint": record.get("sub_step"), "Started": record.get("started")}
    facts |= {"Completed": record.get("completed"), "Artifacts": record.get("artifacts")}
    facts |= {"Stale because": record.get("stale_because")}
    pages = [*([artifact.page("Artifact")] if artifact else []), digest_page("Step", facts)]
    checkpoint = one_line(record.get("sub_step").text, 60) if each.state == "active" else ""
    if record.get("status").text.lower() == "stale":
        checkpoint = "stale, to be done again"
    overrides = project.state.get("decisions").get("order_overrides").items
    is_out_of_order = step.key in (entry.get("step").text.replace(".", "_") for entry in overrides)
    return Task(
        key=step.key,
        id=step.key,
        title=f"{step.name}: {checkpoint}" if checkpoint else step.name,
        state=each.state,
        status=one_line(record.get("status").text, 40),
        agent=project.agent(step),
        depends_on=() if is_out_of_order else tuple(earlier[-1:]),
        inferred=project.inferred,
        place=each.place,
        pages=tuple(page for page in pages if page.text),
    )


def _result(document: Document, task: Task) -> Log:
    return Log(
        page=document.page("Result"),
        task=task.id,
        task_key=task.key,
        title=basename(document.path),
        agent=task.agent,
        status=task.status or task.state,
        claim="success" if task.state == "done" and not task.inferred else "none",
        modified=document.modified,
    )


def _decisions(project: ApexProject) -> list[Page]:
    state = project.state
    findings = [item for item in state.get("open_findings").items if item.get("status").text.lower() != "resolved"]
    sections = {"Decisions": state.get("decisions"), "Decision log": state.get("decision_log")}
    page = digest_page("Decisions", sections | {"Findings on record": Node(items=findings)})
    return [*([page] if page.text else []), *([project.state_file.page("State")] if project.state_file else [])]
