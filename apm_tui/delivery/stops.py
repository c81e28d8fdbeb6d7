"""What automatic relay does with a message: carry it, send its work back, or leave it alone for a reason."""

from typing import NamedTuple

from apm_tui.config.settings import RelayTable
from apm_tui.delivery.bindings import PaneState
from apm_tui.delivery.deliverer import Delivery
from apm_tui.delivery.returns import failed_checks, worker_of
from apm_tui.model import WHOLE_RUN, ActionView, RunView
from apm_tui.model.evidence import BASE_RUN, OWN_RUN, Failed, OwnRun, SecondOpinion
from apm_tui.support.plain import count

MOST_ATTEMPTS = 2
_SENDING_SECONDS = 20  # a delivery that has begun has ended by then


class Hold(NamedTuple):
    reason: str
    needs_user: bool = True  # else it passes by itself


def decide(run: RunView, action: ActionView, settings: RelayTable, now: float) -> Delivery | Hold:
    """Decide from the message and its evidence alone. `hold_on_chat` then looks at where it would go."""
    if hold := _hold_on_message(run, action, now) or _hold_on_evidence(run, action):
        return hold
    if failed_checks(run, action):
        return _hold_on_return(run, action, settings) or Delivery(run, action, returned_by="relay")
    if not action.is_relay:
        return Hold(_what_it_is(action))
    if run.attempt_number(action) > MOST_ATTEMPTS:
        return Hold(f"this is attempt {run.attempt_number(action)} at the task")
    if action.kind == "deliver-report":
        return _hold_on_report(run, action, settings) or Delivery(run, action)
    return Hold("the task has a flag") if run.urgent_flags_on(action) else Delivery(run, action)


def _hold_on_message(run: RunView, action: ActionView, now: float) -> Hold | None:
    if action.withheld:
        return Hold("you cancelled its delivery")
    if action.relayed_at:
        if now < action.relayed_at + _SENDING_SECONDS:
            return Hold("it is being sent", needs_user=False)
        return Hold(f"it may have been sent already; look at {action.chat}")
    if action.progress == "copied" and action.is_relay:
        return Hold("you have copied it")
    if action.doubt:
        return Hold("the message is in doubt")
    if action.is_relay and run.change_requests_on(*action.tasks):
        return Hold("your request for changes is open")
    handoffs = (other for other in run.actions if other.pending and other.chat == action.chat and _is_handoff(other))
    if action.is_relay and any(handoffs):
        return Hold(f"a handoff of {action.chat} comes first")
    if run.open_return(action):
        return Hold(f"it is back with {worker_of(run, action)}", needs_user=False)
    return None


def _hold_on_evidence(run: RunView, action: ActionView) -> Hold | None:
    if not action.material:
        return None
    on_base = run.evidence_on(WHOLE_RUN)
    waits = [pending for task in run.tasks_of(action) for pending in run.evidence_on(task.key).pending.values()]
    if waits or BASE_RUN in on_base.pending:
        return Hold("it is being checked" if waits else "the base branch is being checked", needs_user=False)
    if any(flag.rule == "base-broken" and flag.urgent for flag in run.flags):
        return Hold("the base branch is broken")
    if isinstance(failure := on_base.get(BASE_RUN), Failed):
        return Hold(failure.reason)
    return None


def _hold_on_return(run: RunView, action: ActionView, settings: RelayTable) -> Hold | None:
    if (times := run.times_returned(action)) >= settings.returns:
        return Hold(still_fails_after(times))
    for flag in (flag for flag in failed_checks(run, action) if flag.tests):
        # The failure of an earlier run still stands, and says nothing of the code as it is now.
        answer = run.evidence_on(flag.task_key).get(OWN_RUN)
        if not isinstance(answer, OwnRun) or answer.is_outdated:
            return Hold(answer.reason if isinstance(answer, Failed) else "the code has changed since your check ran")
    return None


def still_fails_after(returns: int) -> str:
    """Why contradicted work now waits for the user."""
    return f"it still fails after {count(returns, 'return')}" if returns else "the report is contradicted"


def _is_handoff(action: ActionView) -> bool:
    return action.is_handoff or action.kind == "resume-handoff"


def _what_it_is(action: ActionView) -> str:
    if _is_handoff(action):
        return "a handoff is yours to make"
    if action.new_chat:
        return "a chat must be opened"
    return "it needs your approval" if action.material else "this step is yours"


def _hold_on_report(run: RunView, action: ActionView, settings: RelayTable) -> Hold | None:
    keys = [task.key for task in run.tasks_of(action)]
    standing = run.standing_of_report(action)
    if standing is None:
        return Hold("the report has no log that claims success")
    if standing != "backed" and not (standing == "untested" and settings.carry_untested):
        because = next(run.judgements[key].because for key in keys if run.standing_of_task(key) == standing)
        return Hold(f"the report is {standing}: {because}" if because else f"the report is {standing}")
    if run.urgent_flags_on(action):
        return Hold("the report has a flag")
    if action.has_findings or any(log.findings for log in run.logs if log.task_key in keys and not log.superseded):
        return Hold("the report has important findings")
    opinions = (run.evidence_on(key).of_type(SecondOpinion) for key in keys)
    if any(opinion and opinion.has_unfounded_findings for opinion in opinions):
        return Hold("your model objects, but to words that are not in the log")
    return None


def hold_on_chat(delivery: Delivery, pane_state: PaneState | None, is_used: bool) -> Hold | None:
    name = delivery.chat
    if pane_state is None:
        return Hold(
            f"a chat must be opened for {name}" if delivery.needs_new_chat else f"{name} is not bound to a pane"
        )
    if delivery.needs_new_chat and is_used:
        return Hold(f"a new chat must be opened for {name}")
    if pane_state.obstacle:
        return Hold(f"{name}: {pane_state.obstacle}")
    if pane_state.chat.state == "working":
        return Hold(f"{name} is working", needs_user=False)
    if pane_state.chat.state != "idle":
        return Hold(f"{name}'s screen is not recognised")
    return Hold(f"{name} holds a draft") if pane_state.chat.draft else None
