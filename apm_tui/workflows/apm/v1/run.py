"""One APM v1 run, put together from its files."""

from posixpath import basename, dirname

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.model import SETTLED, Action, Agent, Flag, Log, Message, Page, Problem, Run, Stage, Task, Words
from apm_tui.support.keys_first import give_way
from apm_tui.support.plain import is_word
from apm_tui.workflows.apm.installation import Installation
from apm_tui.workflows.apm.log_checks import check_sections
from apm_tui.workflows.apm.logs import TaskLog, id_in_file_name, read_log
from apm_tui.workflows.apm.plan import Plan, read_plan
from apm_tui.workflows.apm.task_ids import slug
from apm_tui.workflows.apm.v1 import checks, memory, planning, relay
from apm_tui.workflows.apm.v1.bus import KINDS, read_buses
from apm_tui.workflows.apm.v1.tasks import left_behind, merge, read_summaries
from apm_tui.workflows.apm.v1.tracker import Tracker, filled_title, read_tracker
from apm_tui.workflows.apm.v1.turns import Turns, describe, page_of
from apm_tui.workflows.protocol import Options


def read_run(files: Files, installation: Installation, options: Options) -> Run:
    return _Reading(files, installation, options).run()


class _Reading:
    def __init__(self, files: Files, installation: Installation, options: Options) -> None:
        self.files, self.installation, self.options = files, installation, options
        self.turns = Turns(installation)
        self.spec, self.plan_file, self.tracker_file = (self._open(f"{n}.md") for n in ("spec", "plan", "tracker"))
        self.index, self.summary = self._open("memory", "index.md"), self._open("session-summary.md")
        self.plan = self.plan_file.once(read_plan) if self.plan_file else Plan()
        self.tracker = self.tracker_file.once(read_tracker) if self.tracker_file else Tracker()
        self.rules = None if installation.archived else planning.find_rules(files)
        self.buses = read_buses(files, installation.folder)
        self.log_paths = memory.log_paths(files, installation.folder)
        self.handoffs = memory.handoff_paths(files, installation.folder)
        self.stages = merge(self.plan, self.tracker, self.index.once(read_summaries) if self.index else [])
        self.finished = bool(self.tracker.completed_at) and all(task.state in SETTLED for task in self.tasks)
        self.workers = list(dict.fromkeys([*self.tracker.workers, *self.plan.workers, *(t.agent for t in self.tasks)]))
        by_id = {task.id: task for task in self.tasks}
        self.passed = left_behind(self.stages, self.tracker)
        passed = {task.id for stage in self.passed for task in stage.tasks if by_id[task.id] is task}
        self.posted = relay.sort_out(files, self.buses, by_id, set(self.workers), self._closed(), passed)
        self._mark_reported()
        self.logs = self._read_logs() if options.logs else []
        by_age = sorted(self.logs, key=lambda pair: (pair[0].log.modified, "follow" in pair[0].log.page.path))
        self.latest = {task.key: log for log, task in by_age if task}

    @property
    def tasks(self) -> list[Task]:
        return [task for stage in self.stages for task in stage.tasks]

    def _open(self, *names: str) -> Document | None:
        return self.files.document(self.files.child(self.installation.folder, *names))

    def _closed(self) -> str:
        if self.installation.archived:
            return "archived"
        # Without the tracker nothing tells a new message from one that was reviewed long ago.
        if self.files.child(self.installation.folder, "tracker.md") and not self.tracker_file:
            return "the tracker cannot be read"
        if self._has_lost_its_rows():
            return "the tracker lists no tasks"
        return "the run is complete" if self.finished else ""

    def _has_lost_its_rows(self) -> bool:
        """No task was read from the tracker, though work has been reported on."""
        if self.tracker.started or not self.tracker_file:
            return False
        kinds = {kind for bus in self.buses.values() for kind, file in bus.messages.items() if file.ids}
        return "report" in kinds or bool(self.log_paths and (kinds or self.tracker.title))

    def _live(self, kind: str) -> list[relay.Posted]:
        return [each for each in self.posted if each.file.kind == kind and not each.spent]

    def _mark_reported(self) -> None:
        ids = {item.id for each in self._live("report") for item in relay.reported(each.file)}

        def marked(task: Task) -> Task:
            return task.model_copy(update={"state": "review"}) if task.id in ids and task.state not in SETTLED else task

        for index, stage in enumerate(self.stages):
            if any(task.id in ids for task in stage.tasks):
                self.stages[index] = stage.model_copy(update={"tasks": tuple(map(marked, stage.tasks))})

    def _read_logs(self) -> list[tuple[TaskLog, Task | None]]:
        filled = [document for document in self.files.documents(self.log_paths) if document.text.strip()]
        named = {item.log_path for each in self.posted if not each.spent for item in each.file.items}
        return memory.assign([document.once(read_log) for document in filled], self.tasks, named)

    def _model_logs(self) -> list[Log]:
        followed = [each.file for each in self.posted if each.file.follow_up and each.spent != "its report has arrived"]
        asked_again = {task_id: file.document.modified for file in followed for task_id in file.ids}
        logs = []
        for log, task in self.logs:
            give_way()
            if task is None:
                logs.append(log.log)
                continue
            redone = task.state not in SETTLED and log.log.modified < asked_again.get(task.id, -9) + relay.CLEARLY_LATER
            logs.append(log.log.model_copy(update={"task_key": task.key, "previous": redone}))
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
        if deliveries := self.turns.deliveries(self.posted, self.tasks, self._experienced(), self._log_pages(reports)):
            return deliveries
        if self.tracker.started or self._closed():
            return [self.turns.nudge(self.tasks, modified)]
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
            paths = [named] if named in self.log_paths else [p for p in self.log_paths if id_in_file_name(p) == task_id]
            if documents := self.files.documents(paths):
                pages[task_id] = max(documents, key=lambda document: document.modified).once(read_log).log.page
        return pages

    def _written(self) -> dict[str, Page]:
        # A block from before the plan is left from an earlier run.
        planned = self.plan_file.modified - relay.CLEARLY_LATER if self.plan_file else 0
        rules = self.rules if self.rules and self.files.modified(self.rules.path) >= planned else None
        return planning.written(self.spec, self.plan_file, bool(self.plan.entries), rules)

    def _flags(self) -> list[Flag]:
        owned = {log.log.page.path for log, task in self.logs if task}
        foreign = {log.log.page.path for log, _ in self.logs} - owned
        records = checks.Records(
            plan=self.plan,
            tracker=self.tracker,
            tracker_modified=self.tracker_file.modified if self.tracker_file else 0,
            tasks={task.id: task for task in self.tasks},
            buses=self.buses,
            posted=self.posted,
            logs=self.latest,
            log_files={id_in_file_name(p) for p in self.log_paths if p not in foreign and self.files.size(p) > 2},
        )
        flags = [*checks.check_messages(records), *checks.check_plan(records)]
        if self.options.logs:
            flags += checks.check_logs(records)
            flags += [flag for log, task in self.logs if task for flag in check_sections(log, task)]
        return flags

    def _agents(self) -> list[Agent]:
        names = {slug(name): name for name in self.workers if name not in ("", "user", "manager")}
        names = {} if self.installation.variant == "auto" else names
        names |= {name: bus.agent for name, bus in self.buses.items() if name != "manager"}
        tracked = self.tracker.workers
        workers = [tracked.get(key, Agent(name=name)).model_copy(update={"name": name}) for key, name in names.items()]
        return [Agent(name="manager"), *workers]

    def _documents(self) -> list[Page]:
        named = {"Spec": self.spec, "Plan": self.plan_file, "Tracker": self.tracker_file, "Index": self.index}
        pages = [file.page(label) for label, file in (named | {"Session summary": self.summary}).items() if file]
        for handoff in self.files.documents(self.handoffs if self.options.logs else ()):
            pages.append(handoff.page(f"Handoff: {basename(dirname(handoff.path))}, {basename(handoff.path)}"))
        return [*pages, self.rules] if self.rules else pages

    def _problems(self) -> list[Problem]:
        problems = [*self.installation.problems, *self.plan.problems, *self.tracker.problems]
        for document in (self.spec, self.index, *(each.file.document for each in self.posted)):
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
        return problems + self.files.take_problems()

    def run(self) -> Run:
        sources = [self.spec, self.plan_file, self.tracker_file, *(each.file.document for each in self.posted)]
        modified = max((document.modified for document in sources if document), default=0)
        is_planning = self._is_planning() and not self.installation.archived
        stages: list[Stage] = self.stages or ([planning.progress(self._written())] if is_planning else [])
        agents, variant = self._agents(), self.installation.variant
        commands = self.turns.palette([agent.name for agent in agents[1:]], self.tracker.started)
        messages = [
            Message(
                kind=each.file.kind,
                agent=each.agent,
                page=page_of(each),
                tasks=each.file.ids,
                summary=describe(each),
                spent=each.spent,
                modified=each.file.document.modified,
            )
            for each in self.posted
        ]
        return Run(
            id=self.installation.run_id,
            workflow="apm-1",
            key=f"apm:{self.installation.generation}",
            title=self.tracker.title or filled_title(self.plan_file) or filled_title(self.spec) or self.files.root.name,
            words=Words(framework=f"APM 1 {variant}".strip(), bus_columns=KINDS),
            stages=tuple(stages),
            logs=tuple(self._model_logs()),
            messages=tuple(messages),
            agents=tuple(agents),
            actions=tuple(self._actions(modified)),
            commands=() if self.installation.archived else tuple(commands),
            documents=tuple(self._documents()),
            flags=tuple(self._flags()),
            repositories=tuple(self.tracker.repositories),
            assistants=self.installation.assistants,
            weights=checks.WEIGHTS,
            status=f"planning, {len(self._written())} of 3 written" if is_planning else "",
            modified=modified,
            chat_signs=self.turns.chat_signs([agent.name for agent in agents[1:]]),
            install_command=self.installation.install_command,
            bookkeeping=(".apm",),
            reviewed=True,
            bars_a_new_one=not self.installation.archived,
            finished=self.finished,
            archived=self.installation.archived,
            problems=tuple(self._problems()),
        )
