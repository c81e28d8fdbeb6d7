"""WorkGroups as runs: phases are stages, and each node stands under the phase it has reached."""

from dataclasses import replace
from posixpath import basename, dirname, join, normpath

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.model import Agent, Flag, Log, Message, Page, Run, Stage, State, Task, Words, raise_flag
from apm_tui.workflows.knowzcode import checks, turns
from apm_tui.workflows.knowzcode.checks import Member
from apm_tui.workflows.knowzcode.records import STATES, LogEntry, NodeRow, name_in, read_entries, read_tracker
from apm_tui.workflows.knowzcode.workgroup import AGENTS, PHASES, WorkGroup, audit_in, read_workgroup
from apm_tui.workflows.presenting import at_gate

_WORDS = Words(framework="KnowzCode", stage="Phase", tracker="Phases", buses="Gates", logs="Log")
_UNGROUPED = "tracker"


def read_runs(files: Files, homes: list[str]) -> list[Run]:
    shared = _Shared(files, homes)
    paths = [path for home in homes for path in files.files(files.child(home, "workgroups"), ".md")]
    groups = {
        basename(file.path)[:-3]: file for file in files.documents(paths) if basename(file.path).lower() != "readme.md"
    }
    claimed = {name for file in groups.values() for name in file.once(read_workgroup).changes}
    names = [row.group or _UNGROUPED for row in shared.rows if row.group or row.id not in claimed]
    names = list(dict.fromkeys([*groups, *names])) or [_UNGROUPED]
    newest = max(names, key=lambda name: (groups[name].modified if name in groups else 0, name))
    return [shared.run(name, groups.get(name), name == newest) for name in names]


