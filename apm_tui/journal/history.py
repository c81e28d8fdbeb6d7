"""Writes what happens to a run into the journal."""

import time
from functools import partial

from apm_tui.journal.entries import Event, EventKind, NewVersion
from apm_tui.journal.facts import CHANGE_REQUESTS, FOLLOW_UPS, OPEN_TASKS, ROUNDS, OpenTask
from apm_tui.journal.journal import Journal
from apm_tui.journal.marks import went_to_a_former_chat
from apm_tui.model import SETTLED, Action, FlagView, Page, Run, RunView
from apm_tui.model.marks import ChangeRequest
from apm_tui.support.plain import one_line
from apm_tui.support.secrets import mask

_LONGEST_NOTE = 4_000


def _without(closed: ChangeRequest, known: list[ChangeRequest] | None) -> list[ChangeRequest]:
    return [request for request in known or () if request != closed]


def _with_rounds(relays: list[Action], known: dict[str, str] | None) -> dict[str, str]:
    """A message that is only rewritten is the same round."""
    rounds = dict(known or {})
    for action in relays:
        letter = "p" if action.kind == "deliver-task" else "r"
        rounds |= {task: rounds.get(task, "").removesuffix(letter) + letter for task in action.tasks}
    return rounds


def version_name(page: Page, tasks: tuple[str, ...]) -> str:
    return f"{page.label} {' '.join(tasks)} {page.path}"


class History:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self._kept: dict[str, set[Page]] = {}  # those of the last reading, by the run's key

    def mark(self, run: Run, action: Action, kind: EventKind, detail: str = "") -> None:
        is_offered = any(action.key == each.key for each in run.actions)
        appeared = [_event(run, action, "appeared")] if is_offered else []
        self.journal.record(*self._taken_back(run), *appeared, _event(run, action, kind, detail))

    def approve(self, run: RunView, action: Action) -> None:
        """Approving a prompt does not answer what was asked of the work."""
        self.mark(run, action, "approved")
        answered = run.change_requests_on(*action.tasks) if action.kind != "deliver-task" else []
        self.close(run, *answered, *(each for each in run.change_requests if each.message_id == action.message_id))

    def request_changes(self, run: Run, action: Action, note: str) -> None:
        self.mark(run, action, "objected", note)
        if action.material:
            paths = tuple(page.path for page in action.material if page.path)
            new = ChangeRequest(
                at=time.time(),
                note=mask(note)[:_LONGEST_NOTE],
                tasks=action.tasks,
                message_id=action.message_id,
                paths=paths,
            )
            self.journal.update(CHANGE_REQUESTS, lambda known: [*(known or ()), new], run.key)

    def close(self, run: Run, *objections: ChangeRequest) -> None:
        for closed in dict.fromkeys(objections):
            self.journal.update(CHANGE_REQUESTS, partial(_without, closed), run.key)
            detail = one_line(f"{', '.join(closed.tasks)} {closed.note}", 400)
            self.journal.record(Event(run.key, time.time(), "closed", closed.message_id, detail=detail))

    def dismiss(self, run: Run, flag: FlagView) -> None:
        """Dismiss a flag, or restore one that is dismissed."""
        kind: EventKind = "restored" if flag.dismissed else "dismissed"
        detail = f"{flag.task} {flag.rule}: {flag.quote}".strip()
        keys = [each.key for each in flag.members or (flag,)]
        self.journal.record(*(Event(run.key, time.time(), kind, key, detail=detail) for key in keys))

    def observe(self, run: Run) -> None:
        """Note what is new, since the agents will overwrite it."""
        memory, now = self.journal.memory(run.key), time.time()
        new = [action for action in run.actions if memory.showing.get(action.thread_id) != action.key]
        self.journal.record(
            *(_event(run, action, "appeared", at=min(action.since or now, now)) for action in new),
            *self._taken_back(run),
        )
        if follow_ups := {action.key for action in new if action.follow_up}:
            self.journal.update(FOLLOW_UPS, lambda known: sorted(follow_ups.union(known or ())), run.key)
        if relays := [action for action in new if action.is_relay and not action.doubt]:
            self.journal.update(ROUNDS, partial(_with_rounds, relays), run.key)
        self._note_open_tasks(run)

    def _taken_back(self, run: Run) -> list[Event]:
        """Recorded while the handoff is there to be seen: its successor clears it."""
        memory = self.journal.memory(run.key)
        return [_event(run, action, "undelivered") for action in run.actions if went_to_a_former_chat(action, memory)]

    def _note_open_tasks(self, run: Run) -> None:
        if not any(task.status for task in run.tasks):  # a plan that is still being written may change freely
            return
        known = self.journal.get(OPEN_TASKS, run.key) or {}
        tasks = {task.key: task for task in run.tasks}
        seen = {key: entry for key, entry in known.items() if key not in tasks or tasks[key].state not in SETTLED}
        for key, task in tasks.items():
            if key not in seen and task.state not in SETTLED and task.place:
                seen[key] = OpenTask(task.id, mask(task.title), task.place.path, mask(task.place.quote))
        if seen != known:
            self.journal.put(OPEN_TASKS, seen, run.key)

    def keep_versions(self, run: Run) -> None:
        """Store the logs, messages and plans that have changed."""
        pages: list[tuple[Page, tuple[str, ...], float]] = [(log.page, (log.task,), log.modified) for log in run.logs]
        pages += [(message.page, message.tasks, message.modified) for message in run.messages]
        gates = (page for action in run.actions if action.kind == "approve" for page in action.material)
        plans = (page for page in run.documents if page.label in ("Spec", "Plan"))
        pages += [(page, (), time.time()) for page in (*gates, *plans)]
        kept = self._kept.get(run.key, set())
        self._kept[run.key] = {page for page, _, _ in pages}
        changed = ((page, tasks, at) for page, tasks, at in pages if page.path and page not in kept)
        self.journal.keep(
            [NewVersion(run.key, version_name(page, tasks), at, page.content) for page, tasks, at in changed]
        )


def _event(run: Run, action: Action, kind: EventKind, detail: str = "", at: float = 0) -> Event:
    detail = one_line(mask(f"{action.chat}: {detail or action.summary}"), 400)
    return Event(
        run.key, at or time.time(), kind, action.key, action.thread_id, action.message_id, action.material_hash, detail
    )
