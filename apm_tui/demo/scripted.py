"""What both demos share: a temporary folder, pretend panes, and a thread on which the scripted agents answer."""

import shlex
import shutil
import sys
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Self

from apm_tui.config.settings import OpinionTable, Settings, Verify
from apm_tui.demo.chats import PretendChats
from apm_tui.project.project import Project

LISTEN_SECONDS = 0.1
TYPING_SECONDS = 1.0


def unittest_command() -> str:
    """A check that needs nothing but Python."""
    return f"{'python3' if shutil.which('python3') else shlex.quote(sys.executable)} -m unittest"


def for_a_demo(settings: Settings) -> Settings:
    """Nothing of a demo goes to the user's model or phone."""
    silent = replace(settings.notify, command=())
    return replace(settings, opinion=OpinionTable(), notify=silent, verify=Verify())


class ScriptedDemo(ABC):
    project: Project

    def __init__(self, thinking_seconds: float) -> None:
        self.chats, self.thinking_seconds = PretendChats(), thinking_seconds
        self.is_relayed: Callable[[], bool] = lambda: False
        self._folder = tempfile.TemporaryDirectory(prefix="apm-tui-demo-", ignore_cleanup_errors=True)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._listen, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stopping.set()
        self._thread.join(3)
        self.project.journal.catch_up()
        self._folder.cleanup()

    @abstractmethod
    def _listen(self) -> None:
        """Answer what the user delivers, until the demo stops."""
