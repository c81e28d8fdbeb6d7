"""One Gem Team plan, put together from its folder."""

from dataclasses import replace
from posixpath import basename, dirname

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.documents.status_words import claim_of
from apm_tui.documents.tree import Node
from apm_tui.model import SETTLED, Agent, Flag, Log, Message, Page, Run, Task, Words
from apm_tui.support.plain import one_line
from apm_tui.workflows.gem_team import checks, turns
from apm_tui.workflows.gem_team.plan import GemPlan, read_plan
from apm_tui.workflows.presenting import at_gate, digest_page
from apm_tui.workflows.protocol import Options

_WORDS = Words(framework="Gem Team", stage="Wave", tracker="Waves", buses="Handoffs", logs="Results")


def read_run(files: Files, path: str, options: Options) -> Run:
    folder = dirname(path)
    blank = Run(id=basename(folder), workflow="gem-team", key=f"gem:{folder}", title=basename(folder), words=_WORDS)
    if (document := files.document(path)) is None:
        return replace(blank, problems=tuple(files.take_problems()))
    plan = document.once(read_plan)
    status = plan.data.get("status").text
    is_completed = status.lower().startswith("complete")
    finished = is_completed or checks.is_superseded(plan)
    finished |= bool(plan.tasks) and all(task.state in SETTLED for task in plan.tasks)
    log_files = files.documents(files.files(files.child(folder, "logs"), ".yaml", ".yml") if options.logs else ())
    keys = {task.id: task.key for task in plan.tasks}
    failures = [_failure(file, keys) for file in log_files]
    overview = document.once(_overview)
    whole = (overview, document.page("Plan")) if overview.text else (document.page("Plan"),)
    actions = [] if finished else turns.next_actions(blank.id, plan, whole, document.modified)
    notes = files.documents(files.files(folder, ".md") if options.logs else ())
    prd = files.document(files.child("", "docs", "PRD.yaml"))
    documents = [*whole, *([prd.page("PRD")] if prd else [])]
    unreadable = [problem for file in (*log_files, *([prd] if prd else [])) for problem in file.problems(file.yaml[1])]
    return replace(
        blank,
        stages=plan.stages,
        logs=(*failures, *(document.once(_results) if options.logs else ())),
        messages=(*_handoffs(plan, document.modified), *map(at_gate, actions)),
        agents=(Agent(name=turns.CHAT),),
        actions=tuple(actions),
        documents=(*documents, *(note.page(basename(note.path)) for note in notes)),
        flags=(*document.once(_flags), *checks.check_failures(plan, failures)),
        bookkeeping=(folder,),
        weights=checks.WEIGHTS,
        status=_status(plan),
        modified=document.modified,
        finished=finished,
        problems=(*plan.problems, *unreadable, *files.take_problems()),
    )


def _status(plan: GemPlan) -> str:
    status = plan.data.get("status").text
    if checks.is_superseded(plan):
        return "superseded"
    if status.lower() == "pending_approval" and not any(task.state == "done" for task in plan.tasks):
        return "not started"
    return one_line(status, 30)


def _flags(document: Document) -> tuple[Flag, ...]:
    return tuple(checks.check_plan(document, document.once(read_plan)))


def _overview(document: Document) -> Page:
    data = document.once(read_plan).data
    return digest_page(
        "Overview",
        {
            "Objective": data.get("objective") or data.get("baseline").get("objective"),
            "In short": data.get("tldr"),
            "Open questions": data.get("open_questions"),
            "Decisions": data.get("decisions"),
            "Assumptions": data.get("assumptions"),
            "Replanning": data.get("replan", "planning_history"),
            "Shared context": data.get("shared_context"),
            "Risks": data.get("risk_signals"),
        },
        source=document.page("Plan"),
    )


def _failure(document: Document, keys: dict[str, str]) -> Log:
    data = document.yaml[0]
    task_id, status = one_line(data.get("task_id").text, 80), data.get("status")
    return Log(
        page=document.page("Log"),
        task=task_id,
        task_key=keys.get(task_id, ""),
        title=one_line(data.get("summary", "failure_type").flat(), 160),
        agent=one_line(data.get("agent").text, 60),
        status=one_line(status.text, 80),
        claim=claim_of(status.text),
        claim_line=status.line,
        modified=document.modified,
    )


def _results(document: Document) -> list[Log]:
    plan = document.once(read_plan)
    return [log for task in plan.tasks if (log := _result(document, task, plan.nodes[task.key]))]


def _result(document: Document, task: Task, node: Node) -> Log | None:
    """What a task reports is in the plan, among its instructions. Only the reporting lines are judged."""
    parts = [
        part for name, part in node.fields.items() if part and (name in ("result", "results") or name.endswith("_note"))
    ]
    if not parts:
        return None
    first, last = min(part.line for part in parts), max(part.end for part in parts)
    numbered = enumerate(document.lines[first - 1 : last], first)
    prose = (line.replace('"', " ") if any(p.line <= n <= p.end for p in parts) else "" for n, line in numbered)
    return Log(
        page=document.page("Result", first, last),
        task=task.id,
        task_key=task.key,
        title=task.title,
        agent=task.agent,
        status=task.status,
        claim=claim_of(task.status),
        claim_line=first,
        modified=document.modified,
        prose="\n".join(prose),
    )


def _handoffs(plan: GemPlan, modified: float) -> list[Message]:
    return [
        Message(
            kind="handoff",
            agent=task.agent,
            page=digest_page("Handoff", {task.id: handoff}),
            tasks=(task.id,),
            summary=f"{task.id} {task.title}",
            stale_reason="already done" if task.state in SETTLED else "",
            modified=modified,
        )
        for task in plan.tasks
        if (handoff := plan.nodes[task.key].get("handoff"))
    ]
