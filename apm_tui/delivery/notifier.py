"""Tells the user of each need once, however many processes see it."""

import json
import tempfile
import time
from math import inf
from pathlib import Path
from typing import Any

from apm_tui.delivery.needs import Need
from apm_tui.journal import Fact
from apm_tui.model import Run, fields_of
from apm_tui.project.project import Project
from apm_tui.support.children import Child
from apm_tui.support.locks import LockError, one_at_a_time
from apm_tui.support.plain import one_line
from apm_tui.support.secrets import mask

SETTLING = 1.5  # seconds that a cause must last: agents write their files one after another
_COMMAND_SECONDS = 30
_KEPT = 500
_FIRST_LOOK_SECONDS = 10  # by then the chats have been looked at

TOLD = Fact("notified", list[str])  # keys of needs


class Notifier:
    def __init__(self, project: Project) -> None:
        self.project, self.journal = project, project.journal
        self._since: dict[str, float] = {}
        self._settled: set[str] = set()
        self._takes_over_at = time.monotonic() + _FIRST_LOOK_SECONDS

    @property
    def is_waiting(self) -> bool:
        """Whether some need has yet to last long enough."""
        return not self._settled.issuperset(self._since)

    def see(self, run: Run, needs: list[Need]) -> list[Need]:
        """Take the needs of this moment, and return those that have now lasted long enough for the first time."""
        now = time.monotonic()
        self._since = {need.key: self._since.get(need.key, now) for need in needs}
        if now >= self._takes_over_at:  # what an earlier process told of may have ended while none was running
            self._takes_over_at = inf
            self._settled.update(self.journal.get(TOLD, run.key) or ())
        # The key of a need about a message starts with that message's key, and is kept while the message lasts.
        messages = tuple(action.key for action in run.actions)
        if over := {key for key in self._settled - self._since.keys() if not key.startswith(messages)}:
            self._settled -= over
            if self.project.settings.notify.command:
                self.journal.update(TOLD, lambda told: [key for key in told or () if key not in over], run.key)
        new = [need for need in needs if need.key not in self._settled and now >= self._since[need.key] + SETTLING]
        self._settled.update(need.key for need in new)
        return new

    def named(self, need: Need) -> str:
        """The need's message, with the project that it comes from."""
        return f"{one_line(self.project.root.name, 40)}: {mask(need.message)}"

    def tell(self, run: Run, need: Need) -> str:
        """Run the user's command, unless some process has done so for this need. Blocks, and returns any fault."""
        if not (command := self.project.settings.notify.command):
            return ""
        try:
            if not self._is_first_to_tell(run, need):
                return ""
        except LockError as error:
            return f"Your notify command was not run: {error}"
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

    def _is_first_to_tell(self, run: Run, need: Need) -> bool:
        with one_at_a_time(self.journal.lock_path("notify")):
            self.journal.catch_up(0)
            if need.key in (self.journal.get(TOLD, run.key) or ()):
                return False
            self.journal.update(TOLD, lambda told: [*(told or ()), need.key][-_KEPT:], run.key)
            self.journal.catch_up(0)
        return True

    def _event(self, run: Run, need: Need) -> dict[str, Any]:
        return {
            "schema": 1,
            "cause": need.cause,
            "message": self.named(need),
            "project": self.project.root.name,
            "root": str(self.project.root),
            "run": run.id,
            "title": run.title,
            "chat": need.chat,
            "tasks": need.tasks,
            "standing": need.standing,
            "flags": [fields_of(flag, "rule", "basis", "severity", "message", "task") for flag in need.flags],
        }
