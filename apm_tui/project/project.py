"""A project as the screen and the commands both see it: its files, git and the journal together."""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from apm_tui.config.settings import Settings
from apm_tui.journal import Event, Journal, Version, overlay
from apm_tui.journal.entries import EventKind
from apm_tui.model import SETTLED, Action, Flag, Log, Page, Run, State, Task, Workspace
from apm_tui.project.reader import Reader
from apm_tui.support.keys_first import give_way
from apm_tui.support.plain import digest, one_line
from apm_tui.workflows.protocol import Options

if TYPE_CHECKING:
    from apm_tui.evidence.repository import Commits, Findings, Inspector

_WHOLE_PROJECT = ""

_Claim = tuple[str, State, str]  # a task's key and state, and the text of its log


def version_name(page: Page, tasks: tuple[str, ...]) -> str:
    return f"{page.label} {' '.join(tasks)} {page.path}"


class Project:
    def __init__(self, root: Path, settings: Settings, journal: Journal | None = None) -> None:
        self.settings = settings
        self.reader = Reader(root)
        self.root = self.reader.files.root
        self.journal = journal or Journal.of(root)
        self._findings: dict[tuple[str, str], tuple[set[_Claim], Findings]] = {}
        self._remembered: tuple[object, defaultdict[str, overlay.Memory]] = (None, defaultdict(overlay.Memory))
        self._kept: dict[tuple[str, str], str] = {}

    def memory(self, scope: str) -> overlay.Memory:
        if (revision := self.journal.database.revision()) != self._remembered[0]:
            self._remembered = (revision, overlay.remember(self.journal.events(), self.journal.facts()))
        return self._remembered[1][scope]

    def preference(self, name: str) -> Any:
        return self.memory(_WHOLE_PROJECT).facts.get(name)

    def prefer(self, name: str, value: object) -> None:
        self.journal.set_fact(_WHOLE_PROJECT, name, value)

    def read(self, logs: bool = True, may_judge: Callable[[], bool] = lambda: True) -> Workspace:
        assistant = self.preference("assistant") or self.settings.assistant
        return self.reader.read(Options(logs=logs, assistant=assistant), may_judge)

    def view(self, workspace: Workspace, now: float | None = None) -> Workspace:
        runs = []
        for run in workspace.runs:
            # Git is asked after the files are read, so its answer may be about a log that has changed since.
            claims, (asked, found) = _claims(run), self._findings.get((run.key, run.id), (set(), None))
            changes: dict[str, object] = {"unasked": frozenset(key for key, _, _ in claims - asked)}
            if found:
                claimed = {key for key, _, _ in claims}
                current = [flag for flag in found.flags if flag.task_key in claimed]
                changes |= {"flags": (*run.flags, *current), "unchecked": found.unchecked}
            run = run.model_copy(update=changes)
            runs.append(overlay.apply(run, self.memory(run.key), now or time.time(), self.settings.rules.off))
        return workspace.model_copy(update={"runs": tuple(runs)})

    @cached_property
    def inspector(self) -> "Inspector":
        from apm_tui.evidence.repository import Inspector

        return Inspector(self.root)

    def commits(self, run: Run) -> "Commits":
        return {key: tuple(commits) for key, commits in self.memory(run.key).facts.get("commits", {}).items()}

    def inspect(self, workspace: Workspace, remember: bool = False) -> bool:
        """Ask git about every run; true if any answer is new. Call it from one thread."""
        findings = {}
        for run in workspace.runs:
            if run.logs or any(task.branch for task in run.tasks):
                known = self.commits(run)
                found = self.inspector.check(run, known)
                findings[run.key, run.id] = (_claims(run), found)
                if remember and not run.archived and known | found.commits != known:
                    self.journal.set_fact(run.key, "commits", known | found.commits)
        changed, self._findings = findings != self._findings, findings
        return changed

    def observe(self, workspace: Workspace) -> None:
        """Note what is new, since the agents will overwrite it."""
        for run in (run for run in workspace.runs if not run.archived):
            memory = self.memory(run.key)
            new = [action for action in run.actions if memory.showing.get(overlay.lane_of(action)) != action.key]
            if events := [
                _event(run, action, "appeared", at=min(action.since or time.time(), time.time())) for action in new
            ]:
                self.journal.record(*events)
            # A report that the outgoing Manager did not get to is for its successor.
            leaving = {action.chat for action in new if action.kind == "resume-handoff"}
            for action in run.actions:
                if action.kind == "deliver-report" and action.chat in leaving and action.key in memory.marks:
                    self.journal.record(_event(run, action, "undelivered"))
            if follow_ups := {action.key for action in new if action.follow_up}:
                self.journal.set_fact(
                    run.key, "follow-ups", sorted(follow_ups.union(memory.facts.get("follow-ups", ())))
                )
            self._note_open_tasks(run, memory)
            self._keep_versions(run)

    def _note_open_tasks(self, run: Run, memory: overlay.Memory) -> None:
        if not any(task.status for task in run.tasks):  # a plan that is still being written may change freely
            return
        known = memory.facts.get("open tasks", {})
        tasks = {task.key: task for task in run.tasks}
        seen = {key: entry for key, entry in known.items() if key not in tasks or tasks[key].state not in SETTLED}
        for key, task in tasks.items():
            if key not in seen and task.state not in SETTLED and task.place:
                seen[key] = [task.id, task.title, task.place.path, task.place.quote]
        if seen != known:
            self.journal.set_fact(run.key, "open tasks", seen)

    def _keep_versions(self, run: Run) -> None:
        pages: list[tuple[Page, tuple[str, ...], float]] = [(log.page, (log.task,), log.modified) for log in run.logs]
        pages += [(message.page, message.tasks, message.modified) for message in run.messages]
        versions = []
        for page, tasks, at in pages:
            give_way()
            name = version_name(page, tasks)
            if page.path and self._kept.get((run.key, name)) != page.text:
                versions.append(Version(run.key, name, at, digest(page.text), page.text))
            self._kept[run.key, name] = page.text
        self.journal.keep(versions)

    def mark(self, run: Run, action: Action, kind: EventKind, detail: str = "") -> None:
        appeared = [_event(run, action, "appeared")] if any(action.key == each.key for each in run.actions) else []
        self.journal.record(*appeared, _event(run, action, kind, detail))

    def dismiss(self, run: Run, flag: Flag) -> None:
        detail = f"{flag.task} {flag.rule}: {flag.quote}".strip()
        self.journal.record(
            Event(run.key, time.time(), "restored" if flag.dismissed else "dismissed", flag.key, detail=detail)
        )

    def note_rerun(self, run: Run, task: Task, log: Log | None, command: str, status: int, last_line: str) -> None:
        failure = (
            {"command": command, "status": status, "last_line": last_line, "log": digest(log.page.text)}
            if log and status
            else None
        )
        self.journal.set_fact(run.key, f"rerun {task.key}", failure)
        self.journal.record(
            Event(run.key, time.time(), "checked", task.key, detail=f"{task.id}: {command} exited with {status}")
        )


def _claims(run: Run) -> set[_Claim]:
    states = {task.key: task.state for task in run.tasks}
    logs = (log for log in run.logs if log.claim == "success" and not log.previous and log.task_key in states)
    return {(log.task_key, states[log.task_key], log.page.text) for log in logs}


def _event(run: Run, action: Action, kind: EventKind, detail: str = "", at: float = 0) -> Event:
    detail = one_line(f"{action.chat}: {detail or action.summary}", 400)
    return Event(
        run.key, at or time.time(), kind, action.key, overlay.lane_of(action), action.slot, action.material_hash, detail
    )
