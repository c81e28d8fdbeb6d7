"""The session state against the artifacts, reviews and handoff note."""

import re
from collections.abc import Iterator
from posixpath import basename, join, normpath

from apm_tui.documents.document import Document
from apm_tui.model import Flag, Place, Severity, Task, raise_flag
from apm_tui.workflows.apex.project import DESIGN, ApexProject, StepProgress
from apm_tui.workflows.apex.reviews import ApexReview

WEIGHTS: dict[str, Severity] = {"done-before-dependency": "error"}

_TICK = re.compile(r"\s*[-*] \[([ xX])\]\W{1,6}step (\d(?:[._]5)?)\b", re.I)

Fault = tuple[str, Severity, str, Place]


def deployment_status(document: Document | None) -> tuple[str, Place]:
    """The first word after the label: the template's list of choices is sometimes left behind it."""
    for number, line in document.prose(1, 60) if document else ():
        if document and (
            match := re.search(r"(?:^[\s>*_-]{0,8}|\|\s?\**)status[*_]{0,2}:\W{0,12}([\w-]+)", line, re.I)
        ):
            return match[1].lower(), document.place(number)
    return "", Place()


def check(project: ApexProject, reviews: list[ApexReview], tasks: dict[str, Task]) -> Iterator[Flag]:
    last = {review.subject: review for review in reviews}
    for each in project.steps:
        own = [review for review in last.values() if review.step == each.step.key]
        faults = [*_stale(own), *(_outcome(project, each) if each.state == "done" else ())]
        if each.state == "done" and not project.inferred:
            faults += [*_artifacts(project, each), *_reviewed(project, each, own)]
        for rule, severity, message, place in faults:
            yield raise_flag(rule, severity, f"Step {each.step.key} {message}", place, tasks[each.step.key])
    if not project.inferred and (handoff := project.open("00-handoff.md")):
        yield from _handoff(handoff, tasks)


def _stale(reviews: list[ApexReview]) -> Iterator[Fault]:
    for review in (review for review in reviews if review.stale):
        yield "stale-review", "note", "has changed since its review", review.document.locate("artifact_sha")


def _artifacts(project: ApexProject, each: StepProgress) -> Iterator[Fault]:
    step, files = each.step, project.files
    if step.key_file and not files.child(project.folder, step.key_file):
        yield "missing-artifact", "error", f"is complete, but {step.key_file} is absent", each.place
    if step.key == "5" and not any(map(project.code_folder, ("bicep", "terraform"))):
        yield "missing-artifact", "error", f"is complete, but infra/ has no folder {project.name}", each.place
    for name in each.record.get("artifacts").texts:
        paths = [normpath(join(folder, name)) for folder in (project.folder, project.base)]
        is_plain = not re.search(r"[*{}\s]|^/|\.\.", name) and basename(name) != step.key_file
        if is_plain and project.state_file and not any(map(files.exists, paths)) and not _has_moved(project, name):
            place = project.state_file.locate('"steps"', name)
            yield "missing-artifact", "error", f"is complete, but {name} is absent", place
    started, completed = (each.record.get(name).text[:19] for name in ("started", "completed"))
    if len(started) == len(completed) and completed < started:
        yield "time-reversed", "note", f"ended at {completed}, before it started", each.place


def _has_moved(project: ApexProject, name: str) -> bool:
    """A migration to layout 2 leaves the listed paths as they were."""
    return any(project.files.child(folder, basename(name)) for folder in project.folders if folder != project.folder)


def _outcome(project: ApexProject, each: StepProgress) -> Iterator[Fault]:
    key = each.step.key
    if key in ("6", "7"):
        status, place = deployment_status(project.open("06-deployment-summary.md"))
        if status.startswith("fail"):
            yield "deployment-disagrees", "error", "is complete, but the deployment failed", place
        elif key == "6" and status.startswith(("simulated", "validated")):
            yield "deployment-disagrees", "warning", "is complete, but nothing was deployed", place
    if key == "5" and (handoff := project.open("05-iac-handoff.json")):
        verdict = project.data(handoff).get("validation_summary").get("verdict").text
        if verdict and verdict.upper() != "APPROVED":
            yield (
                "verdict-disagrees",
                "error",
                f"is complete, but its verdict is {verdict}",
                handoff.locate('"verdict"'),
            )
    if key == "6" and (block := policy_block(project)):
        yield "verdict-disagrees", "error", "is complete, but policy blocks it", block


def policy_block(project: ApexProject) -> Place | None:
    precheck = project.open("06-policy-precheck.json")
    is_blocked = precheck and project.data(precheck).get("deploy_gate").text.upper() == "BLOCK"
    return precheck.locate('"deploy_gate"') if precheck and is_blocked else None


def is_unreviewed(project: ApexProject, each: StepProgress, reviews: list[ApexReview]) -> bool:
    skips = project.state.get("decisions").get("challenger_skip").items
    skipped = {skip.get("step").text.lower().removeprefix("step_").replace(".", "_") for skip in skips}
    has_review = any(review.subject == each.step.review for review in reviews)
    if each.step.review == "governance" and (found := project.data(project.open("04-governance-constraints.json"))):
        lists = [found.fields[name] for name in ("policies", "findings", "constraints") if name in found.fields]
        has_review |= bool(lists) and not any(lists)  # it found no constraints, so there is nothing to review
    return bool(each.step.review) and not has_review and each.step.key not in skipped


def _reviewed(project: ApexProject, each: StepProgress, reviews: list[ApexReview]) -> Iterator[Fault]:
    if is_unreviewed(project, each, reviews):
        yield "missing-review", "warning", "is complete, but it has no challenger review", each.place
    for review in (review for review in reviews if review.must_fix and not review.decided):
        message = f"is complete, with {review.must_fix} must-fix findings and no decisions file"
        yield "undecided-findings", "note", message, review.document.locate('"must_fix"')


def _handoff(handoff: Document, tasks: dict[str, Task]) -> Iterator[Flag]:
    ticks = {
        match[2].replace(".", "_"): (match[1] != " ", number)
        for number, line in handoff.prose()
        if (match := _TICK.match(line))
    }
    for key, task in tasks.items() if ticks else ():
        ticked, number = ticks.get(key, (False, max(number for _, number in ticks.values())))
        if task.state != "skipped" and key != DESIGN and ticked != (task.state == "done"):
            message = f"Step {key} is {task.status}, but the handoff note has it as {'done' if ticked else 'not done'}"
            yield raise_flag("handoff-disagrees", "warning", message, handoff.place(number), task)
            return
