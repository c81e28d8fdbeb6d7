"""Automatic relay: carries what needs no person, through the same policy as a key, and at most once."""

import time
from typing import NamedTuple

from apm_tui.delivery.policy import AskFirstError, Courier, Delivery, NotDeliveredError
from apm_tui.delivery.stops import Hold, hold_on_chat, hold_on_message
from apm_tui.model import Action, Run
from apm_tui.multiplexers.protocol import MultiplexerError
from apm_tui.support.plain import listed

_FRESH_EVIDENCE_SECONDS = 30
_TRY_AGAIN_SECONDS = 10  # after a refusal at which no key was sent


class Countdown(NamedTuple):
    run: Run
    action: Action
    ends: float


class _Refusal(NamedTuple):
    reason: str
    holds_until: float


class Relay:
    """`step` blocks, and is called from one thread at a time. The rest may be called from any."""

    def __init__(self, courier: Courier) -> None:
        self.courier, self.project, self.settings = courier, courier.project, courier.project.settings.relay
        self.is_on = self.has_been_on = False
        self.run_key = ""
        self.delivered = 0  # since it was last turned on
        self.countdown: Countdown | None = None
        self.holds: dict[str, Hold] = {}  # by the action's key
        self._refusals: dict[str, _Refusal] = {}

    @property
    def is_at_limit(self) -> bool:
        return self.delivered >= self.settings.most

    def start(self, run: Run | None) -> None:
        self.is_on = self.has_been_on = True
        self.run_key, self.delivered = run.key if run else "", 0
        self._check_reports(True)

    def pause(self) -> None:
        self.is_on, self.countdown, self.holds = False, None, {}
        self._check_reports(self.project.settings.verify.auto)

    def _check_reports(self, is_wanted: bool) -> None:
        errands = self.project.surroundings.errands
        errands.checks_reports = is_wanted
        errands.changed()

    def cancel(self) -> bool:
        """The message of the countdown is then the user's, in every running copy."""
        countdown, self.countdown = self.countdown, None
        if countdown:
            self.project.history.mark(countdown.run, countdown.action, "withheld")
        return countdown is not None

    def step(self, run: Run, is_user_delivering: bool = False) -> str:
        """Returns what was sent, if anything was."""
        pending = [action for action in run.actions if action.pending]
        holds = {action.key: self._hold(run, action) for action in pending}
        free = [action for action in pending if holds[action.key] is None]
        self.holds = {key: hold for key, hold in holds.items() if hold}
        countdown = self.countdown
        if not free or not self.is_on or is_user_delivering:
            self.countdown = None
        elif countdown is None or not any(_is_same(countdown.action, action) for action in free):
            self.countdown = Countdown(run, free[0], time.monotonic() + self.settings.countdown_s)
        elif time.monotonic() >= countdown.ends:
            try:
                return self._deliver(run, countdown)
            finally:
                self.countdown = None
        return ""

    def _hold(self, run: Run, action: Action) -> Hold | None:
        refusal = self._refusals.get(action.key)
        if refusal and (action.relayed_at or time.monotonic() < refusal.holds_until):
            return Hold(refusal.reason)
        if hold := hold_on_message(run, action, time.time()):
            return hold
        if self.is_at_limit:
            return Hold(f"its limit of {self.settings.most} deliveries is reached")
        try:
            return self._hold_on_chats(action)
        except MultiplexerError as error:
            return Hold(str(error))

    def _hold_on_chats(self, action: Action) -> Hold | None:
        bindings = self.courier.bindings
        assert bindings
        binding = bindings.of(action.chat)
        if hold := hold_on_chat(action, bindings.look(binding) if binding else None, bool(binding and binding.used)):
            return hold
        # Until its author's turn has ended, a message and the work behind it may still change.
        if action.kind == "deliver-report" and bindings.states().get(action.agent) in ("working", "needs you"):
            return Hold(f"{action.agent} is still working", needs_user=False)
        return None

    def _hold_for_a_while(self, key: str, reason: str) -> None:
        self._refusals[key] = _Refusal(reason, time.monotonic() + _TRY_AGAIN_SECONDS)

    def _deliver(self, run: Run, countdown: Countdown) -> str:
        key = countdown.action.key
        if not self.project.examiner.answer_afresh(_FRESH_EVIDENCE_SECONDS):
            self._hold_for_a_while(key, "its evidence takes too long")
            return ""
        try:
            said = self.courier.send(Delivery(run, countdown.action), may_type=lambda now: self._claim(now, countdown))
        except NotDeliveredError as error:
            reason = error.concern.title if isinstance(error, AskFirstError) else str(error)
            self._hold_for_a_while(key, reason)
            return ""
        except _NoLongerDueError:
            return ""
        self._refusals.pop(key, None)
        self.delivered += 1
        return said

    def _claim(self, delivery: Delivery, countdown: Countdown) -> None:
        """On disk before the first key is sent: after a kill, nobody can tell how far the delivery got."""
        run, action, journal = delivery.run, delivery.action, self.project.journal
        if self.countdown is not countdown or not action.pending or hold_on_message(run, action, time.time()):
            raise _NoLongerDueError
        self.countdown = None
        self.project.history.mark(run, action, "relayed", listed(action.summary, _evidence_for(run, action)))
        if not (journal.catch_up() and journal.database.is_saved):
            raise NotDeliveredError("the journal cannot be saved, so it could be sent twice")


class _NoLongerDueError(Exception):
    pass


def _is_same(one: Action, other: Action) -> bool:
    return (one.key, one.material_hash) == (other.key, other.material_hash)


def _evidence_for(run: Run, action: Action) -> str:
    if action.kind == "deliver-task":
        return "the task is open and has no flag"
    evidence = (found for task in run.tasks_of(action) for found in run.evidence_on(task.key).values())
    return f"backed by {'; '.join(found.passed for found in evidence if found.passed)}"
