"""Goes round the known projects, and tells the front end what has changed and where the user is needed."""

import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from apm_tui.config.settings import Settings
from apm_tui.engine.events import Crashed, Trouble
from apm_tui.engine.projects.calling import Caller, ProjectNeedsUser
from apm_tui.engine.projects.likely_changes import change_times
from apm_tui.engine.projects.tracker import ProjectTracker
from apm_tui.engine.projects.worker import Look, ProjectWorker
from apm_tui.project.project import Project
from apm_tui.project.registry import known_roots, registry_folder
from apm_tui.project.summary import ProjectSummary, by_urgency
from apm_tui.support.pacing import LIVELY_SECONDS

ROUND_SECONDS, QUIET_ROUND_SECONDS = 2.0, 6.0
_WAIT_SECONDS = 0.4  # for each project's look; one that takes longer goes on beside the next
_CLOSING_SECONDS = 0.5


class ProjectsChanged(NamedTuple):
    summaries: Sequence[ProjectSummary]  # the most urgent first


MonitorEvent = ProjectsChanged | ProjectNeedsUser | Trouble | Crashed


class ProjectsMonitor:
    """Its events come on its own threads, which never touch a project's files."""

    def __init__(
        self, settings: Settings, summaries: Sequence[ProjectSummary], emit: Callable[[MonitorEvent], object]
    ) -> None:
        """`summaries` are what the front end shows so far."""
        self.settings, self.emit = settings, emit
        self.summaries = list(summaries)
        self._workers: dict[Path, ProjectWorker] = {}
        self._caller = Caller(emit)
        self._registry_time: object = None
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._must_go_round = True
        self._changed_at = time.monotonic()
        self._thread = threading.Thread(target=self._serve, name="projects", daemon=True)

    @property
    def pause_seconds(self) -> float:
        """The time between two rounds."""
        return ROUND_SECONDS if time.monotonic() < self._changed_at + LIVELY_SECONDS else QUIET_ROUND_SECONDS

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Waits only briefly: a thread on a hung mount may never end."""
        self._stopping.set()
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join(2 * _WAIT_SECONDS)
        workers, deadline = list(self._workers.values()), time.monotonic() + _CLOSING_SECONDS
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.join(max(0, deadline - time.monotonic()))

    def look_now(self) -> None:
        self._must_go_round, self._registry_time = True, None
        self._wake.set()

    def _serve(self) -> None:
        round_ended_at = 0.0
        try:
            while not self._stopping.is_set():
                self._wake.clear()
                if self._must_go_round or time.monotonic() >= round_ended_at + self.pause_seconds:
                    self._must_go_round = False
                    self._follow_registry()
                    self._look_at(list(self._workers.values()))
                    round_ended_at = time.monotonic()
                self._look_at(self._unexamined())
                self._publish()
                self._caller.see(self._workers)
                self._wake.wait(round_ended_at + self.pause_seconds - time.monotonic())
        except Exception as error:
            self.emit(Crashed(error))

    def _follow_registry(self) -> None:
        if (registry_time := change_times([str(registry_folder())])) == self._registry_time:
            return
        self._registry_time = registry_time
        try:
            roots = known_roots()
        except OSError as error:
            self.emit(Trouble(f"The list of projects cannot be read: {error}"))
            return
        for root in self._workers.keys() - set(roots):
            self._workers.pop(root).stop()
        shown = {summary.root: summary for summary in self.summaries}
        for root in roots:
            if root not in self._workers:
                summary = shown.get(str(root)) or ProjectSummary(root=str(root))
                self._workers[root] = ProjectWorker(summary, self.settings, _track, self._wake.set)
        self._publish()

    def _unexamined(self) -> list[ProjectWorker]:
        """Those that have been read and await their evidence, the most urgent first."""
        sightings = (worker.sighting for worker in self._workers.values())
        waiting = by_urgency(each.summary for each in sightings if each.runs and not each.summary.is_examined)
        return [self._workers[Path(summary.root)] for summary in waiting]

    def _look_at(self, workers: Sequence[ProjectWorker]) -> None:
        for worker in workers:
            if self._stopping.is_set():
                return
            worker.ask_to_look(_WAIT_SECONDS)
            if self._wake.is_set():
                self._publish()

    def _publish(self) -> None:
        summaries = [worker.sighting.summary for worker in self._workers.values()]
        if {each.root: each for each in summaries} != {each.root: each for each in self.summaries}:
            self.summaries, self._changed_at = by_urgency(summaries), time.monotonic()
            self.emit(ProjectsChanged(self.summaries))


def _track(project: Project, worker: ProjectWorker) -> Look:
    return ProjectTracker(project, worker.root, worker.note_progress).look
