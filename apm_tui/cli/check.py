"""`apm-tui check`, for agents, hooks and CI."""

import os
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from apm_tui.cli.as_json import flag_json, print_json, unchecked
from apm_tui.cli.common import chosen_run, settings
from apm_tui.cli.examining import engine_at, full_view
from apm_tui.cli.opinions import opinions_on, require_a_model
from apm_tui.cli.output import CommandError, say, warn
from apm_tui.config.settings import Settings
from apm_tui.documents.document import Document
from apm_tui.documents.files import RefusedError, read_text
from apm_tui.engine.engine import Engine
from apm_tui.evidence.claims import claims_by_urgency
from apm_tui.evidence.opinion.change import ShownChange, change_to_show
from apm_tui.evidence.opinion.facts import Case, Opinion, cases_in
from apm_tui.evidence.opinion.findings import evidence_from
from apm_tui.evidence.text.judge import check_text
from apm_tui.journal import Journal
from apm_tui.model import Evidence, FlagView, Log, RunView, WorkspaceView, fields_of
from apm_tui.model.evidence import Failed, SecondOpinion
from apm_tui.model.weighing import weighed
from apm_tui.project.locating import enclosing
from apm_tui.support.plain import count, listed
from apm_tui.workflows import WORKFLOWS


def flag_lines(flag: FlagView) -> str:
    headline = f"{flag.where}: {flag.severity}: {flag.message}"
    if flag.task:
        headline += f" (task {flag.task}, previous attempt)" if flag.previous else f" (task {flag.task})"
    return listed(f"{headline} [{flag.rule}]", flag.quote, gap="\n    ")


