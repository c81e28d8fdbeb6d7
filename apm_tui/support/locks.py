"""File locks, across threads and processes. The system frees the locks of a process that is killed."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

_POLL_SECONDS = 0.05


class LockError(Exception):
    """A lock file can't be opened or locked. The message names the file and the cause."""


class LockCancelledError(Exception):
    """The wait for a lock was cancelled, so the work that needed the lock was not done."""


@contextmanager
def one_at_a_time(path: Path, cancelled: threading.Event | None = None) -> Iterator[None]:
    """Wait for the lock at `path`, and hold it for the block. Raises LockError or LockCancelledError."""
    cancelled = cancelled or threading.Event()
    while not cancelled.is_set():
        if lock := _try_to_lock(path):
            try:
                yield
            finally:
                lock.release()
            return
        cancelled.wait(_POLL_SECONDS)
    raise LockCancelledError(f"the wait for {path} was cancelled")


class ProcessLock:
    """A lock that a process holds for as long as it plays a part, such as relaying. Methods raise LockError."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._held: BaseFileLock | None = None
        # Asking who holds the lock takes it for a moment. Askers take turns, so that none is taken for a holder.
        self._turn = path.with_name(f"{path.name}-turn")

    def acquire(self) -> bool:
        """Take the lock without waiting for its holder. Returns False if another holds it."""
        with one_at_a_time(self._turn):
            self._held = self._held or _try_to_lock(self.path)
        return self._held is not None

    def release(self) -> None:
        """Let the lock go, if this object holds it. The end of the process does so too."""
        if self._held:
            self._held.release()
        self._held = None

    def is_held_elsewhere(self) -> bool:
        """Whether another process, or another ProcessLock in this one, holds the lock now."""
        if self._held or not self._turn.exists():
            return False
        with one_at_a_time(self._turn):
            if lock := _try_to_lock(self.path):
                lock.release()
        return lock is None


def _try_to_lock(path: Path) -> BaseFileLock | None:
    """The lock at `path`, now held, or None if another holds it."""
    lock = FileLock(path, mode=0o600, thread_local=False)
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        lock.acquire(blocking=False)
    except Timeout:
        return None
    except (OSError, NotImplementedError) as error:
        raise LockError(f"cannot lock {path}: {getattr(error, 'strerror', None) or error}") from error
    return lock
