"""Programs that we start for the user. None outlives its command, or us."""

import atexit
import os
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from apm_tui.support.plain import uncoloured

_LONGEST_LINE = 4_000
_KEPT_LINES = 2_000
_DRAIN_SECONDS = 1  # a daemon that left the session may hold the pipe open for ever

_running: set["Child"] = set()


class Child:
    """Runs in a session of its own, so that all it starts can be found and ended."""

    def __init__(self, command: Sequence[str], folder: Path) -> None:
        self.lines: deque[str] = deque(maxlen=_KEPT_LINES)  # the end of its output so far
        self.is_cancelled = False
        self._process = subprocess.Popen(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
        )
        _running.add(self)
        self._collector = threading.Thread(target=self._collect, daemon=True)
        self._collector.start()

    def wait(self) -> int:
        """The command's exit status. Whatever it left in the background is ended."""
        status = self._process.wait()
        self._end_session()
        self._collector.join(_DRAIN_SECONDS)
        return status

    def cancel(self) -> None:
        if self in _running:
            self.is_cancelled = self._process.returncode is None
            self._end_session()

    def _collect(self) -> None:
        assert self._process.stdout
        with self._process.stdout as output:
            while line := output.readline(_LONGEST_LINE):
                self.lines.append(uncoloured(line.rstrip("\n")))

    def _end_session(self) -> None:
        with suppress(OSError):
            os.killpg(self._process.pid, signal.SIGKILL)
        # Job control and `timeout` put programs in groups of their own.
        with suppress(OSError):
            for pid in map(int, subprocess.run(["ps", "-A", "-o", "pid="], capture_output=True).stdout.split()):
                with suppress(OSError):
                    if os.getsid(pid) == self._process.pid:
                        os.kill(pid, signal.SIGKILL)
        _running.discard(self)


@atexit.register
def end_children() -> None:
    for child in list(_running):
        child.cancel()
