"""One APM v1 run, put together from its files."""

from dataclasses import replace
from posixpath import basename, dirname

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.model import SETTLED, Action, Agent, Flag, Log, Message, Page, Place, Problem, Run, Stage, Task, Words
from apm_tui.support.plain import is_word
from apm_tui.support.reuse import Reused
from apm_tui.workflows.apm.installation import Installation
from apm_tui.workflows.apm.log_checks import check_sections
from apm_tui.workflows.apm.logs import TaskLog, id_in_file_name, read_log
from apm_tui.workflows.apm.plan import Plan, read_plan
from apm_tui.workflows.apm.task_ids import slug
from apm_tui.workflows.apm.v1 import checks, memory, planning, spec, triage
from apm_tui.workflows.apm.v1.bus import KINDS, Item, read_buses
from apm_tui.workflows.apm.v1.tasks import left_behind, merge, read_summaries
from apm_tui.workflows.apm.v1.tracker import Tracker, TrackerReader, filled_title
from apm_tui.workflows.apm.v1.turns import Turns, describe, page_of
from apm_tui.workflows.protocol import Options

_STRAY = "no agent reads this file: a bus is one task.md, report.md and handoff.md"
_reused = Reused[Log]()


def read_run(files: Files, installation: Installation, options: Options) -> Run:
    return _Reading(files, installation, options).run()


def _recency(log: Log) -> tuple[int, float, bool]:
    return log.attempt, log.modified, "follow" in log.page.path


def _predates(log: Log, follow_up: Item, asked_at: float) -> bool:
    if follow_up.attempt > 1:
        return log.attempt < follow_up.attempt
    return log.modified < asked_at + triage.CLEARLY_LATER


def _as_attempt(read: TaskLog, task_key: str, superseded: bool, is_redone: bool) -> Log:
    log = read.log
    page = replace(log.page, label=f"Attempt {log.attempt}") if superseded else log.page
    return replace(log, page=page, task_key=task_key, previous=superseded or is_redone, superseded=superseded)


