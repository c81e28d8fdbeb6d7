"""The journal as the program uses it: read from memory, and saved behind the scenes by one thread."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

from apm_tui.journal.changes import AddEvents, Change, Contents, KeepVersions, UpdateFact, read_contents, read_versions
from apm_tui.journal.database import Database, LockedError, Stamp
from apm_tui.journal.entries import Event, Fact, Version
from apm_tui.journal.memory import Memory
from apm_tui.support.folders import state_folder
from apm_tui.support.plain import digest

T = TypeVar("T")

PATIENCE = 5.0  # seconds that a command waits for another program's lock
_CHANGES_BETWEEN_LOADS = 1_000  # loading again drops from memory the events that the file has dropped
_LOCKED = "Another program has locked the journal; your marks are saved as soon as it lets go"


class Journal:
    """Only opening it, `catch_up` and `versions` wait for SQLite."""

    def __init__(self, path: Path) -> None:
        self.database = Database(path)
        self.on_change: Callable[[], object] = lambda: None
        self.revision = 0  # grows with every change, by this copy or another
        self.is_loaded = self.is_locked = False
        self._contents = Contents()
        self._unsaved: list[Change] = []
        self._loaded_at: Stamp | None = None
        self._saved_since_load = 0
        self._lock = threading.Lock()
        self._writer = ThreadPoolExecutor(1, "journal")
        self._is_sync_queued = False
        self.catch_up()

    @classmethod
    def of(cls, root: Path) -> "Journal":
        return cls(state_folder() / f"{digest(os.path.realpath(root))}.sqlite")

    @classmethod
    def of_loose_logs(cls) -> "Journal":
        """For logs that belong to no project."""
        return cls(state_folder() / "loose-logs.sqlite")

    @property
    def notice(self) -> str:
        return _LOCKED if self.is_locked else self.database.notice

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved)

    def lock_path(self, purpose: str) -> Path:
        return self.database.path.with_suffix(f".{purpose}")

    def events(self) -> Sequence[Event]:
        return self._contents.events

    def memory(self, run_key: str) -> Memory:
        return self._contents.memories.get(run_key) or Memory()

    def record(self, *events: Event) -> None:
        if events:
            self._make(AddEvents(events))

    def get(self, fact: Fact[T], scope: str = "", item: str = "") -> T | None:
        return fact.decoded(self._contents.facts.get(fact.key(scope, item)))

    def items(self, fact: Fact[T], scope: str) -> dict[str, T]:
        prefix = f"{fact.name} ".lstrip()
        names = (key.name for key in self._contents.facts if key.scope == scope and key.name.startswith(prefix))
        found = {item: self.get(fact, scope, item) for item in (name.removeprefix(prefix) for name in names)}
        return {item: value for item, value in found.items() if value is not None}

    def put(self, fact: Fact[T], value: T | None, scope: str = "", item: str = "") -> None:
        """None forgets it."""
        encoded = fact.encoded(value)
        self._make(UpdateFact(fact.key(scope, item), lambda stored: encoded))

    def update(self, fact: Fact[T], change: Callable[[T | None], T | None], scope: str = "", item: str = "") -> None:
        """`change` is called again when it is saved, with whatever another copy has put there meanwhile."""
        self._make(UpdateFact(fact.key(scope, item), lambda stored: fact.encoded(change(fact.decoded(stored)))))

    def keep(self, versions: Sequence[Version]) -> None:
        if versions:
            self._make(KeepVersions(versions))

    def versions(self, run: str, name: str) -> list[Version]:
        """Raises LockedError."""
        return self._writer.submit(self.database.read, lambda opened: read_versions(opened, run, name), []).result()

    def refresh(self) -> None:
        """Have what is unsaved saved, and other copies' changes loaded, soon."""
        if not self._is_sync_queued:
            self._is_sync_queued = True
            with suppress(RuntimeError):  # the interpreter is ending
                self._writer.submit(self._sync)

    def catch_up(self, seconds: float = PATIENCE) -> bool:
        """The same, waited for. False if the file stayed locked."""
        deadline = time.monotonic() + seconds
        while not self._writer.submit(self._sync).result():
            if time.monotonic() > deadline:
                return False
        return True

    def _make(self, change: Change) -> None:
        with self._lock:
            self._unsaved.append(change)
            self._hold(change.applied_to(self._contents))
        self.refresh()

    def _hold(self, contents: Contents) -> None:
        if contents is not self._contents:
            self._contents = contents
            self.revision += 1
            self.on_change()

    def _sync(self) -> bool:
        self._is_sync_queued = False
        try:
            self._save()
            self._load()
            self.is_locked = False
        except LockedError:
            self.is_locked = True
            self.refresh()
        return not self.is_locked

    def _save(self) -> None:
        def write(connection: Connection) -> None:
            for change in changes:
                change.write(connection)

        if changes := list(self._unsaved):
            self.database.write(write)
            with self._lock:
                del self._unsaved[: len(changes)]
            self._saved_since_load += len(changes)

    def _load(self) -> None:
        stamp = self.database.stamp()
        if stamp != self._loaded_at or self._saved_since_load > _CHANGES_BETWEEN_LOADS:
            contents = self.database.read(read_contents, Contents())
            with self._lock:
                for change in self._unsaved:
                    contents = change.applied_to(contents)
                self._hold(contents)
            self._loaded_at, self._saved_since_load, self.is_loaded = stamp, 0, True
