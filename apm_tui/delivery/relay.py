"""Automatic relay: carries what needs no person, through the same checks as a key, and at most once."""

import logging
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from apm_tui.delivery.bindings import ChatStatus
from apm_tui.delivery.chat_panes import bind_if_sure
from apm_tui.delivery.deliverer import AskFirstError, Deliverer, Delivery, NotDeliveredError
from apm_tui.delivery.relay_switch import RelaySwitch
from apm_tui.delivery.returns import worker_of
from apm_tui.delivery.stops import Hold, decide, hold_on_chat
from apm_tui.model import ActionView, RunView
from apm_tui.multiplexers.protocol import MultiplexerError
from apm_tui.support.plain import listed

_FRESH_EVIDENCE_SECONDS = 30
_TRY_AGAIN_SECONDS = 10  # after a refusal at which no key was sent

_log = logging.getLogger(__name__)


class _Countdown(NamedTuple):
    delivery: Delivery
    ends: float


class _Refusal(NamedTuple):
    reason: str
    holds_until: float


class _NoLongerDueError(Exception):
    """Something has changed between the decision and the first key."""


class Relay:
    """The driver's part. `step` blocks, and is called from one thread."""

    def __init__(self, deliverer: Deliverer, switch: RelaySwitch, answer_afresh: Callable[[float], bool]) -> None:
        """`answer_afresh` brings the evidence up to date, and returns False if that takes longer than it is given."""
        self.deliverer, self.switch, self.answer_afresh = deliverer, switch, answer_afresh
        self.project, self.settings = deliverer.project, deliverer.project.settings.relay
        self._delivered, self._counted_since = 0, 0.0
        self._countdown: _Countdown | None = None
        self._refusals: dict[str, _Refusal] = {}  # by the action's key

    def step(self, run: RunView, chats: Mapping[str, ChatStatus], is_user_delivering: bool = False) -> str:
        """Decide on each pending message, and send one whose countdown is over. Returns what was sent, if any."""
        state = self.switch.state
        if state.started_at != self._counted_since:
            self._delivered, self._counted_since, self._countdown = 0, state.started_at, None
        decisions = {action.key: self._decide(run, action, chats) for action in run.actions if action.pending}
        due = [decision for decision in decisions.values() if isinstance(decision, Delivery)]
        countdown = self._countdown
        if not due or is_user_delivering:
            self._countdown = None
        elif countdown is None or not any(_is_same(countdown.delivery, delivery) for delivery in due):
            self._countdown = _Countdown(due[0], time.time() + self.settings.countdown_s)
        self._publish({key: hold for key, hold in decisions.items() if isinstance(hold, Hold)})
        if countdown is None or countdown is not self._countdown or time.time() < countdown.ends:
            return ""
        self._countdown = None
        try:
            return self._deliver(countdown.delivery)
        finally:
            self.switch.tell(due_key="")

    def _publish(self, holds: dict[str, Hold]) -> None:
        due = self._countdown
        self.switch.tell(
            holds=holds,
            due_key=due.delivery.action.key if due else "",
            due_at=due.ends if due else 0,
            due_is_return=bool(due and due.delivery.returned_by),
            is_at_limit=self._delivered >= self.settings.most,
        )

    def _decide(self, run: RunView, action: ActionView, chats: Mapping[str, ChatStatus]) -> Delivery | Hold:
        refusal = self._refusals.get(action.key)
        if refusal and (action.relayed_at or run.open_return(action) or time.monotonic() < refusal.holds_until):
            return Hold(refusal.reason)
        # Until its author's turn has ended, a report and the work behind it may still change.
        author = chats.get(worker_of(run, action)) if action.kind in ("deliver-report", "accept") else None
        if author and author.state in ("working", "needs you") and not run.open_return(action):
            return Hold(f"{action.agent} is still working", needs_user=False)
        decision = decide(run, action, self.settings, time.time())
        if isinstance(decision, Hold):
            return decision
        if self._delivered >= self.settings.most:
            return Hold(f"its limit of {self.settings.most} deliveries is reached")
        return self._hold_on_chat(decision) or decision

    def _hold_on_chat(self, delivery: Delivery) -> Hold | None:
        bindings = self.deliverer.bindings
        assert bindings
        try:
            bind_if_sure(bindings, delivery.run, delivery.chat)
            binding = bindings.of(delivery.chat)
            return hold_on_chat(delivery, bindings.look(binding) if binding else None, bool(binding and binding.used))
        except MultiplexerError as error:
            return Hold(str(error))

    def _deliver(self, delivery: Delivery) -> str:
        key = delivery.action.key
        try:
            if not self.answer_afresh(_FRESH_EVIDENCE_SECONDS):
                raise NotDeliveredError("its evidence takes too long")
            said = self.deliverer.send(delivery, may_type=self._claim)
        except NotDeliveredError as error:
            reason = error.concern.title if isinstance(error, AskFirstError) else str(error)
            _log.info("relay did not send %s: %s", delivery.action.summary, reason)
            if self._is_still_due(delivery):
                self._refusals[key] = _Refusal(reason, time.monotonic() + _TRY_AGAIN_SECONDS)
            return ""
        except _NoLongerDueError:
            return ""
        self._refusals.pop(key, None)
        self._delivered += 1
        tasks = ", ".join(delivery.action.tasks)
        what = f"{tasks} goes back" if delivery.returned_by else delivery.action.summary
        return listed(what, said, gap=". ")

    def _is_still_due(self, delivery: Delivery) -> bool:
        """A return that a stop hook or the user has made meanwhile is no refusal to tell of."""
        run = self.deliverer.current_view().run(delivery.run.name)
        made_since = run.open_return(delivery.action) if run and delivery.returned_by else None
        return made_since is None or made_since.by == "relay"

    def _claim(self, delivery: Delivery) -> None:
        """Decide once more with all that is known now, and save the mark before the first key is sent."""
        run, action = delivery.run, delivery.action
        decision = decide(run, action, self.settings, time.time())
        is_due = isinstance(decision, Delivery) and decision.returned_by == delivery.returned_by
        if self.switch.state.is_paused or not action.pending or not is_due:
            raise _NoLongerDueError
        if not delivery.returned_by:  # a return has a record of its own
            self.project.history.mark(run, action, "relayed", listed(action.summary, _evidence_for(run, action)))
            self.deliverer.require_saved_marks()


def _is_same(one: Delivery, other: Delivery) -> bool:
    def identity(delivery: Delivery) -> object:
        return delivery.action.key, delivery.action.material_hash, delivery.returned_by

    return identity(one) == identity(other)


def _evidence_for(run: RunView, action: ActionView) -> str:
    if action.kind == "deliver-task":
        return "the task is open and has no flag"
    judgements = (run.judgements[task.key] for task in run.tasks_of(action))
    return "; ".join(dict.fromkeys(f"{each.standing}: {each.because}" for each in judgements))
