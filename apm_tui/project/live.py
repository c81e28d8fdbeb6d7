"""Keeps a project's reading current, on threads of its own, and says when there is a new one."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

from apm_tui.model import Workspace
from apm_tui.project.project import Project
from apm_tui.support.keys_first import give_way

if TYPE_CHECKING:
    from apm_tui.project.watch import Watcher

T = TypeVar("T")

DEBOUNCE = 0.01
HALF_WRITTEN = 0.35  # how long a file that looks cut short is given to be finished
RESCAN = 2.0
_RESCAN_FILES = 300  # a larger workspace is rescanned less often, at the same cost
POLL = 0.5
GIT_REST = 0.3
GIT_AGAIN = 10.0  # commits give no event, so branches under way are looked at this often
_JUDGING_SLICE = 0.4


class Live:
    def __init__(self, project: Project, poll: bool = False) -> None:
        self.project, self.poll = project, poll
        self.reading = project.read(logs=False)
        self.on_view: Callable[[Workspace], object] = lambda view: None
        self.on_error: Callable[[BaseException], object] = lambda error: None
        self._watcher: Watcher | None = None
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._touched: list[str] = []
        self._forced = True
        self._publishing = threading.Lock()
        self._git = ThreadPoolExecutor(1, "git")
        self._inspecting: Future[None] | None = None
        self._inspected: tuple[Workspace | None, float] = (None, 0)
        self._shown: tuple[object, ...] = ()
        self._thread = threading.Thread(target=self._guarded, args=(self._follow,), name="reader", daemon=True)

    @property
    def mode(self) -> str:
        fault = self._watcher.fault if self._watcher else ""
        return f"polling ({fault})" if fault else "polling" if self.poll else "live"

    @property
    def settled(self) -> bool:
        """Whether everything that was seen has been read, checked and published."""
        return not self._forced and not self.reading.pending and self._inspected[0] is self.reading

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()
        self._git.shutdown(wait=False, cancel_futures=True)
        if self._thread.is_alive():
            self._thread.join(2)

    def reread(self) -> None:
        self._forced = True
        self._wake.set()

    def publish(self) -> None:
        with self._publishing:
            self._shown = self._circumstances()
            self.on_view(self.project.view(self.reading))

    def with_git(self, work: Callable[[], T]) -> Future[T]:
        return self._git.submit(work)

    def inspect_now(self) -> None:
        """Blocks until git has answered about the current reading."""
        self.with_git(lambda: self.project.inspect(self.reading)).result()

    def _circumstances(self) -> tuple[object, ...]:
        """What can change the view while no file does."""
        now = time.time()
        waiting = sum(flag.due > now for run in self.reading.runs for flag in run.flags)
        return self.project.journal.database.revision(), waiting, self.mode

    def _guarded(self, work: Callable[[], None]) -> None:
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
            from apm_tui.project.watch import Watcher

            self._watcher = Watcher(self.project.root, self._on_change)
        try:
            self._attach()
            while not self._stopping.is_set():
                began = time.thread_time()
                self._step()
                # Under a stream of changes, reading takes at most half of a core.
                rested = time.monotonic() + (0 if self.reading.pending else time.thread_time() - began)
                if self._wake.wait(self._rest()):
                    self._stopping.wait(max(DEBOUNCE, rested - time.monotonic()))
        finally:
            if self._watcher:
                self._watcher.stop()

    def _attach(self) -> None:
        # Whatever was written before a new watch began gave no event.
        if self._watcher and self._watcher.follow(self.project.reader.watched()):
            self._wake.set()

    def _rest(self) -> float:
        if self.reading.pending:
            return 0
        if self._inspected[0] is not self.reading or self._shown[1:2] != (0,):
            return GIT_REST
        return RESCAN * max(1, self.project.reader.files.count / _RESCAN_FILES) if self.mode == "live" else POLL

    def _step(self) -> None:
        has_event = self._wake.is_set()
        if self._has_changed() or self.reading.pending:
            self._read()
            self._attach()
            return
        if has_event:
            self._attach()
        if self._circumstances() != self._shown:
            self.publish()
        self._ask_git()

    def _has_changed(self) -> bool:
        self._wake.clear()
        touched, self._touched = self._touched, []
        files = self.project.reader.files
        return files.distrust(touched) or self._forced or files.changed()

    def _read(self) -> None:
        patience = time.monotonic() + HALF_WRITTEN
        while True:
            self._forced = False
            reading = self.project.read(may_judge=self._while_there_is_time())
            is_doubtful = self.project.reader.files.cut_short or _problems(reading) > _problems(self.reading)
            if not is_doubtful or self.reading.pending or not self._changes_before(patience):
                break
        self.reading = reading
        give_way()
        self.publish()
        if not reading.pending:
            self.project.observe(reading)
            self._shown = (self.project.journal.database.revision(), *self._shown[1:])

    def _while_there_is_time(self) -> Callable[[], bool]:
        """A first reading of many logs is cut into slices, so that changes show in between."""
        deadline = time.monotonic() + _JUDGING_SLICE
        return lambda: time.monotonic() < deadline and not (self.reading.pending and self._wake.is_set())

    def _changes_before(self, deadline: float) -> bool:
        while (left := deadline - time.monotonic()) > 0 and not self._stopping.is_set():
            if self._wake.wait(min(left, 0.1)):
                self._stopping.wait(DEBOUNCE)
            if self._has_changed():
                return True
        return False

    def _ask_git(self) -> None:
        reading, (asked, at) = self.reading, self._inspected
        has_branches = any(
            task.branch and task.state in ("active", "review")
            for run in reading.runs
            if not run.archived
            for task in run.tasks
        )
        is_due = asked is not reading or (has_branches and time.monotonic() > at + GIT_AGAIN)
        if not is_due or self._stopping.is_set() or (self._inspecting and not self._inspecting.done()):
            return

        def inspect() -> None:
            if self.project.inspect(reading, remember=True):
                self.publish()
            self._inspected = (reading, time.monotonic())

        self._inspecting = self._git.submit(self._guarded, inspect)


def _problems(workspace: Workspace) -> int:
    return sum(len(run.problems) for run in workspace.runs)
