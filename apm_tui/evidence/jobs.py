"""Slow work that a running engine does for the user, such as their check. A one-off command starts none."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field


@dataclass
class Job:
    """One piece of work under way. Its thread writes `step` and `lines`; any other may read them."""

    cancelled: threading.Event = field(default_factory=threading.Event)
    step: str = ""  # what it is doing now
    lines: Sequence[str] = ()  # the output so far
    is_unwanted: bool = False  # the user cancelled it, so it does not start by itself again
    is_over: bool = False
    on_step: Callable[[], object] = lambda: None

    def move_on(self, step: str, lines: Sequence[str] = ()) -> None:
        self.step, self.lines = step, lines
        self.on_step()


class BackgroundJobs:
    def __init__(self) -> None:
        self.checks_reports = False
        self.asks_opinions = False
        self.revision = 0  # grows whenever a job starts, moves on or ends
        self.on_change: Callable[[], object] = lambda: None
        self.guarded: Callable[[Callable[[], None]], None] = lambda work: work()
        self._under_way: dict[str, Job] = {}
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()

    @property
    def is_busy(self) -> bool:
        return bool(self._under_way)

    def get(self, name: str) -> Job | None:
        return self._under_way.get(name)

    def start(self, name: str, work: Callable[[Job], object]) -> Job:
        """Start `work` on a thread, unless a job of this name is under way. It must end soon after a cancel."""

        def do() -> None:
            try:
                work(new)
            finally:
                new.is_over = True
                del self._under_way[name]
                self.changed()

        new = Job(on_step=self.changed)
        with self._lock:
            if (job := self._under_way.setdefault(name, new)) is new:
                thread = threading.Thread(target=self.guarded, args=(do,), name=name, daemon=True)
                self._threads = [*(each for each in self._threads if each.is_alive()), thread]
                thread.start()
                self.changed()
        return job

    def cancel(self, name: str) -> None:
        """Cancel a job for the user."""
        if job := self.get(name):
            job.is_unwanted = True
            job.cancelled.set()

    def stop(self, seconds: float = 3) -> None:
        """Start no more jobs, cancel those under way, and give each some time to clean up."""
        self.checks_reports = self.asks_opinions = False
        for job in list(self._under_way.values()):
            job.cancelled.set()
        for thread in self._threads:
            thread.join(seconds)

    def changed(self) -> None:
        self.revision += 1
        self.on_change()
