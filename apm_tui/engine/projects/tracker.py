"""Keeps the summary of one project current, with as little work as will do."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from apm_tui.assistants.readers import chat_library
from apm_tui.delivery.needs import Need
from apm_tui.delivery.relay_switch import RELAY, RelayStatus, RelaySwitch
from apm_tui.engine.presence import dashboard_lock
from apm_tui.engine.projects.likely_changes import change_times, likely_paths
from apm_tui.engine.projects.summarising import needs_without_panes, summary_of
from apm_tui.evidence.collector import Collector
from apm_tui.evidence.jobs import BackgroundJobs, Job
from apm_tui.evidence.protocol import SourceContext
from apm_tui.model import Evidence, Run, RunView, Workspace
from apm_tui.model.evidence import OWN_RUN, Pending, RunEvidence
from apm_tui.project.project import Project
from apm_tui.project.summary import ProjectSummary
from apm_tui.project.view import view_of
from apm_tui.support.pacing import LIVELY_SECONDS

FULL_LOOK_SECONDS = 120.0  # for a change that shows in none of the likely paths
OPEN_CLAIM_SECONDS = 8.0  # between two looks at all the code under a claim that passed the check


class UnreadableError(Exception):
    """A project cannot be shown, for the reason given."""


class Sighting(NamedTuple):
    """A project at one moment."""

    summary: ProjectSummary
    runs: tuple[RunView, ...] = ()  # the one that is summed up, unless all were asked for
    needs: tuple[Need, ...] = ()


class _JobsLeftUndone(BackgroundJobs):
    """Starts nothing, so a claim for which the dashboard would run the check or ask a model stays pending."""

    def start(self, name: str, work: Callable[[Job], object]) -> Job:
        return Job()


class ProjectTracker:
    """Use it from one thread. Its methods block on the project's files, and raise UnreadableError and OSError."""

    def __init__(self, project: Project, root: Path, on_progress: Callable[[], object]) -> None:
        """`root` is the path by which the project is known."""
        self.project, self.root, self.journal = project, root, project.journal
        jobs = _JobsLeftUndone()
        jobs.checks_reports, jobs.asks_opinions = project.settings.verify.auto, project.settings.opinion.auto
        self._collector = Collector(SourceContext(project.root, project.settings, self.journal, jobs))
        for queue in self._collector.queues.values():
            queue.on_news = on_progress
        self._switch, self._dashboard_lock = RelaySwitch(self.journal), dashboard_lock(self.journal)
        self._all_runs: Workspace | None = None
        self._reading = Workspace(root=str(root))  # of the one run that is shown: the others are not examined
        self._relay = RelayStatus()
        self._latest: Sighting | None = None
        self._paths: list[str] = []
        self._times: dict[str, tuple[int, int]] = {}
        self._chats_state: int | None = None
        self._full_look_at = self._claims_look_at = self._lively_until = 0.0

    def look(self) -> Sighting | None:
        """Returns None if nothing seems to have changed. After a sighting that is not examined, call it again."""
        if self._latest is None or self._latest.summary.is_examined:
            if self._latest and not self._may_have_changed(self._latest.runs[0]):
                return None
            if self._read_changes():
                return self._sight(is_examined=False)
        self._collector.answer_now(self._reading)
        sighting = self._sight(is_examined=True)
        self._prepare_next_look(sighting.runs[0])
        return sighting

    def _may_have_changed(self, run: RunView) -> bool:
        now = time.monotonic()
        if (state := self._state_of_chats()) != self._chats_state:
            self._chats_state, self._lively_until = state, now + LIVELY_SECONDS
        if now < self._lively_until or now >= self._full_look_at or change_times(self._paths) != self._times:
            return True
        if now < self._claims_look_at:
            return False
        self._claims_look_at = now + OPEN_CLAIM_SECONDS
        return self._has_passing_code_changed(run) or self._has_relay_ended()

    def _state_of_chats(self) -> int | None:
        """None where the run is not made of chats."""
        is_read = self.project.follows_chats and self.project.settings.transcripts.read
        return chat_library(self.project.root).state() if is_read else None

    def _has_passing_code_changed(self, run: RunView) -> bool:
        if not any(run.standing_of_task(key) in ("backed", "untested") for key in run.awaiting_review):
            return False
        own_run = self._collector.queues[OWN_RUN]
        revision = own_run.revision
        own_run.work()
        return own_run.revision != revision

    def _has_relay_ended(self) -> bool:
        return self._relay.mode == "on" and self._switch.status().mode != "on"

    def _read_changes(self) -> bool:
        """Returns whether there is a new reading."""
        self._times = change_times(self._paths)  # first, so that a change made meanwhile is seen in the next round
        self.journal.catch_up()
        require_journal(self.project)
        project = self.project
        if self._all_runs is None or project.reader.files.changed() or project.have_chats_changed():
            self._all_runs = project.read()
        if not self._all_runs.runs:
            raise UnreadableError(why_no_run(project))
        run = attended_run(project, self._all_runs)
        if self._reading.runs and self._reading.runs[0] is run:
            return False
        self._reading = replace(self._all_runs, runs=(run,))
        return True

    def _sight(self, is_examined: bool) -> Sighting:
        assert self._all_runs
        evidence = self._collector.gathered(self._reading)
        if not is_examined:
            evidence = [_with_passes_withheld(self._reading.runs[0], evidence[0])]
        runs = view_of(self.project, self._reading, evidence).runs
        self._relay = self._switch.status()
        needs = needs_without_panes(runs[0], self._relay, self._dashboard_lock.is_held_elsewhere())
        summary = summary_of(str(self.root), runs[0], needs, self._relay, len(self._all_runs.runs) - 1)
        summary = replace(summary, is_examined=is_examined)
        self._latest = Sighting(summary, runs, tuple(needs))
        return self._latest

    def _prepare_next_look(self, run: RunView) -> None:
        now, paths = time.monotonic(), likely_paths(self.project, run)
        waits = [flag.due - time.time() for flag in self._reading.runs[0].flags if flag.due > time.time()]
        self._full_look_at = now + min([FULL_LOOK_SECONDS, *waits])
        self._claims_look_at = now + OPEN_CLAIM_SECONDS
        if paths != self._paths:  # one more look covers the time in which the new ones were not watched
            self._paths, self._full_look_at = paths, now
        if self._chats_state is None:
            self._chats_state = self._state_of_chats()


