"""Calls the user, once, when a project comes to need them while the list is open."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from apm_tui.delivery.needs import Need
from apm_tui.delivery.notifier import Notifier
from apm_tui.engine.events import Trouble
from apm_tui.engine.projects.worker import ProjectWorker
from apm_tui.model import RunView
from apm_tui.support.plain import count


class ProjectNeedsUser(NamedTuple):
    root: Path
    message: str  # with the project's name


class Caller:
    """Use it from one thread."""

    def __init__(self, emit: Callable[[ProjectNeedsUser | Trouble], object]) -> None:
        self.emit = emit
        self._notifiers: dict[Path, Notifier] = {}
        self._known: dict[Path, set[str]] = {}  # the keys of the needs that were there at first, or have been told

    def see(self, workers: Mapping[Path, ProjectWorker]) -> None:
        for root in self._notifiers.keys() - workers.keys():
            del self._notifiers[root], self._known[root]
        for root, worker in workers.items():
            sighting, project = worker.sighting, worker.project
            if project is None or not sighting.summary.is_examined:
                continue
            if root not in self._notifiers or self._notifiers[root].project is not project:
                self._notifiers[root] = Notifier(project)
            keys = {need.key for need in sighting.needs}
            known = self._known[root] = self._known.get(root, keys) & keys
            run, notifier = sighting.runs[0], self._notifiers[root]
            if new := [need for need in notifier.see(run, list(sighting.needs)) if need.key not in known]:
                known.update(need.key for need in new)
                self._call(root, notifier, run, new)

    def _call(self, root: Path, notifier: Notifier, run: RunView, needs: list[Need]) -> None:
        def tell() -> None:
            for need in needs:
                if fault := notifier.tell(run, need):
                    self.emit(Trouble(fault))

        more = f" (and {count(len(needs) - 1, 'other')})" if needs[1:] else ""
        self.emit(ProjectNeedsUser(root, notifier.named(needs[0]) + more))
        if notifier.project.settings.notify.command:
            threading.Thread(target=tell, name="notify", daemon=True).start()
