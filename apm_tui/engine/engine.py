"""The one engine behind the dashboard, `relay`, the stop hook and every other command."""

import logging
import threading
import time
from collections.abc import Callable

from apm_tui.delivery.deliverer import Deliverer
from apm_tui.delivery.relay_switch import RelayStatus
from apm_tui.engine.events import Crashed, EngineEvent, ViewChanged
from apm_tui.engine.follower import Follower
from apm_tui.engine.supervisor import Supervisor
from apm_tui.evidence.collector import Collector
from apm_tui.evidence.jobs import BackgroundJobs
from apm_tui.evidence.protocol import SourceContext
from apm_tui.model import Run, Workspace, WorkspaceView
from apm_tui.multiplexers.protocol import Multiplexer
from apm_tui.project.project import Project
from apm_tui.support.plain import count

_LONGEST_GRACE_SECONDS = 60  # no flag waits longer for a companion file
_SEND_ENDS_WITHIN_SECONDS = 15
_NOTIFY_ENDS_WITHIN_SECONDS = 10

_log = logging.getLogger(__name__)


class Engine:
    """A front end calls `start` and takes events. A one-off command calls `examine`, and no thread is started."""

    def __init__(
        self,
        project: Project,
        multiplexer: Multiplexer | None = None,
        reading: Workspace | None = None,
        poll: bool = False,
    ) -> None:
        self.project, self.jobs = project, BackgroundJobs()
        self.context = SourceContext(project.root, project.settings, project.journal, self.jobs, project.chats)
        self.collector = Collector(self.context)
        self.follower = Follower(project, self.collector, reading or project.read(), poll)
        _log.info("read %s in %s", count(len(self.reading.runs), "run"), project.root)
        self.deliverer = Deliverer(project, self.follower.view, multiplexer)
        self.supervisor = Supervisor(self.deliverer, self.collector, self._emit)
        self._listener: Callable[[EngineEvent], object] = lambda event: None
        self._supervising = threading.Thread(
            target=self.follower.guarded, args=(self.supervisor.serve,), name="supervisor", daemon=True
        )

    @property
    def reading(self) -> Workspace:
        """What the files said when they were last read."""
        return self.follower.reading

    @property
    def relay_status(self) -> RelayStatus:
        return self.supervisor.switch.status()

    def view(self) -> WorkspaceView:
        """The reading, with the evidence so far and the user's marks."""
        return self.follower.view()

    def examine(self, is_hurried: bool = False) -> WorkspaceView:
        """Ask the sources of evidence on this thread, and return the view. A hurried look leaves out the slow ones."""
        self.collector.answer_now(self.reading, is_hurried)
        return self.follower.view(None if is_hurried else time.time() + _LONGEST_GRACE_SECONDS)

    def read_again(self) -> None:
        """For a one-off command: take in what the files say now."""
        self.follower.reading = self.project.read()

    def start(self, listener: Callable[[EngineEvent], object]) -> None:
        _log.info("watching %s", self.project.root)
        self._listener = listener
        self.follower.on_view = self._take_view
        self.follower.on_error = lambda error: self._emit(Crashed(error))
        self.follower.start()
        self._supervising.start()

    def stop(self, unwanted_because: str = "") -> None:
        """Finish a send that has begun, and end all threads. If the user did not want this end, they are told of it."""
        supervisor = self.supervisor
        supervisor.stop()
        if self._supervising.is_alive() and self._supervising is not threading.current_thread():
            self._supervising.join(_SEND_ENDS_WITHIN_SECONDS)
        if unwanted_because and supervisor.switch.is_driving and not supervisor.switch.state.is_paused:
            supervisor.call_about_ended_relay(unwanted_because)
        elif supervisor.switch.is_driving:
            supervisor.switch.leave()
        self.follower.stop()
        supervisor.finish_telling(_NOTIFY_ENDS_WITHIN_SECONDS)

    def start_relay(self, run: Run | None, stands_by: bool = False) -> None:
        """Turn automatic relay on for all processes. Raises LockError."""
        self.supervisor.switch.turn_on(run.key if run else "", stands_by)
        self.supervisor.wake(polls_panes=True)

    def pause_relay(self) -> None:
        """Pause automatic relay, in whichever process it runs."""
        self.supervisor.switch.pause()
        self.supervisor.wake()

    def cancel_countdown(self) -> bool:
        """Leave the message that is about to go to the user. Returns False if none is."""
        status = self.supervisor.relay_status
        due_key = status.state.due_key if status.mode == "on" and status.state else ""
        for run in self.view().runs if due_key else ():
            for action in (action for action in run.actions if action.key == due_key and not action.withheld):
                self.project.history.mark(run, action, "withheld")
                self.supervisor.wake()
                return True
        return False

    def look_at_chats(self) -> None:
        """Have the panes polled now, as after a send or a new binding."""
        self.supervisor.wake(polls_panes=True)

    def _take_view(self, view: WorkspaceView) -> None:
        self._log_standings(self.supervisor.view, view)
        self.supervisor.view = view
        self._emit(ViewChanged(view))
        self.supervisor.wake()

    def _log_standings(self, before: WorkspaceView | None, view: WorkspaceView) -> None:
        for run in view.runs if _log.isEnabledFor(logging.INFO) else ():
            earlier = before.run(run.name) if before else None
            for owner, judgement in run.judgements.items():
                if earlier is None or earlier.judgements.get(owner) != judgement:
                    _log.info("%s %s is %s. %s", run.name, owner, *judgement)

    def _emit(self, event: EngineEvent) -> None:
        if not isinstance(event, ViewChanged):
            _log.debug("%s", event)
        self._listener(event)
