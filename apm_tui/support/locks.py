"""One at a time, across threads and running copies. The system frees the lock of a process that is killed."""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def one_at_a_time(path: Path, cancelled: threading.Event | None = None) -> Iterator[None]:
    """Once `cancelled` is set it stops waiting, and the block runs without the lock."""
    cancelled = cancelled or threading.Event()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.touch(mode=0o600)
    with open(path if path.exists() else os.devnull, "rb") as lock:
        while not cancelled.is_set():
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                cancelled.wait(0.05)
        yield
