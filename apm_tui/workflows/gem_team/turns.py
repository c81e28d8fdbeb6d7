"""What to say to the orchestrator. `continue plan ID` is the only wording that it documents."""

from typing import Any

from apm_tui.documents.status_words import state_of
from apm_tui.model import SETTLED, Action, Page
from apm_tui.support.plain import digest, inert
from apm_tui.workflows.gem_team.checks import needs_approval
from apm_tui.workflows.gem_team.plan import MOST_RETRIES, GemPlan, has_retries_left

CHAT = "gem-orchestrator"


def next_actions(plan_id: str, plan: GemPlan, whole: tuple[Page, ...], since: float) -> list[Action]:
    resume = f"continue plan {inert(plan_id)}"

    def action(summary: str, text: str = resume, **more: Any) -> Action:
        usual = {"kind": "continue", "content": digest(summary), "request_opening": f"{resume}. Change this:"}
        fields: dict[str, Any] = usual | more
        return Action(agent=CHAT, chat=CHAT, text=text, summary=summary, since=since, **fields)

    actions = []
    for task in plan.tasks:
        node, name = plan.nodes[task.key], inert(task.id)
        about = {"tasks": (task.id,), "material": task.pages[:1]}
        caution = f"This lets {task.agent or 'the agent'} act on {node.get('environment').text or 'its target'}."
        approval = node.get("approval_state").text.lower()
        waits = approval == "pending" or task.status.lower() == "needs_approval"
        if task.state not in SETTLED and (waits or (task.state == "ready" and not approval and needs_approval(node))):
            actions.append(
                action(
                    f"{task.id} needs your approval",
                    f"{resume}. I approve task {name}.",
                    kind="approve",
                    request_opening=f"{resume}. I do not approve task {name}:",
                    caution=caution,
                    inferred=not waits,
                    **about,
                )
            )
        elif task.state == "blocked" and (not has_retries_left(node) or task.status.lower() == "needs_revision"):
            why = (
                "needs your answers, asked in the chat"
                if has_retries_left(node)
                else f"has used its {MOST_RETRIES} retries"
            )
            opening = f"{resume}. For task {name}:"
            actions.append(
                action(f"{task.id} {why}: give guidance", opening, request_opening=opening, needs_note=True, **about)
            )
        elif task.state == "blocked":
            is_denied = approval == "denied"
            summary = f"{task.id} {'was denied' if is_denied else f'is {task.status}'}: retry it, or give guidance"
            actions.append(
                action(
                    summary,
                    f"{resume}. Retry task {name}.",
                    content=digest(summary, node.get("retries_used").text),  # each failure is a turn of its own
                    request_opening=f"{resume}. For task {name}:",
                    caution=caution if is_denied or needs_approval(node) else "",
                    **about,
                )
            )
    for question in plan.data.get("open_questions").items:
        is_open = not question.get("answer", "resolution") and state_of(question.get("status").text) != "done"
        if question.get("type").text.lower() == "decision_blocker" and is_open:
            asked = question.get("question").text
            material = (Page(label="Question", content=asked),)
            answer = f'{resume}. My answer to "{inert(asked)}":'
            actions.append(action(f"a question to answer: {asked}", request_opening=answer, material=material))
    done = sum(task.state == "done" for task in plan.tasks)
    progress = f"{done} of {len(plan.tasks)} tasks done" if done else "not started"
    progress = progress if plan.tasks else "no tasks were found in the plan"
    return actions or [action(progress, material=whole, inferred=True)]
