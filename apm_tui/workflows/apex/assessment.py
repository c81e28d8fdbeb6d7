"""A run in assessment mode, which has phases of its own instead of the numbered steps."""

from dataclasses import replace

from apm_tui.model import Action, Page, Stage, State, Task
from apm_tui.support.plain import digest, one_line
from apm_tui.workflows.apex.project import ApexProject

_ACCEPTANCE = "acceptance"


def is_accepted(project: ApexProject) -> bool:
    return project.state.get("assessment_run").get("status").text.lower() == "accepted"


def phases(project: ApexProject) -> tuple[Stage, ...]:
    record = project.state.get("assessment_run")
    states: dict[str, State] = dict.fromkeys(record.get("completed_phases").texts, "done")
    if current := record.get("phase").text:
        states[current] = "done" if is_accepted(project) else "active"
    tasks = [
        Task(key=str(number), id=str(number), title=one_line(name, 60), state=state)
        for number, (name, state) in enumerate(states.items(), 1)
    ]
    return tuple(Stage(id=task.id, title=task.title, tasks=(task,)) for task in tasks)


def actions(project: ApexProject, resume: Action, documents: tuple[Page, ...]) -> list[Action]:
    phase = project.state.get("assessment_run").get("phase").text
    if is_accepted(project):
        return []
    if phase.lower() != _ACCEPTANCE:
        return [replace(resume, summary="go on with the assessment", content=digest(phase))]
    gate = replace(
        resume,
        kind="approve",
        text="I accept the assessment.",
        summary="the assessment waits for your acceptance",
        content=digest(phase),
        request_opening="Revise:",
        material=documents,
        inferred=False,
    )
    return [gate]