class _Reading:
    def __init__(self, files: Files, installation: Installation, options: Options) -> None:
        self.files, self.installation, self.options = files, installation, options
        self.turns = Turns(installation)
        self.spec, self.plan_file, self.tracker_file = (self._open(f"{n}.md") for n in ("spec", "plan", "tracker"))
        self.index = self._open("memory", "index.md")
        self.summary = self._open("session.summary.md") or self._open("session-summary.md")
        self.plan = self.plan_file.once(read_plan) if self.plan_file else Plan()
        self.tracker = self.tracker_file.once(TrackerReader(self.plan.ids)) if self.tracker_file else Tracker()
        self.rules = None if installation.archived else planning.find_rules(files)
        self.buses = read_buses(files, installation.folder)
        self.log_paths = memory.log_paths(files, installation.folder)
        self.handoffs = memory.handoff_paths(files, installation.folder)
        self.stages = merge(self.plan, self.tracker, self.index.once(read_summaries) if self.index else [])
        self.finished = self._is_closed_by_the_manager() and all(task.state in SETTLED for task in self.tasks)
        self.workers = list(dict.fromkeys([*self.tracker.workers, *self.plan.workers, *(t.agent for t in self.tasks)]))
        self.passed = left_behind(self.stages, self.tracker)
        self.bus_messages = (
            self._triage().sort_out(self.buses) if any(bus.messages for bus in self.buses.values()) else []
        )
        self._mark_reported()
        self.logs = self._read_logs() if options.logs else []
        by_age = sorted(self.logs, key=lambda pair: _recency(pair[0].log))
        self.latest = {task.key: log for log, task in by_age if task}

    @property
    def tasks(self) -> list[Task]:
        return [task for stage in self.stages for task in stage.tasks]

    def _open(self, *names: str) -> Document | None:
        return self.files.document(self.files.child(self.installation.folder, *names))

    def _is_closed_by_the_manager(self) -> bool:
        """Templates 1.0 have a field for it. From 1.1 on there is no front matter, and every stage is marked."""
        if self.tracker.completed_at or self.tracker.title:
            return bool(self.tracker.completed_at)
        return bool(self.plan.stages) and all(stage_id in self.tracker.complete for stage_id, _ in self.plan.stages)

    def _triage(self) -> triage.Triage:
        by_id = {task.id: task for task in self.tasks}
        logs: dict[str, list[str]] = {}
        for path in self.log_paths:
            logs.setdefault(id_in_file_name(path), []).append(path)
        return triage.Triage(
            files=self.files,
            tasks=by_id,
            tracker=self.tracker,
            tracker_file=self.tracker_file,
            logs=logs,
            workers=set(self.workers),
            passed={task.id for stage in self.passed for task in stage.tasks if by_id[task.id] is task},
            overall=self._overall(),
        )

    def _overall(self) -> triage.Disposition:
        if self.installation.archived:
            return triage.Disposition("archived")
        if self.finished:
            return triage.Disposition("the run is complete")
        # Without the tracker nothing tells a new message from one that was reviewed long ago.
        path = self.files.child(self.installation.folder, "tracker.md")
        place = Place(path=path or f"{self.installation.folder}/tracker.md")
        if not self.tracker_file and (path or self.log_paths):
            return triage.Disposition(doubt=triage.Doubt("the tracker cannot be read", place))
        if self._has_lost_its_rows():
            return triage.Disposition(doubt=triage.Doubt("the tracker lists no tasks", place))
        return triage.Disposition()

    def _has_lost_its_rows(self) -> bool:
        """No task was read from the tracker, though work has been reported on."""
        if self.tracker.started or not self.tracker_file:
            return False
        kinds = {kind for bus in self.buses.values() for kind, file in bus.messages.items() if file.ids}
        return "report" in kinds or bool(self.log_paths and (kinds or self.tracker.title))

    def _live(self, kind: str) -> list[triage.BusMessage]:
        return [each for each in self.bus_messages if each.file.kind == kind and each.is_offered]

    def _mark_reported(self) -> None:
        ids = {item.id for each in self._live("report") for item in triage.reported(each.file)}

        def marked(task: Task) -> Task:
            return replace(task, state="review") if task.id in ids and task.state not in SETTLED else task

        for index, stage in enumerate(self.stages):
            if any(task.id in ids for task in stage.tasks):
                self.stages[index] = replace(stage, tasks=tuple(map(marked, stage.tasks)))

    def _read_logs(self) -> list[tuple[TaskLog, Task | None]]:
        filled = [document for document in self.files.documents(self.log_paths) if not document.is_blank]
        named = {item.log_path for each in self.bus_messages if not each.stale_reason for item in each.file.items}
        return memory.assign([document.once(read_log) for document in filled], self.tasks, named)

    def _model_logs(self) -> list[Log]:
        followed = [
            each.file for each in self.bus_messages if each.file.follow_up and each.stale_reason != triage.ANSWERED
        ]
        asked_again = {item.id: (item, file.document.modified) for file in followed for item in file.items}
        logs = []
        for log, task in self.logs:
            if task is None:
                logs.append(log.log)
                continue
            superseded = log.log.attempt < self.latest[task.key].log.attempt
            is_redone = (
                task.state not in SETTLED and task.id in asked_again and _predates(log.log, *asked_again[task.id])
            )
            logs.append(_reused(_as_attempt, log, task.key, superseded, is_redone))
        return logs

    def _experienced(self) -> set[str]:
        """Workers with any sign of earlier work. File names are enough, so the first frame gives the same answer."""
        logged = {id_in_file_name(path) for path in self.log_paths}
        names = {task.agent for task in self.tasks if task.state in ("done", "review") or task.id in logged}
        names |= {name for name, worker in self.tracker.workers.items() if int(worker.instance or 0) > 1}
        names |= {name for name, bus in self.buses.items() if "report" in bus.messages}
        return names | {slug(basename(dirname(path))) for path in self.handoffs}

    def _is_planning(self) -> bool:
        return not (
            self.tracker.started
            or self.tracker.title
            or self._has_lost_its_rows()
            or ("manager" in self.buses and self.plan.entries)
        )

    def _actions(self, modified: float) -> list[Action]:
        if self.installation.archived:
            return []
        if self.finished:
            return self.turns.finish(self.summary is not None, modified)
        reports = {item.id: item.log_path for each in self._live("report") for item in each.file.items}
        deliveries = self.turns.deliveries(self.bus_messages, self.tasks, self._experienced(), self._log_pages(reports))
        if any(not action.doubt for action in deliveries):
            return deliveries
        if deliveries or self.tracker.started or self._overall().doubt:
            return [*deliveries, self.turns.nudge(self.tasks, modified)]
        if self.tracker.title and self.tracker_file:
            return [self.turns.approve_summary(self.tracker_file.page("Tracker"), modified)]
        if not self._is_planning():
            return [self.turns.start("manager", "planning is finished")]
        if written := self._written():
            return planning.gates(written, modified)
        return [self.turns.start("planner", "nothing is planned yet")]

    def _log_pages(self, reported: dict[str, str]) -> dict[str, Page]:
        """The logs under review, which are read for the first frame too: an approval covers them."""
        pages = {}
        for task_id, named in reported.items():
            paths = [path for path in self.log_paths if id_in_file_name(path) == task_id]
            if named in self.log_paths:  # an id may be used again in another round, with a folder of its own
                paths = [path for path in paths if dirname(path) == dirname(named)] or [named]
            if logs := [document.once(read_log).log for document in self.files.documents(paths)]:
                pages[task_id] = max(logs, key=lambda log: (log.attempt, log.page.path == named, log.modified)).page
        return pages

    def _written(self) -> dict[str, Page]:
        # A block from before the plan is left from an earlier run.
        planned = self.plan_file.modified - triage.CLEARLY_LATER if self.plan_file else 0
        rules = self.rules if self.rules and self.files.modified(self.rules.path) >= planned else None
        return planning.written(self.spec, self.plan_file, bool(self.plan.entries), rules)

    def _flags(self) -> list[Flag]:
        foreign = {log.log.page.path for log, task in self.logs if task is None}
        own_paths = (path for path in self.log_paths if path not in foreign) if self.options.logs else ()
        records = checks.Records(
            plan=self.plan,
            tracker=self.tracker,
            tracker_modified=self.tracker_file.modified if self.tracker_file else 0,
            tasks={task.id: task for task in self.tasks},
            buses=self.buses,
            bus_messages=self.bus_messages,
            logs=self.latest,
            memory_folders=self.files.folders(self.files.child(self.installation.folder, "memory")),
            log_files={id_in_file_name(path) for path in own_paths if self.files.size(path) > 2},
        )
        flags = [*checks.check_messages(records), *checks.check_plan(records)]
        if self.options.logs:
            flags += checks.check_logs(records)
            flags += [
                flag
                for log, task in self.logs
                if task and log.log.attempt == self.latest[task.key].log.attempt
                for flag in check_sections(log, task)
            ]
        return flags

    def _agents(self) -> list[Agent]:
        names = {slug(name): name for name in self.workers if name not in ("", "user", "manager")}
        names = {} if self.installation.variant == "auto" else names
        names |= {name: bus.agent for name, bus in self.buses.items() if name != "manager"}
        tracked = self.tracker.workers
        workers = [replace(tracked.get(key, Agent(name=name)), name=name) for key, name in names.items()]
        return [replace(agent, **self._bus_paths(agent.name)) for agent in (Agent(name="manager"), *workers)]

    def _bus_paths(self, agent: str) -> dict[str, str]:
        bus = f"{self.installation.folder}/bus/{agent}"
        return {"report_path": f"{bus}/report.md", "handoff_path": f"{bus}/handoff.md"}

    def _documents(self) -> list[Page]:
        named = {"Spec": self.spec, "Plan": self.plan_file, "Tracker": self.tracker_file, "Index": self.index}
        pages = [file.page(label) for label, file in (named | {"Session summary": self.summary}).items() if file]
        for summary in self.files.documents(
            memory.summary_paths(self.files, self.installation.folder) if self.options.logs else ()
        ):
            pages.append(summary.page(f"Summary: {summary.title or basename(summary.path)}"))
        for handoff in self.files.documents(self.handoffs if self.options.logs else ()):
            pages.append(handoff.page(f"Handoff: {basename(dirname(handoff.path))}, {basename(handoff.path)}"))
        return [*pages, self.rules] if self.rules else pages

    def _problems(self) -> list[Problem]:
        problems = [*self.installation.problems, *self.plan.problems, *self.tracker.problems]
        for document in (self.spec, self.index, *(each.file.document for each in self.bus_messages)):
            problems += document.problems(document.front_matter.fault) if document else []
        problems += [problem for log, _ in self.logs for problem in log.problems]
        for name in (bus.agent for bus in self.buses.values() if not is_word(bus.agent)):
            message = "this folder's name cannot be an agent id, so its messages are not offered"
            problems.append(Problem(path=f"{self.installation.folder}/bus/{name}", message=message))
        if self.plan_file and not self.plan.entries and self.tracker.started:
            message = "no task headings such as `### Task 1.1: Title - Worker` were found"
            problems.append(Problem(path=self.plan_file.path, message=message))
        if self.tracker_file and self._has_lost_its_rows():
            message = "no table of tasks was found, so no message can be told from a stale one"
            problems.append(Problem(path=self.tracker_file.path, message=message))
        for stage in self.passed:
            message = f"stage {stage.id} has no rows, nor a line such as `**Stage {stage.id}:** Complete`"
            first = next(iter(self.tracker.rows.values())).place
            problems.append(Problem(path=first.path, line=first.line, message=message))
        for document in (document for bus in self.buses.values() for document in bus.strays):
            problems.append(Problem(path=document.path, message=_STRAY))
        problems += self.files.take_problems()
        named = {(problem.path, problem.line) for problem in problems}
        for each in self.bus_messages:
            if each.doubt and (each.doubt.place.path, each.doubt.place.line) not in named:
                message = f"{each.file.document.path} needs a look: {each.doubt.cause}"
                problems.append(Problem(path=each.doubt.place.path, line=each.doubt.place.line, message=message))
        return problems

    def _messages(self) -> list[Message]:
        messages = [
            Message(
                kind=each.file.kind,
                agent=each.agent,
                page=page_of(each),
                tasks=each.file.ids,
                summary=describe(each),
                stale_reason=each.stale_reason,
                doubt=each.doubt.cause if each.doubt else "",
                modified=each.file.document.modified,
            )
            for each in self.bus_messages
        ]
        for bus in self.buses.values():
            for stray in bus.strays:
                name = basename(stray.path)
                messages.append(Message(kind=name, agent=bus.agent, page=stray.page(name), stale_reason=_STRAY))
        return messages

    def run(self) -> Run:
        sources = [self.spec, self.plan_file, self.tracker_file, *(each.file.document for each in self.bus_messages)]
        modified = max((document.modified for document in sources if document), default=0)
        is_planning = self._is_planning() and not self.installation.archived
        stages: list[Stage] = self.stages or ([planning.progress(self._written())] if is_planning else [])
        agents, variant = self._agents(), self.installation.variant
        commands = self.turns.palette([agent.name for agent in agents[1:]], self.tracker.started)
        return Run(
            id=self.installation.run_id,
            workflow="apm-1",
            key=f"apm:{self.installation.generation}",
            title=self.tracker.title or filled_title(self.plan_file) or filled_title(self.spec) or self.files.root.name,
            words=Words(framework=f"APM 1 {variant}".strip(), bus_columns=KINDS),
            stages=tuple(stages),
            logs=tuple(self._model_logs()),
            messages=tuple(self._messages()),
            agents=tuple(agents),
            actions=tuple(self._actions(modified)),
            commands=() if self.installation.archived else tuple(commands),
            documents=tuple(self._documents()),
            flags=tuple(self._flags()),
            repositories=tuple(self.tracker.repositories or (self.spec.once(spec.repositories) if self.spec else ())),
            assistants=self.installation.assistants,
            weights=checks.WEIGHTS,
            status=f"planning, {len(self._written())} of 3 written" if is_planning else "",
            modified=modified,
            chat_signs=self.turns.chat_signs([agent.name for agent in agents[1:]]),
            install_command=self.installation.install_command,
            bookkeeping=(".apm", *self.installation.files),
            reviewed=True,
            bars_a_new_one=not self.installation.archived,
            finished=self.finished,
            archived=self.installation.archived,
            problems=tuple(self._problems()),
        )
