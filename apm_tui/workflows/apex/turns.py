"""Which gate a project stands at. No field says that one waits, so each is inferred."""

import re
from typing import Any

from apm_tui.model import SETTLED, Action, Page, Task
from apm_tui.model.messages import ActionKind
from apm_tui.support.plain import digest, inert
from apm_tui.workflows.apex.checks import deployment_status, is_unreviewed, policy_block
from apm_tui.workflows.apex.project import DESIGN, ApexProject, StepProgress
from apm_tui.workflows.apex.reviews import ApexReview


class ApexTurns:
    def __init__(self, project: ApexProject, reviews: list[ApexReview], tasks: dict[str, Task], since: float) -> None:
        self.project, self.reviews, self.tasks, self.since = project, reviews, tasks, since
        is_older = project.files.exists(f"{project.base}/.github/agents/01-conductor.agent.md".lstrip("/"))
        self.entry = "01-Conductor" if is_older else "01-Orchestrator"

    def actions(self) -> list[Action]:
        steps = self.project.steps
        required = [each for each in steps if each.step.key != DESIGN or each.state == "active"]
        current = next((each for each in required if each.state not in (*SETTLED, "unknown")), None)
        deploy = self._step("6")
        # A step that was made stale has left its old files behind.
        is_redone = deploy and (deploy.record.get("previous_completed") or deploy.record.get("status").text == "stale")
        summary = (
            None if is_redone and deploy and deploy.state != "done" else self.project.open("06-deployment-summary.md")
        )
        if summary and deployment_status(summary)[0].startswith("fail") and (code := self._step("5")):
            text = f"The deployment failed. Read {inert(summary.path)} and fix the code."
            return [self._action("continue", code, text, "the deployment failed", material=(summary.page("Summary"),))]
        if current is None:
            return []
        resume = self.resume(f"go on with step {current.step.key}, {current.step.name} (after /clear)", current)
        if current.state != "active":
            done = [each for each in steps[: steps.index(current)] if each.state == "done"]
            return [resume, *(self._review(done[-1]) if done else ())]
        if current is deploy and not summary and self._may_deploy():
            return [self._deployment(current), resume]
        return [self._gate(current), resume] if self._waits_at_gate(current) else [resume]

    def resume(self, summary: str, step: StepProgress | None = None) -> Action:
        return Action(
            kind="continue",
            agent=self.entry,
            chat=self.entry,
            text=f"resume {inert(self.project.name)}",
            summary=summary,
            tasks=(step.step.key,) if step else (),
            content=digest(*(each.state for each in self.project.steps)),
            inferred=True,
            since=self.since,
        )

    def _step(self, key: str) -> StepProgress | None:
        return next((each for each in self.project.steps if each.step.key == key), None)

    def _may_deploy(self) -> bool:
        """Whether the question is still open: it has not been answered, and policy does not forbid it."""
        decided = (
            entry.get("decision", "title").text.lower() for entry in self.project.state.get("decision_log").items
        )
        return not policy_block(self.project) and not any(
            re.match(r"deploy(?:ment)? approved", text) for text in decided
        )

    def _waits_at_gate(self, each: StepProgress) -> bool:
        """A step asks once its key file is written and reviewed, and is completed only after the answer."""
        step, steps = each.step, self.project.steps
        if not step.review or not self.project.open(step.key_file) or is_unreviewed(self.project, each, self.reviews):
            return False
        plan_status = self.project.state.get("decisions").get("plan_status").text.upper()
        is_plan_approved = step.gate == "3" and plan_status in ("APPROVED", "EXCEPTION_AUTHORIZED")
        following = next((later for later in steps[steps.index(each) + 1 :] if later.step.key != DESIGN), None)
        has_gone_on = following is not None and following.state in ("active", "done")
        return not (is_plan_approved or has_gone_on or each.record.get("sub_step").text.startswith("after_gate"))

    def _action(self, kind: ActionKind, each: StepProgress, text: str, summary: str, **more: Any) -> Action:
        agent = self.project.agent(each.step)
        defaults: dict[str, Any] = {
            "agent": agent,
            "chat": agent,
            "tasks": (each.step.key,),
            "content": digest(summary),
            "request_opening": "Revise:",
            "inferred": True,
        }
        return Action(kind=kind, text=text, summary=summary, since=self.since, **defaults | more)

    def _material(self, key: str) -> tuple[Page, ...]:
        reviews = [review.log.page for review in self.reviews if review.step == key]
        return (*self.tasks[key].pages[:1], *reviews[-1:]) if key in self.tasks else ()

    def _review(self, each: StepProgress) -> list[Action]:
        if self.project.inferred or not is_unreviewed(self.project, each, self.reviews):
            return []
        text = f"Review {inert(self.project.folder)}/{each.step.key_file}"
        summary = f"step {each.step.key} has no challenger review"
        return [self._action("continue", each, text, summary, agent="10-Challenger", chat="10-Challenger")]

    def _gate(self, each: StepProgress) -> Action:
        summary = f"gate {each.step.gate}: approve the {each.step.name}"
        return self._action("approve", each, "Proceed", summary, material=self._material(each.step.key))

    def _deployment(self, each: StepProgress) -> Action:
        caution = f"This DEPLOYS {self.project.name} to Azure, which changes real resources and can cost money."
        summary = "deployment gate: read the preview in the chat first"
        return self._action(
            "approve",
            each,
            "Deploy",
            summary,
            caution=caution,
            request_opening="Abort.",
            material=self._material("5") or self._material("4"),
        )