class _Check:
    def __init__(self, options: Namespace, chosen: Settings) -> None:
        self.options, self.opinion_settings = options, chosen.opinion
        self.flags: list[FlagView] = []
        self.remarks: list[str] = []
        self.unread: list[str] = []
        self.loose_logs: list[Log] = []
        self._engines: dict[Path | None, Engine] = {}
        self._views: dict[Path | None, WorkspaceView] = {}
        self._roots: dict[Path, Path | None] = {}

    def _view(self, folder: Path | None) -> WorkspaceView:
        if folder not in self._views:
            self._engines[folder] = engine_at(folder, run=self.options.run)
            self._views[folder] = full_view(self._engines[folder])
        return self._views[folder]

    def _ask(self, cases: list[Case], journal: Journal, change_of: Callable[[Case], ShownChange]) -> list[Opinion]:
        by_key = opinions_on(cases, self.opinion_settings, journal, change_of)
        opinions = [by_key[case.key] for case in cases]
        for case, opinion in zip(cases, opinions, strict=True):
            answer = evidence_from(opinion, case.log)
            if isinstance(answer, Failed):
                self.unread.append(f"{case.log.page.path}: {answer.reason}")
            elif isinstance(answer, SecondOpinion) and answer.has_unfounded_findings:
                self.remarks.append(f"{case.log.page.path}: your model objects, but to words that are not in the log")
        return opinions

    def _with_opinions(self, folder: Path | None, run: RunView, path: str = "") -> RunView:
        """On the task that was named, and on the log at `path` if one is given."""
        if not self.options.opinion:
            return run
        claims = (log for log in claims_by_urgency(run) if self.options.task in (None, log.task))
        cases = cases_in(run, claims, self.opinion_settings)
        engine = self._engines[folder]
        cases = [case for case in cases if path in ("", case.log.page.path)]
        self._ask(cases, engine.project.journal, lambda case: change_to_show(engine.context, run, case.task))
        self._views[folder] = full_view(self._engines[folder])
        return self._views[folder].run(run.name) or run

    def folder(self, path: Path | None) -> None:
        view, task = self._view(path), self.options.task
        runs = (
            [chosen_run(view.runs, self.options)]
            if self.options.run
            else [run for run in view.runs if not run.archived]
        )
        if task:
            runs = [run for run in runs if _knows_of(run, task)][:1]
            if not runs:
                raise CommandError(f"there is no task {task}", 2)
        for run in runs:
            self.flags += [flag for flag in self._with_opinions(path, run).flags if task in (None, *flag.tasks)]
            self._note_limits(run)

    def _note_limits(self, run: RunView) -> None:
        task = self.options.task
        for problem in run.problems:
            (self.unread if problem.unread else self.remarks).append(
                f"{problem.path}:{problem.line}: {problem.message}"
            )
        if task and not any(log.task == task for log in run.logs):
            is_judged = not run.reviewed or any(flag.open for flag in self.flags)
            (self.remarks if is_judged else self.unread).append(f"task {task} has no log")
        if reason := unchecked(run):
            self.remarks.append(reason)
        for log in (log for log in run.logs if task in (None, log.task) and not log.superseded):
            self.remarks += [f"{log.page.path or log.task}: {gap}" for gap in run.evidence_on(log.owner).gaps]

    def log(self, path: Path) -> None:
        real = Path(os.path.realpath(path))
        if real.parent not in self._roots:
            self._roots[real.parent] = enclosing(real.parent)
        if (root := self._roots[real.parent]) and real.is_file() and real.is_relative_to(root):
            name = str(real.relative_to(root))
            for run in self._view(root).runs:
                if keys := {log.task_key for log in run.logs if log.page.path == name}:
                    all_flags = self._with_opinions(root, run, name).flags
                    flags = [flag for flag in all_flags if flag.path == name or flag.task_key in keys - {""}]
                    self.flags += [flag for flag in flags if self.options.task in (None, *flag.tasks)]
                    return
        self._loose_log(path)

    def _loose_log(self, path: Path) -> None:
        read_log = next(workflow.read_log for workflow in WORKFLOWS if workflow.read_log)
        try:
            log, problems = read_log(Document(str(path), read_text(path)))
        except RefusedError as refusal:
            self.unread.append(f"{path}: not read: {refusal}")
            return
        self.remarks += [f"{path}:{problem.line}: {problem.message}" for problem in problems]
        if log.claim == "none":
            self.remarks.append(f"{path} makes no claim, so there is nothing to contradict")
        self.loose_logs.append(log)

    def judge_loose_logs(self) -> None:
        """Together, so that a model is asked about several at once."""
        claims = [log for log in self.loose_logs if log.claim == "success"]
        flags = [replace(flag, task=log.task) for log in claims for flag in check_text(log)]
        if self.options.opinion and claims:
            cases = [Case.of(log, None, self.opinion_settings) for log in claims]
            opinions = zip(claims, self._ask(cases, Journal.of_loose_logs(), lambda case: ShownChange()), strict=True)
            answers = {log.page.path: evidence_from(opinion, log) for log, opinion in opinions}
            flags += [flag for answer in answers.values() for flag in answer.flags]
            flags = weighed(flags, {path: Evidence({"opinion": answer}) for path, answer in answers.items()})
        self.flags += [FlagView(**fields_of(flag), dismissed=False, quiet=False) for flag in flags]


def _knows_of(run: RunView, task_id: str) -> bool:
    return any(task_id == task.id for task in run.tasks) or any(task_id in flag.tasks for flag in run.flags)


def check(options: Namespace) -> int:
    chosen = settings()
    if options.opinion:
        require_a_model(chosen.opinion)
    found = _Check(options, chosen)
    for path in options.paths or [None]:
        if path is None or os.path.isdir(path):
            found.folder(path)
        else:
            found.log(path)
    found.judge_loose_logs()
    flags = [flag for flag in dict.fromkeys(found.flags) if not flag.dismissed and flag.rule not in chosen.rules.off]
    failing = sum(flag.open for flag in flags)
    for line in dict.fromkeys([*found.remarks, *found.unread]):
        warn(line)
    if options.json:
        print_json({"flags": list(map(flag_json, flags))})
    else:
        for flag in flags:
            say(flag_lines(flag), chosen.ascii)
        say(_verdict(failing, found.unread))
    return 2 if found.unread else int(failing > 0)


def _verdict(failing: int, unread: list[str]) -> str:
    if failing:
        return count(failing, "flag")
    return "Not all could be checked" if unread else "No contradiction found"
