"""When the user is needed."""

import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from apm_tui.delivery.bindings import ChatStatus
from apm_tui.delivery.returns import worker_of
from apm_tui.delivery.stops import Hold
from apm_tui.model import ActionView, FlagView, RunView
from apm_tui.support.plain import duration, listed

_UNANSWERED_SECONDS = 60


class Need(NamedTuple):
    key: str  # the user is told once for each
    cause: str  # "turn", "stopped", "dialog", "idle", "error", "stalled", "flag" or "relay-ended"
    chat: str
    message: str
    tasks: tuple[str, ...] = ()
    standing: str = ""
    flags: tuple[FlagView, ...] = ()


def needs_in(
    run: RunView, chats: Mapping[str, ChatStatus], holds: Mapping[str, Hold] | None, stalled: Mapping[str, float]
) -> list[Need]:
    """`holds` are those of automatic relay, while it is on. `stalled` has the seconds of each chat with no progress."""
    needs = list(_of_chats(run, chats, stalled))
    stuck = {need.chat for need in needs}
    is_work_going_on = any(chat.state == "working" for chat in chats.values())
    is_base_broken = any(flag.rule == "base-broken" and flag.urgent for flag in run.flags)
    for action in (action for action in run.actions if action.pending):
        if action.kind == "continue" and not action.is_handoff and is_work_going_on:
            continue  # nothing is on a bus only because nobody has finished
        if holds is None and run.standing_of_report(action) != "pending" and not run.open_return(action):
            needs.append(need_of_action(run, action, "turn", ""))
        elif holds and (hold := holds.get(action.key)) and hold.needs_user:
            if action.chat not in stuck and not is_base_broken:  # one cause, one call
                needs.append(need_of_action(run, action, "stopped", hold.reason))
    needs += [need for need in _unanswered(run, chats) if need.chat not in stuck]
    for flag in (flag for flag in run.flags if flag.urgent and flag.is_about_acceptance):
        if flag.rule == "base-broken" or not is_work_going_on:
            needs.append(Need(flag.key, "flag", "", flag.message, tuple(filter(None, [flag.task])), flags=(flag,)))
    return needs


def need_of_action(run: RunView, action: ActionView, cause: str, reason: str) -> Need:
    standing = run.standing_of_report(action) or ""
    message = listed(f"{action.chat}: {action.summary}", reason or standing, gap="; ")
    key, flags = f"{action.key} {reason}".strip(), tuple(run.urgent_flags_on(action))
    return Need(key, cause, action.chat, message, action.tasks, standing, flags)


def _of_chats(run: RunView, chats: Mapping[str, ChatStatus], stalled: Mapping[str, float]) -> Iterator[Need]:
    activities = run.activities
    for name in dict.fromkeys([*chats, *activities]):
        chat = chats.get(name, ChatStatus("unknown"))
        trouble = chat.trouble or (activities[name].trouble if name in activities else "")
        if chat.state == "needs you":
            yield Need(f"dialog {name}", "dialog", name, f"{name} is asking you something")
        elif trouble:
            yield Need(f"error {name}", "error", name, f"{name} cannot go on: {trouble}")
        elif name in stalled:
            yield Need(f"stalled {name}", "stalled", name, f"{name} has made no progress for {duration(stalled[name])}")


def _unanswered(run: RunView, chats: Mapping[str, ChatStatus]) -> Iterator[Need]:
    """A chat has ended its turn with the message still there, as after a question in prose."""
    for action in run.actions:
        if returned := run.open_return(action):
            name, since, what = worker_of(run, action), returned.at, f"the return of {', '.join(action.tasks)}"
        elif action.is_relay and action.progress == "delivered":
            name, since, what = action.chat, action.progress_at, action.summary
        else:
            continue
        if name in chats and chats[name].state == "idle" and time.time() > since + _UNANSWERED_SECONDS:
            yield Need(
                f"idle {action.key}", "idle", name, f"{name} is idle, and has not answered: {what}", action.tasks
            )
