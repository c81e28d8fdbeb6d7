"""Whose turn it is in an APM v1 run. `turns.py` has the words for each."""

from posixpath import basename, dirname

from apm_tui.model import Action, Page
from apm_tui.workflows.apm.logs import id_in_file_name, read_log
from apm_tui.workflows.apm.task_ids import slug
from apm_tui.workflows.apm.v1 import planning
from apm_tui.workflows.apm.v1.reading import Reading
from apm_tui.workflows.apm.v1.turns import Turns


def next_actions(reading: Reading, turns: Turns, modified: float) -> list[Action]:
    if reading.installation.archived:
        return []
    if reading.finished:
        return turns.finish(reading.summary is not None, modified)
    deliveries = turns.deliveries(reading.bus_messages, reading.tasks, _experienced(reading), _log_pages(reading))
    if any(not action.doubt for action in deliveries):
        return deliveries
    if deliveries or reading.tracker.started or reading.overall().doubt:
        return [*deliveries, turns.nudge(reading.tasks, modified)]
    if reading.tracker.title and reading.tracker_file:
        return [turns.approve_summary(reading.tracker_file.page("Tracker"), modified)]
    if not reading.is_planning():
        return [turns.start("manager", "planning is finished")]
    if written := reading.written():
        return planning.gates(written, modified)
    return [turns.start("planner", "nothing is planned yet")]


def _experienced(reading: Reading) -> set[str]:
    """Workers with any sign of earlier work. File names are enough, so the first frame gives the same answer."""
    logged = reading.memory.logged_ids
    names = {task.agent for task in reading.tasks if task.state in ("done", "review") or task.id in logged}
    names |= {name for name, worker in reading.tracker.workers.items() if int(worker.instance or 0) > 1}
    names |= {name for name, bus in reading.buses.items() if "report" in bus.messages}
    return names | {slug(basename(dirname(path))) for path in reading.memory.handoff_paths}


def _log_pages(reading: Reading) -> dict[str, Page]:
    """The logs under review, which are read for the first frame too: an approval covers them."""
    reported = {item.id: item.log_path for each in reading.live("report") for item in each.file.items}
    pages = {}
    for task_id, named in reported.items():
        paths = reading.memory.log_paths_of(task_id)
        # An id may be used again in another round, with a folder of its own.
        if named in reading.memory.log_paths_of(id_in_file_name(named)):
            paths = [path for path in paths if dirname(path) == dirname(named)] or [named]
        if logs := [document.once(read_log).log for document in reading.files.documents(paths)]:
            pages[task_id] = max(logs, key=lambda log: (log.attempt, log.page.path == named, log.modified)).page
    return pages
