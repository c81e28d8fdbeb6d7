"""The journal laid over what the files say. Pure: the same run, memory and time give the same answer."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from apm_tui.journal import Event
from apm_tui.model import SETTLED, Action, Flag, Place, Run, raise_flag
from apm_tui.support.plain import digest

_RANK = {"new": 0, "copied": 1, "held": 2, "delivered": 3, "passed": 4}
_SEVERITY = {"error": 0, "warning": 1, "note": 2}


@dataclass
class Memory:
    """The journal's events for one run, folded."""

    showing: dict[str, str] = field(default_factory=dict)  # the latest action of each lane
    marks: dict[str, Event] = field(default_factory=dict)  # by action
    approvals: dict[str, Event] = field(default_factory=dict)  # by slot
    objected: dict[str, str] = field(default_factory=dict)  # by action, the material that changes were asked of
    dismissed: set[str] = field(default_factory=set)
    facts: dict[str, Any] = field(default_factory=dict)

    def take(self, event: Event) -> None:
        if event.kind == "appeared":
            # A message that comes back after another one, such as the same report after a follow-up, is new again.
            if self.showing.get(event.lane, event.subject) != event.subject:
                self.marks.pop(event.subject, None)
            self.showing[event.lane] = event.subject
            # A prompt's approval is used up once its report has come, and a report's once a follow-up has.
            used = [slot for slot, each in self.approvals.items() if each.lane == event.lane and slot != event.slot]
            for slot in used:
                del self.approvals[slot]
        elif event.kind == "approved":
            self.approvals[event.slot] = event
            self.objected.pop(event.subject, None)
        elif event.kind == "objected":
            self.objected[event.subject] = event.material
        elif event.kind == "undelivered":
            self.marks.pop(event.subject, None)
        elif event.kind in ("delivered", "held"):
            self.marks[event.subject] = event
        elif event.kind == "copied":  # copying what was delivered does not bring it back
            if event.subject not in self.marks or self.marks[event.subject].material != event.material:
                self.marks[event.subject] = event
        elif event.kind == "dismissed":
            self.dismissed.add(event.subject)
        elif event.kind == "restored":
            self.dismissed.discard(event.subject)
        if event.kind in ("held", "objected"):
            self.approvals.pop(event.slot, None)


def remember(events: Iterable[Event], facts: dict[tuple[str, str], Any]) -> defaultdict[str, Memory]:
    memories: defaultdict[str, Memory] = defaultdict(Memory)
    for event in events:
        memories[event.run].take(event)
    for (scope, name), value in facts.items():
        memories[scope].facts[name] = value
    return memories


def lane_of(action: Action) -> str:
    """Messages that are offered together never share a lane."""
    is_relay = action.kind in ("deliver-task", "deliver-report")
    return digest(action.agent, *action.tasks) if is_relay else digest(action.slot, action.text)


def apply(run: Run, memory: Memory, now: float, rules_off: Collection[str] = ()) -> Run:
    actions = sorted((_marked(action, memory) for action in run.actions), key=lambda action: _RANK[action.progress])
    actions = [action for action in actions if not _is_needless(action, run, memory)]
    states = {task.key: task.state for task in run.tasks}
    flags = []
    for flag in (*run.flags, *_vanished(run, memory, states), *_refuted(run, memory)):
        if flag.rule not in rules_off and not now < flag.due < now + 60:
            is_accepted = states.get(flag.task_key) in SETTLED and run.reviewed and not _is_offered(flag, actions)
            is_stray = flag.basis == "text" and not flag.task_key and run.reviewed
            quiet = run.archived or is_accepted or is_stray
            flags.append(flag.model_copy(update={"dismissed": flag.key in memory.dismissed, "quiet": quiet}))
    flags.sort(key=lambda f: (not f.urgent, not f.open, states.get(f.task_key) != "review", _SEVERITY[f.severity]))
    return run.model_copy(
        update={"actions": tuple(actions), "flags": tuple(flags), "follow_ups": len(memory.facts.get("follow-ups", ()))}
    )


def _is_needless(action: Action, run: Run, memory: Memory) -> bool:
    """Asking how things stand, while an active task's last message is known to be with a chat."""
    if action.kind != "continue" or action.material or not run.words.bus_columns:
        return False
    batches = defaultdict(list)
    for task in (task for task in run.tasks if task.id in action.tasks):
        batches[task.agent].append(task.id)
    lanes = (digest(agent, *ids) for agent, batch in batches.items() for ids in (batch, *([each] for each in batch)))
    return any((mark := memory.marks.get(memory.showing.get(lane, ""))) and mark.kind == "delivered" for lane in lanes)


def _is_offered(flag: Flag, actions: list[Action]) -> bool:
    return any(action.pending and action.material and flag.task in action.tasks for action in actions)


def _marked(action: Action, memory: Memory) -> Action:
    changes: dict[str, object] = {}
    mark = memory.marks.get(action.key)
    is_back = memory.showing.get(lane_of(action), action.key) != action.key
    if mark and not is_back and not _is_revised(action, mark, memory) and action.progress != "passed":
        changes |= {"progress": mark.kind, "progress_at": mark.at}
    if approval := memory.approvals.get(action.slot):
        changes["approval"] = "approved" if approval.material == action.material_hash else "stale"
    return action.model_copy(update=changes) if changes else action


def _is_revised(action: Action, mark: Event, memory: Memory) -> bool:
    if mark.material == action.material_hash:
        return False
    if action.kind == "deliver-report":
        # The same short report, written again over a changed log, while no dashboard saw the follow-up between.
        return action.since > mark.at
    return memory.objected.get(action.key) == mark.material


def _vanished(run: Run, memory: Memory, present: Collection[str]) -> Iterator[Flag]:
    if run.archived or any(problem.unread for problem in run.problems):
        return
    for key, (task_id, title, path, quote) in memory.facts.get("open tasks", {}).items():
        if key not in present:
            message = f"Task {task_id} ({title}) was open, and is now in neither tracker nor plan"
            flag = raise_flag("task-vanished", "warning", message, Place(path=path, quote=quote), claim="open")
            yield flag.model_copy(update={"task": task_id})


def _refuted(run: Run, memory: Memory) -> Iterator[Flag]:
    """A failed run of the user's check command counts until the log changes or a later run passes."""
    for log in run.logs:
        failure = memory.facts.get(f"rerun {log.task_key}")
        if failure and log.claim == "success" and failure["log"] == digest(log.page.text):
            message = f"Claims {log.status}, but `{failure['command']}` exits with {failure['status']}"
            place = Place(path=log.page.path, line=log.claim_line, quote=f"its output ends: {failure['last_line']}")
            flag = raise_flag(
                "rerun-failed", "error", message, place, run.task(log.task_key), basis="repository", claim=log.status
            )
            yield flag.model_copy(update={"previous": log.previous})
