"""Tells a task's attempts apart, and remembers where its work lies."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from apm_tui.evidence.repository.facts import SPAN, AttemptCode, TaskSpan
from apm_tui.evidence.repository.locating import WorkLocator
from apm_tui.model import Task
from apm_tui.model.marks import Return
from apm_tui.proof.git_commands import SnapshotError

_KEPT_ATTEMPTS = 5

_log = logging.getLogger(__name__)


def with_attempt(known: Sequence[AttemptCode], now: AttemptCode, returns: Sequence[Return]) -> tuple[AttemptCode, ...]:
    """The attempts so far, with `now` as the last: in place of that attempt as it was last seen, or as a new one."""
    attempts = _with_returned(known, now, returns)
    if attempts and _goes_on(attempts, now, returns):
        same = attempts.pop()
        tree_at_log = same.tree_at_log if same.log == now.log else now.tree
        now = replace(now, number=same.number, returns=same.returns, tree_at_log=tree_at_log)
    else:
        # The next attempt's edits may have been seen a moment before its log, and taken for the last one's.
        last = attempts[-1] if attempts else None
        if last and last.tree == now.tree and last.tree_at_log and last.returns == len(returns):
            attempts[-1] = replace(last, tree=last.tree_at_log)
        now = replace(now, number=_next_number(attempts), returns=len(returns), tree_at_log=now.tree)
    return (*attempts, now)[-_KEPT_ATTEMPTS:]


def _with_returned(known: Sequence[AttemptCode], now: AttemptCode, returns: Sequence[Return]) -> list[AttemptCode]:
    """Each return ends an attempt at the code that went back, whether or not that attempt was seen."""
    attempts = list(known)
    for index in range(attempts[-1].returns if attempts else 0, len(returns)):
        tree = returns[index].tree
        if attempts and attempts[-1].returns == index:
            attempts[-1] = replace(attempts[-1], tree=tree or attempts[-1].tree)
        else:
            number = _next_number(attempts)
            attempts.append(AttemptCode(number=number, log=now.log, tip="", base=now.base, tree=tree, returns=index))
    return attempts


def _goes_on(attempts: Sequence[AttemptCode], now: AttemptCode, returns: Sequence[Return]) -> bool:
    last = attempts[-1]
    if last.returns < len(returns):  # it went back, and the Worker may not have begun yet
        return last.log == now.log and last.tree == now.tree and not returns[-1].is_answered
    # After a return the code changes first, under the old log, and the new log belongs to the same attempt.
    awaited_its_log = len(attempts) > 1 and last.log != "" and last.log == attempts[-2].log
    return last.log == now.log or awaited_its_log


def _next_number(attempts: Sequence[AttemptCode]) -> int:
    return attempts[-1].number + 1 if attempts else 1


def closed(span: TaskSpan) -> TaskSpan:
    """The span once a follow-up is under way: the next attempt is another, even if it writes the very same log."""
    return replace(span, attempts=tuple(replace(each, log="") for each in span.attempts))


def settled(span: TaskSpan) -> TaskSpan:
    """The span without the snapshots that a commit can stand for."""
    attempts = [each if each.has_uncommitted_edits else replace(each, tree="") for each in span.attempts]
    return replace(span, attempts=tuple(attempts))


def remember(locator: WorkLocator, task: Task, span: TaskSpan) -> None:
    """Put a span in the journal, keep its snapshots, and release those that it no longer names."""
    kept = locator.kept_span(task)
    if span == kept or locator.run.archived:
        return
    before, after = _trees_of(kept), _trees_of(span)
    snapshots = locator.snapshots(locator.root / (task.checkout or span.repository))
    for tree in before ^ after:
        name = f"{locator.run.key} {task.key} {tree}"
        try:
            snapshots.keep(name, tree) if tree in after else snapshots.release(name)
        except SnapshotError as error:
            # Nothing is judged by this: the snapshot still lasts a week, and whoever misses it then says so.
            _log.warning("the snapshot %s of %s could not be kept or released: %s", tree, task.id, error)
    locator.journal.put(SPAN, span, locator.run.key, task.key)


def _trees_of(span: TaskSpan) -> set[str]:
    return {span.base_tree, *(attempt.tree for attempt in span.attempts)} - {""}
