"""The time before any task is tracked: how far the Planner is, and what waits for approval."""

import re
from dataclasses import replace

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.model import Action, Page, Stage, State, Task
from apm_tui.support.plain import digest
from apm_tui.workflows.apm.v1.spec import is_written
from apm_tui.workflows.apm.v1.tracker import filled_title

STEPS = ("Spec", "Plan", "Rules")


def rules_block(document: Document) -> Page | None:
    starts = (number for number, line in enumerate(document.lines, 1) if re.match(r"\W*APM_RULES\s*\{", line))
    if (first := next(starts, None)) is None:
        return None
    ends = (number for number, line in enumerate(document.lines[first:], first + 1) if line.startswith("}"))
    return document.page("Rules", first, next(ends, len(document.lines)))


def find_rules(files: Files) -> Page | None:
    documents = files.documents(files.child("", name) for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"))
    return next((page for document in documents if (page := document.once(rules_block))), None)


def written(spec: Document | None, plan: Document | None, has_tasks: bool, rules: Page | None) -> dict[str, Page]:
    pages = {}
    if spec and spec.once(is_written):
        pages["Spec"] = spec.page("Spec")
    if plan and (has_tasks or filled_title(plan)):
        pages["Plan"] = plan.page("Plan")
    if rules and "Plan" in pages:
        pages["Rules"] = rules
    return pages


def progress(pages: dict[str, Page]) -> Stage:
    """Planning shown as a stage. The Planner moves on only after an approval, so earlier documents have had one."""
    latest = max(map(STEPS.index, pages), default=-1)

    def state(index: int) -> State:
        if index == latest:
            return "review"
        return "done" if index < latest else "waiting"

    steps = [
        Task(
            key=name,
            id=name,
            title="written" if name in pages else "not written yet",
            state=state(index),
            agent="planner",
            inferred=True,
            pages=(pages[name],) if name in pages else (),
        )
        for index, name in enumerate(STEPS)
    ]
    return Stage(id="", title="Planning", tasks=tuple(steps))


def gates(pages: dict[str, Page], since: float) -> list[Action]:
    """The latest document is the turn. An approval of an earlier one could be taken for one of the latest."""
    latest, *earlier = (_gate(name, page, since) for name, page in reversed(pages.items()))
    return [latest, *(replace(gate, is_passed=True) for gate in earlier)]


def _gate(name: str, page: Page, since: float) -> Action:
    return Action(
        kind="continue",
        agent="planner",
        chat="planner",
        text=f"I approve the {name}. Please go on.",
        summary=f"planning goes on: read the {name}",
        tasks=(name,),
        content=digest(page.text),
        inferred=True,
        since=since,
        material=(page,),
        request_opening=f"Please change the {name} before you go on:",
    )
