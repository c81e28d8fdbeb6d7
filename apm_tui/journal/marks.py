"""The user's marks on actions and flags. The same run, memory and time give the same answer."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from apm_tui.journal.entries import Event
from apm_tui.journal.memory import Memory
from apm_tui.model import SETTLED, Action, ActionView, Flag, FlagView, Run, fields_of

_PROGRESS_ORDER = ("new", "copied", "held", "delivered", "passed")
_SEVERITY_ORDER = ("error", "warning", "note")
_NAMED_MEMBERS = 5
_LONGEST_GRACE = 60  # a flag that is due later than this comes from a wrong clock


def marked_actions(actions: Iterable[Action], memory: Memory) -> list[ActionView]:
    """Those that are still offered, the pending ones first."""
    views = [_with_marks(action, memory) for action in actions if not _is_needless(action, memory)]
    return sorted(views, key=lambda action: _PROGRESS_ORDER.index(action.progress))


def unmarked_action(action: Action) -> ActionView:
    """For a command of the palette, which can be sent any number of times."""
    return ActionView(**fields_of(action), progress="new")


def marked_flags(
    run: Run, flags: Sequence[Flag], actions: Sequence[ActionView], memory: Memory, now: float, off: Collection[str]
) -> list[FlagView]:
    """Those that are due and whose rule is not turned off, the most urgent first."""
    states = {task.key: task.state for task in run.tasks} if flags else {}
    offered = {task for action in actions if action.pending and action.material for task in action.tasks}
    views = []
    for flag in flags:
        if flag.rule not in off and not now < flag.due < now + _LONGEST_GRACE:
            is_accepted = states.get(flag.task_key) in SETTLED and flag.task not in offered
            is_stray = flag.basis in ("text", "opinion") and not flag.task_key
            quiet = run.archived or (run.reviewed and ((is_accepted and not flag.is_about_acceptance) or is_stray))
            views.append(FlagView(**fields_of(flag), dismissed=flag.key in memory.dismissed, quiet=quiet))

    def rank(flag: FlagView) -> tuple[bool, bool, bool, int]:
        is_in_review = states.get(flag.task_key) == "review"
        return not flag.urgent, not flag.open, not is_in_review, _SEVERITY_ORDER.index(flag.severity)

    return sorted(_grouped(views), key=rank)


def _grouped(flags: list[FlagView]) -> Iterator[FlagView]:
    """One cause, one flag. Each member keeps its own key, and so its own dismissal."""
    groups: dict[tuple[str, bool], list[FlagView]] = {}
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
            first = replace(first, message=first.group.replace("{tasks}", tasks), members=(first, *others))
        yield first


def went_to_a_former_chat(action: Action, memory: Memory) -> bool:
    mark = memory.marks.get(action.key)
    return mark is not None and mark.at < action.chat_replaced_at


def _is_needless(action: Action, memory: Memory) -> bool:
    marks = (memory.marks.get(memory.showing.get(thread_id, "")) for thread_id in action.needless_after)
    return any(mark and mark.kind == "delivered" for mark in marks)


def _with_marks(action: Action, memory: Memory) -> ActionView:
    marks: dict[str, Any] = {"progress": "passed" if action.is_passed else "new"}
    if (mark := memory.marks.get(action.key)) and _still_holds(mark, action, memory):
        marks |= {"progress": mark.kind, "progress_at": mark.at}
    if approval := memory.approvals.get(action.message_id):
        marks["approval"] = "approved" if approval.material == action.material_hash else "stale"
    if action.key in memory.objected and memory.objected[action.key] == action.material_hash:
        marks["has_change_request"] = True
    if (event := memory.not_to_relay.get(action.key)) and not _has_come_back(action, memory):
        marks |= {"relayed_at": event.at} if event.kind == "relayed" else {"withheld": True}
    return ActionView(**fields_of(action), **marks)


def _has_come_back(action: Action, memory: Memory) -> bool:
    return memory.showing.get(action.thread_id, action.key) != action.key


def _still_holds(mark: Event, action: Action, memory: Memory) -> bool:
    if _has_come_back(action, memory) or action.is_passed or went_to_a_former_chat(action, memory):
        return False
    if mark.material == action.material_hash:
        return True
    if action.kind == "deliver-report":
        # The same short report may be written again over a changed log, while no dashboard saw the follow-up between.
        return action.since <= mark.at
    return memory.objected.get(action.key) != mark.material
