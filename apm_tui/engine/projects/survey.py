"""One look at every known project, for `status --all`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from apm_tui.config.settings import Settings
from apm_tui.engine.engine import Engine
from apm_tui.engine.projects.summarising import needs_without_panes, summary_of
from apm_tui.engine.projects.tracker import ProjectTracker, Sighting, UnreadableError, attended_run, why_no_run
from apm_tui.engine.projects.worker import Look, ProjectWorker
from apm_tui.project.project import Project
from apm_tui.project.summary import ProjectSummary, by_urgency

_WAIT_SECONDS = 1.0  # for each project; one that takes longer goes on beside the next
_POLL_SECONDS = 0.05


def survey(roots: Sequence[Path], settings: Settings, with_all_runs: bool) -> list[Sighting]:
    """Each project with its evidence, the most urgent first. With all runs, they are as `status` has them."""

    def follow(project: Project, worker: ProjectWorker) -> Look:
        return partial(_look_as_status_does if with_all_runs else _look_as_the_list_does, project, worker)

    workers = [ProjectWorker(ProjectSummary(root=str(root)), settings, follow, lambda: None) for root in roots]
    for worker in workers:
        worker.ask_to_look(_WAIT_SECONDS)
        worker.stop()
    found = {}
    for worker in workers:
        while not worker.wait(_POLL_SECONDS) and not worker.is_slow:
            pass
        found[str(worker.root)] = worker.sighting
        worker.join(_POLL_SECONDS)
    return [found[summary.root] for summary in by_urgency(each.summary for each in found.values())]


def _look_as_the_list_does(project: Project, worker: ProjectWorker) -> Sighting:
    tracker = ProjectTracker(project, worker.root, worker.note_progress)
    while not ((sighting := tracker.look()) and sighting.summary.is_examined):
        worker.note_progress()
    return sighting


def _look_as_status_does(project: Project, worker: ProjectWorker) -> Sighting:
    engine = Engine(project)
    if not engine.reading.runs:
        raise UnreadableError(why_no_run(project))
    worker.note_progress()
    for queue in engine.collector.queues.values():
        queue.on_news = worker.note_progress
    runs, relay = engine.examine().runs, engine.relay_status
    run = runs[engine.reading.runs.index(attended_run(project, engine.reading))]
    needs = needs_without_panes(run, relay, is_checked_elsewhere=False)
    return Sighting(summary_of(str(worker.root), run, needs, relay, len(runs) - 1), runs, tuple(needs))
