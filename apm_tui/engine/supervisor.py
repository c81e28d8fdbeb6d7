"""The engine's loop beside the reading: it polls the panes, steps automatic relay, and calls the user."""

import logging
import threading
import time
from collections.abc import Callable

from apm_tui.delivery.deliverer import Deliverer
from apm_tui.delivery.needs import Need, needs_in
from apm_tui.delivery.notifier import Notifier
from apm_tui.delivery.relay import Relay
from apm_tui.delivery.relay_switch import RelayStatus, RelaySwitch
from apm_tui.delivery.returns import record_answer, worker_of
from apm_tui.engine.events import ChatsChanged, EngineEvent, MessageSent, RelayChanged, Trouble, UserNeeded
from apm_tui.engine.panes import PanePoller
from apm_tui.evidence.collector import Collector
from apm_tui.model import RunView, WorkspaceView
from apm_tui.support.locks import LockError

# Seconds between two steps.
_COUNTING_DOWN = 0.25
_BUSY = 1.0
_WATCHING_PANES = 2.0
_RESTING = 6.0  # a new view wakes it at once

_log = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, deliverer: Deliverer, collector: Collector, emit: Callable[[EngineEvent], object]) -> None:
        self.project, self.jobs, self.emit = deliverer.project, collector.jobs, emit
        self.switch = RelaySwitch(self.project.journal)
        self.relay = Relay(deliverer, self.switch, collector.answer_afresh)
        self.panes = PanePoller(deliverer.bindings) if deliverer.bindings else None
        self.notifier = Notifier(self.project)
        self.view: WorkspaceView | None = None  # the latest that was published
        self.shown_run_key = ""  # of the run that the front end shows
        self.is_user_delivering = False
        self.relay_status = RelayStatus()
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._must_poll = False
        self._polled_at = 0.0
        self._telling: list[threading.Thread] = []

    def serve(self) -> None:
        """Work on the calling thread until `stop`."""
        while not self._stopping.is_set():
            self._wake.clear()
            self.step()
            self._wake.wait(self._seconds_to_rest())

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()

    def wake(self, polls_panes: bool = False) -> None:
        self._must_poll |= polls_panes
        self._wake.set()

    def finish_telling(self, seconds: float) -> None:
        """Wait for the notify commands that are under way."""
        for thread in self._telling:
            thread.join(seconds)

    def attended_run(self) -> RunView | None:
        """Relay keeps to the run in which it was turned on, while the user looks at others."""
        runs = self.view.runs if self.view and self.view.has_logs else ()
        relayed_key = self.switch.state.run_key if self.relay_status.mode == "on" else ""
        relayed = (run for run in runs if run.key == relayed_key and not run.archived)
        shown = (run for run in runs if run.key == self.shown_run_key)
        return next(relayed, None) or next(shown, None) or next(iter(runs), None)

    def step(self) -> None:
        try:
            self._follow_the_switch()
            run = self.attended_run()
            self._poll_panes(run)
            if run and self.relay_status.mode == "on" and self.switch.is_driving and self.panes:
                if sent := self.relay.step(run, self.panes.chats, self.is_user_delivering):
                    self.emit(MessageSent(sent))
                    self.wake(polls_panes=True)
                self._follow_the_switch()
        except LockError as error:
            self.switch.is_willing = False
            self.emit(Trouble(f"Automatic relay cannot run: {error}"))
            return
        if run:
            self._call_the_user(run)

    def call(self, run: RunView, need: Need) -> None:
        """Tell the front end of a need, and run the user's notify command."""

        def tell() -> None:
            if fault := self.notifier.tell(run, need):
                self.emit(Trouble(fault))

        _log.info("the user is needed: %s", need.message)
        self.emit(UserNeeded(need, self.notifier.named(need)))
        if self.project.settings.notify.command:
            thread = threading.Thread(target=tell, name="notify", daemon=True)
            self._telling = [*(each for each in self._telling if each.is_alive()), thread]
            thread.start()

    def call_about_ended_relay(self, why: str) -> None:
        if run := self.attended_run():
            message = f"Automatic relay has stopped: {why}"
            self.call(run, Need(f"relay ended {self.switch.state.started_at}", "relay-ended", "", message))

    def _seconds_to_rest(self) -> float:
        status = self.relay_status
        if status.mode == "on" and status.state and status.state.due_key:
            return _COUNTING_DOWN
        if status.mode in ("on", "paused") or self.notifier.is_waiting:
            return _BUSY
        return _WATCHING_PANES if self.panes and self.panes.bindings.all() else _RESTING

    def _follow_the_switch(self) -> None:
        self.project.journal.refresh()
        self.switch.take_the_lead()
        before, status = self.relay_status, self.switch.status()
        checks_reports = self.project.settings.verify.auto or (status.mode == "on" and self.switch.is_driving)
        if checks_reports != self.jobs.checks_reports and not self._stopping.is_set():
            self.jobs.checks_reports = checks_reports
            self.jobs.changed()
        if status != before or (status.state and status.state.due_key):  # a countdown shows its seconds
            self.relay_status = status
            self.emit(RelayChanged(status))
        if before.mode == "on" and status.mode == "interrupted":
            self.call_about_ended_relay("the process that ran it was killed")

    def _poll_panes(self, run: RunView | None) -> None:
        is_due = self._must_poll or time.monotonic() >= self._polled_at + 0.9 * self._seconds_to_rest()
        if self.panes is None or not is_due:
            return
        is_urgent, self._must_poll, self._polled_at = self._must_poll, False, time.monotonic()
        if self.panes.poll(run, is_urgent):
            self.emit(ChatsChanged(self.panes.chats))
        for action in run.actions if run else ():
            if run and (returned := run.open_return(action)):
                ended_at = self.panes.turn_ended_at.get(worker_of(run, action), 0)
                if ended_at > returned.at:
                    record_answer(self.project, run, action, ended_at)

    def _call_the_user(self, run: RunView) -> None:
        status, panes = self.relay_status, self.panes
        needs = needs_in(
            run,
            chats=panes.with_lost_chats(run) if panes else {},
            holds=status.state.holds if status.mode == "on" and status.state else None,
            stalled=panes.stalled(run, self.project.settings.notify.stalled_s) if panes else {},
        )
        for need in self.notifier.see(run, [] if run.archived else needs):
            self.call(run, need)