class _Shared:
    def __init__(self, files: Files, homes: list[str]) -> None:
        self.files, self.homes = files, homes
        self.tracker, self.log = self._find("knowzcode_tracker.md"), self._find("knowzcode_log.md")
        self.rows, self.problems = self.tracker.once(read_tracker) if self.tracker else ([], [])
        self.entries = self.log.once(read_entries) if self.log else []
        paths = [path for home in homes for path in files.files(files.child(home, "handoffs"), ".md")]
        self.handoffs = files.documents(path for path in paths if basename(path)[0].isdigit())

    def _find(self, *names: str) -> Document | None:
        return next(iter(self.files.documents(self.files.child(home, *names) for home in self.homes)), None)

    def _spec(self, name: str, row: NodeRow | None) -> Document | None:
        folders = (dirname(self.tracker.path), "") if self.tracker and row and row.spec else ()
        linked = [normpath(join(folder, row.spec)) for folder in folders if row]
        found = self.files.documents(path for path in linked if not path.startswith(("/", "..")))
        return found[0] if found else self._find("specs", f"{name}.md")

    def _member(self, name: str, row: NodeRow | None, group: WorkGroup, page: Page | None) -> Member:
        change, spec = group.changes.get(name), self._spec(name, row)
        state: State = "done" if group.closed else "active"
        if row:
            state = STATES.get(row.status, "unknown")
        if group.abandoned and state != "done":
            state = "skipped"
        phase = "3" if state == "done" else (change and change.phase) or group.phase or "1A"
        criteria = spec.body(spec.section("verification criteria")) if spec else ""
        task = Task(
            key=name,
            id=name,
            title=(row and row.label) or (change.description if change else ""),
            state=state,
            status=row.status if row else "",
            agent=(change and change.builder) or AGENTS[phase],
            depends_on=row.depends_on if row else (),
            inferred=row is None,
            place=recorded.place if (recorded := row or change) else None,
            criteria=criteria,
            pages=(*([spec.page("Spec")] if spec else []), *([page] if page else [])),
        )
        return Member(task, phase, row, spec)

    def run(self, name: str, document: Document | None, is_newest: bool) -> Run:
        """Captures are mostly queued as a WorkGroup closes, so the newest offers them even then."""
        group = document.once(read_workgroup) if document else WorkGroup()
        page = document.page("WorkGroup") if document else None
        # A verified row's WorkGroupID is often cleared; a row that a newer WorkGroup has claimed is not ours.
        rows = {row.id: row for row in self.rows if not row.group and (row.id in group.changes or name == _UNGROUPED)}
        rows |= {row.id: row for row in self.rows if row.group == name}
        noted = [(percent, row.place) for row in rows.values() if (percent := audit_in(row.notes)) is not None]
        group = replace(group, audit=group.audit or (noted[-1] if noted else None))
        members = [self._member(node, rows.get(node), group, page) for node in dict.fromkeys([*group.changes, *rows])]
        entries = [entry for entry in self.entries if entry.group == name or (name == _UNGROUPED and not entry.group)]
        modified = document.modified if document else 0
        is_open = not (group.closed or group.abandoned) and (
            bool(group.status) or any(m.task.state in ("active", "blocked") for m in members)
        )
        handoffs = [
            file for file in self.handoffs if (found := file.field("workgroupid")) and name_in(found.value) == name
        ]
        waiting = next((file for file in handoffs[-1:] if is_open and file.modified >= modified - 2), None)
        specs = [member.spec.page(f"Spec {member.task.id}") for member in members if member.spec]
        actions = turns.next_actions(group, page, specs, waiting, modified) if is_open else []
        if is_open or is_newest:
            queues = [self._find("pending_captures.md"), self.files.document(self.files.child("", "knowz-pending.md"))]
            actions += turns.flush([queue for queue in queues if queue])
        shared = [file.page(label) for label, file in (("Tracker", self.tracker), ("Log", self.log)) if file]
        return Run(
            id=name,
            workflow="knowzcode",
            key=f"knowzcode:{name}",
            title=group.goal or name,
            words=_WORDS,
            stages=_stages(group, members),
            logs=(*self._logs(entries, members), *_history(document, group)),
            messages=(
                *(at_gate(a) for a in actions if a.kind == "approve"),
                *(_handoff(file, file is waiting) for file in handoffs),
            ),
            agents=(Agent(name=turns.CHAT),),
            actions=tuple(actions),
            commands=turns.COMMANDS,
            documents=(*([page] if page else []), *_todos(group), *specs, *shared),
            flags=(
                *checks.check_group(group, members, entries, self.entries if self.log else None),
                *self._flags(name, document, members),
            ),
            bookkeeping=tuple(self.homes),
            weights=checks.WEIGHTS,
            status=", ".join(
                filter(None, [group.status.partition(" ")[0].lower(), group.audit and f"audit {group.audit[0]}%"])
            ),
            modified=modified or (self.tracker.modified - 1 if self.tracker and is_open else 0),
            inferred=document is None or not group.phase,
            finished=group.closed or group.abandoned,
            problems=(*self.problems, *self.files.take_problems()),
        )

    def _flags(self, name: str, document: Document | None, members: list[Member]) -> list[Flag]:
        flags = list(checks.check_progress(self.tracker, self.rows)) if self.tracker else []
        for task in [m.task for m in members if m.task.status == "WIP" and not document and name != _UNGROUPED][:1]:
            flags.append(
                raise_flag("missing-workgroup", "note", f"{task.id} is WIP, but {name}.md is absent", task.place, task)
            )
        return flags

    def _logs(self, entries: list[LogEntry], members: list[Member]) -> list[Log]:
        logs = []
        for entry in entries:
            node = next((member.task.id for member in members if member.task.id in entry.page.text), "")
            logs.append(
                Log(
                    page=entry.page,
                    task=node,
                    task_key=node,
                    title=entry.when,
                    status=entry.kind,
                    claim="success" if entry.is_completion else "none",
                    claim_line=entry.page.line,
                    modified=self.log.modified if self.log else 0,
                )
            )
        return logs


def _stages(group: WorkGroup, members: list[Member]) -> tuple[Stage, ...]:
    def state(phase: str) -> State | None:
        if group.light and phase == "2B":
            return "skipped"
        if group.closed or phase < group.phase:
            return "done"
        if not group.phase:
            return None
        if group.abandoned:
            return "skipped"
        return "active" if phase == group.phase else "waiting"

    return tuple(
        Stage(id=phase, title=title, state=state(phase), tasks=tuple(m.task for m in members if m.phase == phase))
        for phase, title in PHASES.items()
    )


def _history(document: Document | None, group: WorkGroup) -> list[Log]:
    if not document or not (section := document.section("phase history")):
        return []
    page = document.page("History", section.line, section.end)
    return [
        Log(
            page=page,
            title="Phase History",
            status=group.status.partition(" ")[0] or "open",
            modified=document.modified,
        )
    ]


def _todos(group: WorkGroup) -> list[Page]:
    marks = {True: "[x] ", False: "[ ] ", None: ""}
    text = "\n".join(f"- {marks[todo.ticked]}{todo.text}" for todo in group.todos)
    return [Page(label="Todos", content=text)] if text else []


def _handoff(document: Document, is_waiting: bool) -> Message:
    return Message(
        kind="handoff",
        agent=turns.CHAT,
        page=document.page("Handoff"),
        summary=basename(document.path),
        stale_reason="" if is_waiting else "the WorkGroup has moved on",
        modified=document.modified,
    )
