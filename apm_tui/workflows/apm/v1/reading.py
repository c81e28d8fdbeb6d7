"""What the files of one APM v1 run say: its tasks, which of its messages are live, and its logs."""

from dataclasses import replace

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.model import SETTLED, Log, Page, Place, Stage
from apm_tui.workflows.apm.installation import Installation
from apm_tui.workflows.apm.logs import TaskLog
from apm_tui.workflows.apm.plan import Plan, read_plan
from apm_tui.workflows.apm.v1 import planning, triage
from apm_tui.workflows.apm.v1.bus import read_buses
from apm_tui.workflows.apm.v1.memory import MemoryFolder
from apm_tui.workflows.apm.v1.pairing import Pair, paired_logs
from apm_tui.workflows.apm.v1.tasks import left_behind, merge, read_summaries
from apm_tui.workflows.apm.v1.tracker import Tracker, read_tracker


class Reading:
    def __init__(self, files: Files, installation: Installation, with_logs: bool) -> None:
        self.files, self.installation, self.with_logs = files, installation, with_logs
        self.spec, self.plan_file, self.tracker_file = (self._open(f"{n}.md") for n in ("spec", "plan", "tracker"))
        self.index = self._open("memory", "index.md")
        self.summary = self._open("session.summary.md") or self._open("session-summary.md")
        self.plan = self.plan_file.once(read_plan) if self.plan_file else Plan()
        self.tracker = self.tracker_file.once(read_tracker, self.plan.ids) if self.tracker_file else Tracker()
        self.rules = None if installation.archived else planning.find_rules(files)
        self.buses = read_buses(files, installation.folder)
        self.memory = MemoryFolder(files, installation.folder)
        stages = self.tracker.once(merge, self.plan, self.index.once(read_summaries) if self.index else [])
        self._set_stages(stages)
        self.finished = self._is_closed_by_the_manager() and all(task.state in SETTLED for task in self.tasks)
        self.workers = list(dict.fromkeys([*self.tracker.workers, *self.plan.workers, *(t.agent for t in self.tasks)]))
        self.passed = left_behind(self.stages, self.tracker)
        has_messages = any(bus.messages for bus in self.buses.values())
        self.bus_messages = self._triage().sort_out(self.buses) if has_messages else []
        self._mark_reported()
        self.logs = paired_logs(files, self.memory, self.tasks, self._named_logs()) if with_logs else []
        self.latest = _latest_by_task(self.logs)
        self.foreign_log_paths = {log.log.page.path for log, task in self.logs if task is None}

    def live(self, kind: str) -> list[triage.BusMessage]:
        return [each for each in self.bus_messages if each.file.kind == kind and each.is_offered]

    def overall(self) -> triage.Disposition:
        """What holds for every message."""
        if self.installation.archived:
            return triage.Disposition("archived")
        if self.finished:
            return triage.Disposition("the run is complete")
        # Without the tracker nothing tells a new message from one that was reviewed long ago.
        path = self.files.child(self.installation.folder, "tracker.md")
        place = Place(path=path or f"{self.installation.folder}/tracker.md")
        if not self.tracker_file and (path or self.memory.logged_ids):
            return triage.Disposition(doubt=triage.Doubt("the tracker cannot be read", place))
        if self.has_lost_its_rows():
            return triage.Disposition(doubt=triage.Doubt("the tracker lists no tasks", place))
        return triage.Disposition()

    def has_lost_its_rows(self) -> bool:
        """No task was read from the tracker, though work has been reported on."""
        if self.tracker.started or not self.tracker_file:
            return False
        kinds = {kind for bus in self.buses.values() for kind, file in bus.messages.items() if file.ids}
        return "report" in kinds or bool(self.memory.logged_ids and (kinds or self.tracker.title))

    def is_planning(self) -> bool:
        return not (
            self.tracker.started
            or self.tracker.title
            or self.has_lost_its_rows()
            or ("manager" in self.buses and self.plan.entries)
        )

    def written(self) -> dict[str, Page]:
        """The Planner's documents so far."""
        # A block from before the plan is left from an earlier run.
        planned = self.plan_file.modified - triage.CLEARLY_LATER if self.plan_file else 0
        rules = self.rules if self.rules and self.files.modified(self.rules.path) >= planned else None
        return planning.written(self.spec, self.plan_file, bool(self.plan.entries), rules)

    def _set_stages(self, stages: list[Stage]) -> None:
        self.stages = stages
        self.tasks = [task for stage in stages for task in stage.tasks]
        self.tasks_by_id = {task.id: task for task in self.tasks}  # where an id is used again, the latest

    def _open(self, *names: str) -> Document | None:
        return self.files.document(self.files.child(self.installation.folder, *names))

    def _is_closed_by_the_manager(self) -> bool:
        """Templates 1.0 have a field for it. From 1.1 on there is no front matter, and every stage is marked."""
        if self.tracker.completed_at or self.tracker.title:
            return bool(self.tracker.completed_at)
        return bool(self.plan.stages) and all(stage_id in self.tracker.complete for stage_id, _ in self.plan.stages)

    def _triage(self) -> triage.Triage:
        by_id = self.tasks_by_id
        return triage.Triage(
            files=self.files,
            tasks=by_id,
            tracker=self.tracker,
            tracker_file=self.tracker_file,
            memory=self.memory,
            workers=set(self.workers),
            passed={task.id for stage in self.passed for task in stage.tasks if by_id[task.id] is task},
            overall=self.overall(),
        )

    def _mark_reported(self) -> None:
        ids = {item.id for each in self.live("report") for item in triage.reported(each.file)}
        reported = {task.key for task in self.tasks if task.id in ids and task.state not in SETTLED}

        def marked(stage: Stage) -> Stage:
            if reported.isdisjoint([task.key for task in stage.tasks]):
                return stage
            tasks = (replace(task, state="review") if task.key in reported else task for task in stage.tasks)
            return replace(stage, tasks=tuple(tasks))

        if reported:
            self._set_stages(list(map(marked, self.stages)))

    def _named_logs(self) -> set[str]:
        return {item.log_path for each in self.bus_messages if not each.stale_reason for item in each.file.items}


def _latest_by_task(pairs: list[Pair]) -> dict[str, TaskLog]:
    latest: dict[str, TaskLog] = {}
    for log, task in pairs:
        if task and (task.key not in latest or _recency(log.log) >= _recency(latest[task.key].log)):
            latest[task.key] = log
    return latest


def _recency(log: Log) -> tuple[int, float, bool]:
    return log.attempt, log.modified, "follow" in log.page.path
