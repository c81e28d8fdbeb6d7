"""A Gem Team plan against itself and its failure logs."""

from collections.abc import Iterator

from apm_tui.documents.document import Document
from apm_tui.documents.status_words import claim_of, state_of
from apm_tui.documents.tree import Node
from apm_tui.model import SETTLED, Flag, Log, Place, Severity, Task, raise_flag
from apm_tui.workflows.gem_team.plan import GemPlan

WEIGHTS: dict[str, Severity] = {
    "done-before-dependency": "error",
    "done-before-stage": "warning",
    "unknown-dependency": "warning",
    "later-dependency": "error",
    "dependency-cycle": "error",
    "repeated-id": "error",
}


def is_superseded(plan: GemPlan) -> bool:
    return bool(plan.data.get("superseded_by", "closure"))


def needs_approval(node: Node) -> bool:
    if node.get("approval_state").text.lower() == "not_required":
        return False
    is_production = node.get("environment").text.lower().startswith("prod") and "devops" in node.get("agent").text
    return is_production or node.get("requires_approval").true or node.get("devops_security_sensitive").true


def check_plan(document: Document, plan: GemPlan) -> Iterator[Flag]:
    status = plan.data.get("status")
    state, place = state_of(status.text), document.place(status.line)
    unfinished = [task for task in plan.tasks if task.state not in (*SETTLED, "unknown")]
    done = [task for task in plan.tasks if task.state == "done"]
    if claim_of(status.text) == "success" and not status.text.lower().startswith("approved"):
        for task in [] if is_superseded(plan) else unfinished[:1]:
            message = f"The plan is {status.text}, but these are not done: {', '.join(t.id for t in unfinished)}"
            yield raise_flag("closed-with-open-work", "error", message, task.place, task, claim=status.text)
    elif done and state == "waiting":
        message = f"{len(done)} of its tasks are done, but the plan is {status.text}"
        yield raise_flag("plan-status-behind", "warning", message, place, claim=status.text)
    elif done and all(task.state in SETTLED for task in plan.tasks):
        yield raise_flag("plan-status-behind", "note", "Every task is done, but the plan is not completed", place)
    for task in plan.tasks:
        yield from _check_task(document, task, plan.nodes[task.key])


def _check_task(document: Document, task: Task, node: Node) -> Iterator[Flag]:
    if (earlier := node.overridden.get("status")) and state_of(earlier.text) != state_of(task.status):
        message = f"{task.id} has two statuses; the later, {task.status}, is shown"
        yield raise_flag("two-statuses", "warning", message, document.place(earlier.line), task)
    if task.state != "done":
        return
    if (result := node.get("result").get("status")) and claim_of(result.text) != "success":
        message = f"{task.id} is {task.status}, but its result is {result.text}"
        yield raise_flag("done-over-failed", "warning", message, document.place(result.line), task)
    if needs_approval(node) and node.get("approval_state").text.lower() != "approved":
        yield raise_flag("unapproved-task", "note", f"{task.id} needs approval, and none is recorded", task.place, task)


def check_failures(plan: GemPlan, failures: list[Log]) -> Iterator[Flag]:
    done = {task.key: task for task in plan.tasks if task.state == "done"}
    for log in failures:
        if log.task_key in done and log.claim == "failed":
            place = Place(path=log.page.path, line=log.claim_line, quote=f"status: {log.status}")
            message = f"{log.task} is done now, but an attempt failed"
            yield raise_flag("failed-before", "note", message, place, done[log.task_key])
