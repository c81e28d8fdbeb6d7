"""Why automatic relay leaves a message alone. With no reason here, it goes."""

from typing import NamedTuple

from apm_tui.delivery.bindings import Sight
from apm_tui.model import Action, Run

MOST_ATTEMPTS = 2
_SENDING_SECONDS = 20  # a delivery that has begun has ended by then


class Hold(NamedTuple):
    reason: str
    needs_user: bool = True  # else it passes by itself


def hold_on_message(run: Run, action: Action, now: float) -> Hold | None:
    if not action.is_relay:
        return Hold(_what_it_is(action))
    if action.withheld:
        return Hold("you cancelled its delivery")
    if action.relayed_at:
        if now < action.relayed_at + _SENDING_SECONDS:
            return Hold("it is being sent", needs_user=False)
        return Hold(f"it may have been sent already; look at {action.chat}")
    if action.progress == "copied":
        return Hold("you have copied it")
    if action.doubt:
        return Hold("the message is in doubt")
    if run.objections_to(*action.tasks):
        return Hold("your request for changes is open")
    if any(other.pending and other.chat == action.chat and _is_handoff(other) for other in run.actions):
        return Hold(f"a handoff of {action.chat} comes first")
    if run.attempt_of(action) > MOST_ATTEMPTS:
        return Hold(f"this is attempt {run.attempt_of(action)} at the task")
    return _hold_on_report(run, action) if action.kind == "deliver-report" else _hold_on_prompt(run, action)


def _is_handoff(action: Action) -> bool:
    return action.is_handoff or action.kind == "resume-handoff"


def _what_it_is(action: Action) -> str:
    if _is_handoff(action):
        return "a handoff is yours to make"
    if action.new_chat:
        return "a chat must be opened"
    return "it needs your approval" if action.material else "this step is yours"


def _hold_on_prompt(run: Run, action: Action) -> Hold | None:
    if any(run.awaited(task.key) for task in run.tasks_of(action)):
        return Hold("it is being checked", needs_user=False)
    return Hold("the task has a flag") if run.urgent_flags_on(action) else None


def _hold_on_report(run: Run, action: Action) -> Hold | None:
    keys = [task.key for task in run.tasks_of(action)]
    evidence = [(basis, found) for key in keys for basis, found in run.evidence_on(key).items()]
    if slow := [found.reason for _, found in evidence if found.status == "pending"]:
        return Hold(max(slow) or "it is being checked", needs_user=False)
    if (standing := run.standing_of_report(action)) != "backed":
        return Hold(f"the report is {standing}" if standing else "the report has no log that claims success")
    if run.urgent_flags_on(action):
        return Hold("the report has a flag")
    if action.has_findings or any(log.findings for log in run.logs if log.task_key in keys and not log.superseded):
        return Hold("the report has important findings")
    for basis, found in evidence:
        if basis in ("our check", "opinion") and found.reason:
            return Hold(found.reason)
        if found.check and found.check.is_stale:
            return Hold("the code has changed since your check ran")
        if found.check and found.check.status:
            return Hold("your check fails")
    return None


def hold_on_chat(action: Action, sight: Sight | None, is_used: bool) -> Hold | None:
    name = action.chat
    if sight is None:
        return Hold(f"a chat must be opened for {name}" if action.new_chat else f"{name} is not bound to a pane")
    if action.new_chat and is_used:
        return Hold(f"a new chat must be opened for {name}")
    if sight.obstacle:
        return Hold(f"{name}: {sight.obstacle}")
    if sight.chat.state == "working":
        return Hold(f"{name} is working", needs_user=False)
    if sight.chat.state != "idle":
        return Hold(f"{name}'s screen is not recognised")
    return Hold(f"{name} holds a draft") if sight.chat.draft else None
