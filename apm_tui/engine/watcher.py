"""File events, as a signal to look again. What changed is always decided by looking."""

import os
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from apm_tui.workflows.protocol import Watch

# Opening and closing are left out, or our own reads would wake us.
_KINDS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]


class Watcher(events.FileSystemEventHandler):
    def __init__(self, root: Path, on_change: Callable[[list[str]], None]) -> None:
        self.root, self.on_change = root, on_change
        self.fault = ""  # why there are no events
        self._observer: BaseObserver | None = None
        self._attached: dict[Watch, tuple[int, int]] = {}
        self._replaced = False

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = [os.fsdecode(path) for path in (event.src_path, event.dest_path) if path]
        if event.is_directory:  # a folder made again may get its old inode back
            self._replaced |= any(str(self.root / watch.folder) in paths for watch in self._attached)
        self.on_change(paths)

    def follow(self, watches: list[Watch]) -> bool:
        """Attach to the folders as they are now, since one that is made again gives no more events. True if new."""
        wanted = {watch: identity for watch in watches if (identity := self._identity(watch.folder))}
        if self.fault or (wanted == self._attached and not self._replaced):
            return False
        self.stop()
        self._attached, self._replaced, self._observer = wanted, False, Observer()
        try:
            for watch in wanted:
                self._observer.schedule(
                    self, str(self.root / watch.folder), recursive=watch.recursive, event_filter=_KINDS
                )
            self._observer.start()
        except OSError as error:
            self.stop()
            if not isinstance(error, FileNotFoundError | NotADirectoryError):
                self.fault = error.strerror or str(error)
        return True

    def stop(self) -> None:
        if self._observer:
            self._observer.stop()
        self._observer, self._attached = None, {}

    def _identity(self, folder: str) -> tuple[int, int] | None:
        path = os.path.realpath(self.root / folder)
        try:
            status = os.stat(path)
        except OSError:
            return None
        return (status.st_dev, status.st_ino) if Path(path).is_relative_to(self.root) and os.path.isdir(path) else None
