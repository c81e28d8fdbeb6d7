"""Slow work that a dashboard does for the user, such as their check. A command starts none."""

import threading
from collections.abc import Callable

Work = Callable[[threading.Event], None]  # it ends soon after the event is set


class Errands:
    def __init__(self) -> None:
        self.checks_reports = False
        self.asks_opinions = False
        self.revision = 0
        self.on_change: Callable[[], object] = lambda: None
        self.guarded: Callable[[Callable[[], None]], None] = lambda work: work()
        self._under_way: dict[str, threading.Event] = {}
        self._lock = threading.Lock()

    def is_under_way(self, name: str) -> bool:
        return name in self._under_way

    def start(self, name: str, work: Work) -> None:
        """Unless it is under way."""
        cancelled = threading.Event()

        def do() -> None:
            try:
                work(cancelled)
            finally:
                del self._under_way[name]
                self.changed()

        with self._lock:
            if self._under_way.setdefault(name, cancelled) is cancelled:
                threading.Thread(target=self.guarded, args=(do,), name=name, daemon=True).start()
                self.changed()

    def cancel(self, name: str) -> None:
        if cancelled := self._under_way.get(name):
            cancelled.set()

    def cancel_all(self) -> None:
        for name in list(self._under_way):
            self.cancel(name)

    def changed(self) -> None:
        self.revision += 1
        self.on_change()
