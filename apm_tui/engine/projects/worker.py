"""A thread for each project, so that one whose files never answer holds up no other, nor the end of the process."""

import logging
import os
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue

from apm_tui.config.settings import Settings
from apm_tui.engine.projects.tracker import Sighting, UnreadableError, require_journal
from apm_tui.journal.migrations import NewerJournalError
from apm_tui.project.project import Project
from apm_tui.project.summary import ProjectSummary
from apm_tui.support import crash
from apm_tui.support.locks import LockError
from apm_tui.support.plain import one_line
from apm_tui.support.secrets import mask

SLOW_SECONDS = 8.0  # longer than the wait for a locked journal, which has its own message
_RETRY_SECONDS = 10.0

Look = Callable[[], Sighting | None]

_log = logging.getLogger(__name__)


class ProjectWorker:
    """Opens a project and looks at it when asked. Its methods return at once, or after the time that they are given."""

    def __init__(
        self,
        summary: ProjectSummary,
        settings: Settings,
        follow: Callable[[Project, "ProjectWorker"], Look],
        on_news: Callable[[], object],
    ) -> None:
        """`summary` stands until the first look. `follow` gives the way to look at the project once it is open."""
        self.root, self.settings, self.on_news, self._follow = Path(summary.root), settings, on_news, follow
        self.project: Project | None = None
        self._sighting = Sighting(summary)
        self._look: Look | None = None
        self._retry_at = self._heard_at = 0.0
        self._requests: SimpleQueue[bool] = SimpleQueue()  # True to look, False to end
        self._idle = threading.Event()
        self._idle.set()
        self._thread = threading.Thread(target=self._serve, name=f"project {summary.name}", daemon=True)
        self._thread.start()

    @property
    def is_slow(self) -> bool:
        return not self._idle.is_set() and time.monotonic() > self._heard_at + SLOW_SECONDS

    @property
    def sighting(self) -> Sighting:
        if not self.is_slow:
            return self._sighting
        summary = self._sighting.summary.unconfirmed()
        problem = f"slow: it has not answered for over {SLOW_SECONDS:g} s"
        return Sighting(replace(summary, problem=problem, needs=(), is_base_red=False))

    def ask_to_look(self, seconds: float) -> None:
        """Have it look, unless it is still doing so, and wait so long for the result."""
        if self._idle.is_set():
            self.note_progress()
            self._idle.clear()
            self._requests.put(True)
            self.wait(seconds)

    def wait(self, seconds: float) -> bool:
        """Returns whether the look that was asked for has ended."""
        return self._idle.wait(seconds)

    def note_progress(self) -> None:
        self._heard_at = time.monotonic()

    def stop(self) -> None:
        """The thread closes the journal and ends, once any look under way is over."""
        self._requests.put(False)

    def join(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _serve(self) -> None:
        while self._requests.get():
            sighting = self._try_to_look() if time.monotonic() >= self._retry_at else None
            self._sighting = sighting or self._sighting
            self._idle.set()
            if sighting:
                self.on_news()
        self._close()

    def _try_to_look(self) -> Sighting | None:
        try:
            return self._open_and_look()
        except (UnreadableError, NewerJournalError, LockError, OSError) as error:
            problem = _folder_fault(self.root) or f"unreadable: {error}"
        except Exception as error:
            problem = f"unreadable: {crash.report(error)}"
        _log.info("%s is %s", self.root, problem)
        self._close()
        self._retry_at = time.monotonic() + _RETRY_SECONDS
        return Sighting(ProjectSummary(root=str(self.root), problem=one_line(mask(problem), 500)))

    def _open_and_look(self) -> Sighting | None:
        if self._look is None:
            if fault := _folder_fault(self.root):
                raise UnreadableError(fault)
            self.project = Project(self.root, self.settings)
            require_journal(self.project)
            self.note_progress()
            self._look = self._follow(self.project, self)
        return self._look()

    def _close(self) -> None:
        if self.project:
            self.project.journal.close(0)
        self.project = self._look = None


def _folder_fault(root: Path) -> str:
    try:
        os.scandir(root).close()
    except (FileNotFoundError, NotADirectoryError):
        return "gone: its folder is no longer there"
    except OSError as error:
        return f"unreadable: {error.strerror}"
    return ""
