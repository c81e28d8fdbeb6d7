"""When the user is needed, and telling them so once for each cause."""

import json
import tempfile
import time
from collections.abc import Mapping
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from apm_tui.delivery.stops import Hold
from apm_tui.journal import Fact
from apm_tui.model import Action, Flag, Run
from apm_tui.project.project import Project
from apm_tui.support.children import Child
from apm_tui.support.locks import one_at_a_time
from apm_tui.support.plain import listed, one_line

SETTLING = 1.5  # seconds that a cause must last: agents write their files one after another
_COMMAND_SECONDS = 30
_KEPT = 500
_STALLED_SECONDS = 60
_FIRST_LOOK_SECONDS = 10  # by then the chats have been looked at

TOLD = Fact("notified", list[str])  # keys of causes


class Need(NamedTuple):
    key: str
    cause: str  # "turn", "stopped", "dialog", "idle" or "flag"
    chat: str
    message: str
    tasks: tuple[str, ...] = ()
    standing: str = ""
    flags: tuple[Flag, ...] = ()


def needs_in(run: Run, chats: Mapping[str, str], holds: Mapping[str, Hold] | None) -> list[Need]:
    """`holds` are those of automatic relay, while it is on."""
    asking = [chat for chat, state in chats.items() if state == "needs you"]
    needs = [Need(f"dialog {chat}", "dialog", chat, f"{chat} is asking you something") for chat in asking]
    is_work_going_on = "working" in chats.values()
    for action in (action for action in run.actions if action.pending):
        if action.kind == "continue" and not action.is_handoff and is_work_going_on:
            continue  # nothing is on a bus only because nobody has finished
        if holds is None and run.standing_of_report(action) != "pending":
            needs.append(_need_of(run, action, "turn", ""))
        elif holds and (hold := holds.get(action.key)) and hold.needs_user and action.chat not in asking:
            needs.append(_need_of(run, action, "stopped", hold.reason))
    for action in (action for action in run.actions if _has_stalled(action, chats)):
        message = f"{action.chat} is idle, and has not answered: {action.summary}"
        needs.append(Need(f"idle {action.key}", "idle", action.chat, message, action.tasks))
    for flag in (flag for flag in run.flags if flag.urgent and flag.is_about_acceptance and not is_work_going_on):
        needs.append(Need(flag.key, "flag", "", flag.message, (flag.task,), flags=(flag,)))
    return needs


def _has_stalled(action: Action, chats: Mapping[str, str]) -> bool:
    """Its chat has ended its turn with the message still there, as after an error or a question in prose."""
    is_old = time.time() > action.progress_at + _STALLED_SECONDS
    return action.is_relay and action.progress == "delivered" and is_old and chats.get(action.chat) == "idle"


def _need_of(run: Run, action: Action, cause: str, reason: str) -> Need:
    standing = run.standing_of_report(action) or ""
    message = listed(f"{action.chat}: {action.summary}", reason or standing, gap="; ")
    flags = tuple(run.urgent_flags_on(action))
    return Need(f"{action.key} {reason}".strip(), cause, action.chat, message, action.tasks, standing, flags)


def _action_key_in(need_key: str) -> str:
    """As `_need_of` put it there. Such a need is remembered for as long as its message lasts."""
    return need_key.split()[0]


class Notifier:
    """`see` and `tell` block."""

    def __init__(self, project: Project) -> None:
        self.project, self.journal = project, project.journal
        self._since: dict[str, float] = {}
        self._settled: set[str] = set()
        self._takes_over_at = time.monotonic() + _FIRST_LOOK_SECONDS

    def see(self, run: Run, needs: list[Need]) -> list[Need]:
        """Returns those that have now lasted long enough. Each stop of one message counts once."""
        now = time.monotonic()
        self._since = {need.key: self._since.get(need.key, now) for need in needs}
        if now >= self._takes_over_at:  # what an earlier copy told of may have ended while none was running
            self._takes_over_at = inf
            self._settled.update(self.journal.get(TOLD, run.key) or ())
        messages = {action.key for action in run.actions}
        absent = self._settled - self._since.keys()
        if over := {key for key in absent if _action_key_in(key) not in messages}:
            self._settled -= over
            if self.project.settings.notify.command:
                self.journal.update(TOLD, lambda told: [key for key in told or () if key not in over], run.key)
        new = [need for need in needs if need.key not in self._settled and now >= self._since[need.key] + SETTLING]
        self._settled.update(need.key for need in new)
        return new

    def tell(self, run: Run, need: Need) -> str:
        """Runs the user's command, unless some copy has done so for this cause. Returns what went wrong."""
        with one_at_a_time(self.journal.lock_path("notify")):
            self.journal.catch_up(0)
            if need.key in (self.journal.get(TOLD, run.key) or ()):
                return ""
            self.journal.update(TOLD, lambda told: [*(told or ()), need.key][-_KEPT:], run.key)
            self.journal.catch_up(0)
        command = self.project.settings.notify.command
        with tempfile.TemporaryFile() as given:
            given.write(json.dumps(self._event(run, need)).encode() + b"\n")
            given.seek(0)
            try:
                # Not in the project: agents can write there, and the command may be a relative path.
                child = Child(command, Path.home() if Path.home().is_dir() else Path("/"), stdin=given)
            except (OSError, ValueError) as error:
                return f"Your notify command could not start: {error}"
            status = child.wait(_COMMAND_SECONDS)
        return f"Your notify command exited with {status}: {one_line(''.join(child.lines), 120)}" if status else ""

    def _event(self, run: Run, need: Need) -> dict[str, Any]:
        return {
            "schema": 1,
            "cause": need.cause,
            "message": need.message,
            "root": str(self.project.root),
            "run": run.id,
            "title": run.title,
            "chat": need.chat,
            "tasks": need.tasks,
            "standing": need.standing,
            "flags": [flag.model_dump(include={"rule", "basis", "severity", "task", "message"}) for flag in need.flags],
        }