def _with_passes_withheld(run: Run, evidence: RunEvidence) -> RunEvidence:
    """The code under an open claim may have changed along with the workspace, and has not been looked at yet."""
    open_claims = run.awaiting_review & evidence.by_owner.keys()
    withheld = {key: Evidence({**evidence.by_owner[key], OWN_RUN: Pending()}) for key in open_claims}
    return evidence._replace(by_owner={**evidence.by_owner, **withheld})


def attended_run(project: Project, reading: Workspace) -> Run:
    """The run in which automatic relay was left on, else the one on which the dashboard opens."""
    relay = project.journal.get(RELAY)
    relayed_key = relay.run_key if relay and relay.has_driver and not relay.is_paused else ""
    return next((run for run in reading.runs if run.key == relayed_key and not run.archived), reading.runs[0])


def require_journal(project: Project) -> None:
    """Without the user's marks and our own runs, neither the turn nor a standing can be told."""
    journal = project.journal
    if journal.is_locked:
        raise UnreadableError("another program has locked its journal")
    if journal.database.newer_format:
        raise UnreadableError(str(journal.database.newer_format))
    if not journal.database.is_saved:
        raise UnreadableError(journal.database.notice)


def why_no_run(project: Project) -> str:
    refused = [f"{problem.path}: {problem.message}" for problem in project.reader.files.take_problems()]
    return refused[0] if refused else "it holds no workspace any more"
