"""Keeps a project's reading current, on a thread of its own, and says when there is a new view."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from apm_tui.engine.watcher import Watcher
from apm_tui.evidence.collector import Collector
from apm_tui.model import Workspace, WorkspaceView
from apm_tui.project.project import Project
from apm_tui.project.view import view_of
from apm_tui.support.keys_first import give_way

DEBOUNCE = 0.002
HALF_WRITTEN = 0.35  # how long a file that looks cut short is given to be finished
RESCAN = 2.0
POLL = 0.5
CHATS_POLL = 0.4
_RESCAN_FILES = 50  # a larger workspace is rescanned less often, at the same cost
_GRACE_CHECK = 0.3


class ViewInputs(NamedTuple):
    """What can change the view while no file does."""

    journal_revision: int
    evidence_revision: int
    flags_waiting: int  # for a companion file that may still arrive
    mode: str
    notice: str


class Follower:
    def __init__(self, project: Project, collector: Collector, reading: Workspace, poll: bool = False) -> None:
        self.project, self.collector, self.reading, self.poll = project, collector, reading, poll
        self.on_view: Callable[[WorkspaceView], object] = lambda view: None
        self.on_error: Callable[[BaseException], object] = lambda error: None
        self.shown: ViewInputs | None = None
        self._watcher: Watcher | None = None
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._touched: list[str] = []
        self._must_read = True
        self._is_reading = False
        self._publishing = threading.Lock()
        self._thread = threading.Thread(target=self.guarded, args=(self._follow,), name="reader", daemon=True)

    @property
    def mode(self) -> str:
        if self._watcher and self._watcher.fault:
            return f"polling ({self._watcher.fault})"
        return "polling" if self.poll else "live"

    @property
    def settled(self) -> bool:
        """Whether everything that was seen has been read, examined and published."""
        if self._must_read or self._is_reading or not self.reading.has_logs:
            return False
        return self.collector.has_answered(self.reading) and self.shown == self._view_inputs()

    def start(self) -> None:
        self.project.journal.on_change = self._wake.set
        self.collector.start(self._wake.set, self.guarded)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()
        self.collector.stop()
        if self._thread.is_alive():
            self._thread.join(2)

    def reread(self) -> None:
        self._must_read = True
        self._wake.set()

    def view(self, now: float | None = None) -> WorkspaceView:
        """The latest reading, with the evidence and the marks of this moment."""
        reading = self.reading
        return view_of(self.project, reading, self.collector.gathered(reading), now)

    def publish(self) -> None:
        with self._publishing:
            self.shown = self._view_inputs()
            self.on_view(self.view())

    def _view_inputs(self) -> ViewInputs:
        now, journal = time.time(), self.project.journal
        waiting = sum(flag.due > now for run in self.reading.runs for flag in run.flags)
        return ViewInputs(journal.revision, self.collector.revision, waiting, self.mode, journal.notice)

    def guarded(self, work: Callable[[], None]) -> None:
        """Do a thread's work, and report an error that it lets out."""
        try:
            work()
        except Exception as error:
            if not self._stopping.is_set():
                self.on_error(error)

    def _on_change(self, paths: list[str]) -> None:
        self._touched += paths
        self._wake.set()

    def _follow(self) -> None:
        if not self.poll:
            self._watcher = Watcher(self.project.root, self._on_change)
        try:
            self._attach()
            while not self._stopping.is_set():
                began = time.thread_time()
                self._step()
                # Under a stream of changes, reading takes at most half of a core.
                rested = time.monotonic() + time.thread_time() - began
                if self._wait_for_news():
                    self._stopping.wait(max(DEBOUNCE, rested - time.monotonic()))
        finally:
            if self._watcher:
                self._watcher.stop()

    def _attach(self) -> None:
        # Whatever was written before a new watch began gave no event.
        if self._watcher and self._watcher.follow(self.project.reader.watched()):
            self._wake.set()

    def _wait_for_news(self) -> bool:
        """Returns True if something woke us. Chats are polled meanwhile, which costs far less than a step."""
        if not self.project.follows_chats:
            return self._wake.wait(self._rest())
        rescan_at = time.monotonic() + self._rest()
        while (left := rescan_at - time.monotonic()) > 0:
            if self._wake.wait(min(left, CHATS_POLL)):
                return True
            if self.project.have_chats_changed():
                self._must_read = True
                return False
        return False

    def _rest(self) -> float:
        if self.shown and self.shown.flags_waiting:
            return _GRACE_CHECK
        if self.mode != "live":
            return POLL
        return RESCAN * max(1, self.project.reader.files.count / _RESCAN_FILES)

    def _step(self) -> None:
        has_event = bool(self._touched)
        has_changed = self._has_changed()
        if has_changed:
            self._is_reading = True
            self._take(self._read_whole())
            self._is_reading = False
        give_way()
        self.collector.ask(self.reading)
        if self._view_inputs() != self.shown:
            self.publish()
        if has_event or has_changed:
            self._attach()
        self.project.journal.refresh()

    def _has_changed(self) -> bool:
        self._wake.clear()
        touched, self._touched = self._touched, []
        files = self.project.reader.files
        return files.invalidate(touched) or self._must_read or files.changed() or self.project.have_chats_changed()

    def _read_whole(self) -> Workspace:
        """Reads again while a file looks half written and is still changing."""
        deadline = time.monotonic() + HALF_WRITTEN
        while True:
            self._must_read = False
            reading = self.project.read()
            is_doubtful = self.project.reader.files.cut_short or _problems(reading) > _problems(self.reading)
            if not is_doubtful or not self.reading.has_logs or not self._changes_before(deadline):
                return reading

    def _take(self, reading: Workspace) -> None:
        self.project.observe(reading)
        self.collector.ask_the_quick(reading)
        self.reading = reading
        give_way()
        self.publish()
        give_way()  # masking a large plan takes a while, so the screen is painted first
        self.project.keep_versions(reading)

    def _changes_before(self, deadline: float) -> bool:
        while (left := deadline - time.monotonic()) > 0 and not self._stopping.is_set():
            if self._wake.wait(min(left, 0.1)):
                self._stopping.wait(DEBOUNCE)
            if self._has_changed():
                return True
        return False


def _problems(workspace: Workspace) -> int:
    return sum(len(run.problems) for run in workspace.runs)
