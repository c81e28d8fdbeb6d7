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
from apm_tui.journal.database import Database, FileRevision, LockedError
from apm_tui.journal.entries import Event, Fact, NewVersion, Version
from apm_tui.journal.memory import Memory
from apm_tui.support.folders import state_folder
from apm_tui.support.plain import digest
from apm_tui.support.secrets import mask

T = TypeVar("T")

_LOCK_WAIT_SECONDS = 5.0  # how long a command waits for another program's lock
_EVENTS_BETWEEN_LOADS = 1_000  # loading again drops from memory the events that the file has dropped
_LOCKED = "Another program has locked the journal; your marks are saved as soon as it lets go"


class Journal:
    """A project's marks and facts. Only opening, `catch_up`, `versions` and `close` wait for SQLite."""

    def __init__(self, path: Path) -> None:
        """Load the file, upgrading it if an earlier release wrote it. Raises NewerJournalError."""
        self.database = Database(path)
        self.on_change: Callable[[], object] = lambda: None
        self.revision = 0  # grows with every change, by this copy or another
        self.is_loaded = self.is_locked = False
        self._contents = Contents()
        self._unsaved: list[Change] = []
        self._loaded_at: FileRevision | None = None
        self._events_since_load = 0
        self._lock = threading.Lock()
        self._writer = ThreadPoolExecutor(1, "journal")
        self._is_sync_queued = False
        self._is_closed = False
        self.catch_up()
        if self.database.newer_format:
            self.close()
            raise self.database.newer_format

    @classmethod
    def of(cls, root: Path) -> "Journal":
        """The journal of the project at `root`."""
        return cls(state_folder() / f"{digest(os.path.realpath(root))}.sqlite")

    @classmethod
    def of_loose_logs(cls) -> "Journal":
        """The journal for logs that belong to no project."""
        return cls(state_folder() / "loose-logs.sqlite")

    @property
    def notice(self) -> str:
        """What the user should know about the journal's file. Empty if all is well."""
        return _LOCKED if self.is_locked else self.database.notice

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved)

    def lock_path(self, purpose: str) -> Path:
        """The lock file by which this project's processes take turns at one kind of work."""
        return self.database.path.with_suffix(f".{purpose}")

    def events(self) -> Sequence[Event]:
        return self._contents.events

    def memory(self, run_key: str) -> Memory:
        """The marks that still hold in a run."""
        return self._contents.memories.get(run_key) or Memory()

    def record(self, *events: Event) -> None:
        """Add events, with the secrets in their details masked."""
        if events:
            self._apply(AddEvents([event._replace(detail=mask(event.detail)) for event in events]))

    def get(self, fact: Fact[T], scope: str = "", item: str = "") -> T | None:
        """A fact's value, or None if it is absent or has another shape."""
        return fact.decoded(self._contents.facts.get(fact.key(scope, item)))

    def items(self, fact: Fact[T], scope: str) -> dict[str, T]:
        """All of a fact's values in a scope, by item."""
        prefix = f"{fact.name} ".lstrip()
        keys = self._contents.facts.copy()  # another thread may add one meanwhile
        names = (key.name for key in keys if key.scope == scope and key.name.startswith(prefix))
        found = {item: self.get(fact, scope, item) for item in (name.removeprefix(prefix) for name in names)}
        return {item: value for item, value in found.items() if value is not None}

    def put(self, fact: Fact[T], value: T | None, scope: str = "", item: str = "") -> None:
        """Set a fact's value, or forget it if the value is None. The caller masks the text in it."""
        encoded = fact.encoded(value)
        self._apply(UpdateFact(fact.key(scope, item), lambda stored: encoded))

    def update(self, fact: Fact[T], change: Callable[[T | None], T | None], scope: str = "", item: str = "") -> None:
        """Set a fact to `change(its value)`. Saving calls `change` again, with what another process put there."""
        self._apply(UpdateFact(fact.key(scope, item), lambda stored: fact.encoded(change(fact.decoded(stored)))))

    def keep(self, versions: Sequence[NewVersion]) -> None:
        """Keep each version that differs from the last one of its file. Its hash is of the text before masking."""
        if versions:
            self._apply(KeepVersions(versions))

    def versions(self, run: str, name: str) -> list[Version]:
        """The kept versions of a file, oldest first. Raises LockedError."""
        return self._writer.submit(self.database.read, lambda opened: read_versions(opened, run, name), []).result()

    def refresh(self) -> None:
        """Save, and load other processes' changes, soon and in the background."""
        if not self._is_sync_queued:
            self._is_sync_queued = True
            with suppress(RuntimeError):  # the journal is closed, or the interpreter is ending
                self._writer.submit(self._sync)

    def catch_up(self, seconds: float = _LOCK_WAIT_SECONDS) -> bool:
        """Save and reload now. Returns False if the journal is still locked after `seconds`."""
        deadline = time.monotonic() + seconds
        while not self._writer.submit(self._sync).result():
            if time.monotonic() > deadline:
                return False
        return True

    def close(self, seconds: float = _LOCK_WAIT_SECONDS) -> bool:
        """Save, then end the writing thread and close the file for good. Returns False if a change was not saved."""
        if not self._is_closed:
            self._is_closed = True
            if self._unsaved:
                self.catch_up(seconds)
            self._writer.shutdown()
            self.database.close()
        return self.database.is_saved and not self._unsaved

    def _apply(self, change: Change) -> None:
        with self._lock:
            self._unsaved.append(change)
            self._set_contents(change.applied_to(self._contents))
        self.refresh()

    def _set_contents(self, contents: Contents) -> None:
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
            self._events_since_load += sum(len(change.events) for change in changes if isinstance(change, AddEvents))

    def _load(self) -> None:
        revision = self.database.revision()
        if self.database.newer_format:
            return  # the marks that were loaded before a later release upgraded the file still hold
        if revision != self._loaded_at or self._events_since_load > _EVENTS_BETWEEN_LOADS:
            contents = self.database.read(read_contents, Contents())
            with self._lock:
                for change in self._unsaved:
                    contents = change.applied_to(contents)
                self._set_contents(contents)
            self._loaded_at, self._events_since_load, self.is_loaded = revision, 0, True
