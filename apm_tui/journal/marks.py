"""The user's marks laid over what the files say. The same run, memory and time give the same answer."""

from collections.abc import Collection, Iterator

from apm_tui.journal.entries import Event
from apm_tui.journal.memory import Memory
from apm_tui.model import SETTLED, Action, Flag, Run

_PROGRESS_ORDER = ("new", "copied", "held", "delivered", "passed")
_SEVERITY_ORDER = ("error", "warning", "note")
_NAMED_MEMBERS = 5
_LONGEST_GRACE = 60  # a flag that is due later than this comes from a wrong clock


def marked(run: Run, memory: Memory, now: float, rules_off: Collection[str] = ()) -> Run:
    actions = [_with_marks(action, memory) for action in run.actions if not _is_needless(action, memory)]
    actions.sort(key=lambda action: _PROGRESS_ORDER.index(action.progress))
    states = {task.key: task.state for task in run.tasks} if run.flags else {}
    flags = []
    for flag in run.flags:
        if flag.rule not in rules_off and not now < flag.due < now + _LONGEST_GRACE:
            is_accepted = states.get(flag.task_key) in SETTLED and not _is_offered(flag, actions)
            is_accepted = is_accepted and not flag.is_about_acceptance
            is_stray = flag.basis in ("text", "opinion") and not flag.task_key
            is_dismissed = flag.key in memory.dismissed or flag.former_key in memory.dismissed
            quiet = run.archived or (run.reviewed and (is_accepted or is_stray))
            flags.append(flag.model_copy(update={"dismissed": is_dismissed, "quiet": quiet}))

    def rank(flag: Flag) -> tuple[bool, bool, bool, int]:
        is_in_review = states.get(flag.task_key) == "review"
        return not flag.urgent, not flag.open, not is_in_review, _SEVERITY_ORDER.index(flag.severity)

    return run.model_copy(update={"actions": tuple(actions), "flags": tuple(sorted(_grouped(flags), key=rank))})


def _grouped(flags: list[Flag]) -> Iterator[Flag]:
    """One cause, one flag. Each member keeps its own key, and so its own dismissal."""
    groups: dict[tuple[str, bool], list[Flag]] = {}
    for flag in flags:
        if flag.group:
            groups.setdefault((flag.group, flag.dismissed), []).append(flag)
        else:
            yield flag
    for first, *others in groups.values():
        if others:
            tasks = ", ".join(flag.task for flag in (first, *others[: _NAMED_MEMBERS - 1]))
            if (unnamed := len(others) + 1 - _NAMED_MEMBERS) > 0:
                tasks += f" and {unnamed} more"
            changes = {"message": first.group.replace("{tasks}", tasks), "members": (first, *others)}
            first = first.model_copy(update=changes)
        yield first


def went_to_a_former_chat(action: Action, memory: Memory) -> bool:
    mark = memory.marks.get(action.key)
    return mark is not None and mark.at < action.chat_replaced_at


def _is_needless(action: Action, memory: Memory) -> bool:
    marks = (memory.marks.get(memory.showing.get(lane, "")) for lane in action.needless_after)
    return any(mark and mark.kind == "delivered" for mark in marks)


def _is_offered(flag: Flag, actions: list[Action]) -> bool:
    return any(action.pending and action.material and flag.task in action.tasks for action in actions)


def _with_marks(action: Action, memory: Memory) -> Action:
    changes: dict[str, object] = {}
    if (mark := memory.marks.get(action.key)) and _still_holds(mark, action, memory):
        changes |= {"progress": mark.kind, "progress_at": mark.at}
    if approval := memory.approvals.get(action.slot):
        changes["approval"] = "approved" if approval.material == action.material_hash else "stale"
    if action.key in memory.objected and memory.objected[action.key] == action.material_hash:
        changes["is_objected"] = True
    if (event := memory.not_to_relay.get(action.key)) and not _has_come_back(action, memory):
        changes |= {"relayed_at": event.at} if event.kind == "relayed" else {"withheld": True}
    return action.model_copy(update=changes) if changes else action


def _has_come_back(action: Action, memory: Memory) -> bool:
    return memory.showing.get(action.lane, action.key) != action.key


def _still_holds(mark: Event, action: Action, memory: Memory) -> bool:
    if _has_come_back(action, memory) or action.progress == "passed" or went_to_a_former_chat(action, memory):
        return False
    if mark.material == action.material_hash:
        return True
    if action.kind == "deliver-report":
        # The same short report may be written again over a changed log, while no dashboard saw the follow-up between.
        return action.since <= mark.at
    return memory.objected.get(action.key) != mark.material
