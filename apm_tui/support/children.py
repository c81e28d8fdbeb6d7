"""Programs that we start for the user. None outlives its command, or us."""

import atexit
import os
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import IO

from apm_tui.support.plain import uncoloured

_LONGEST_LINE = 4_000
_KEPT_LINES = 2_000
_DRAIN_SECONDS = 1  # a daemon that left the session may hold the pipe open for ever

_running: set["Child"] = set()


class Child:
    """Runs in a session of its own, so that all it starts can be found and ended."""

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        variables: Mapping[str, str] | None = None,
        stdin: IO[bytes] | None = None,
        stdout: IO[bytes] | None = None,
    ) -> None:
        self.lines: deque[str] = deque(maxlen=_KEPT_LINES)  # the end of its output so far, but for what `stdout` takes
        self.is_cancelled = self.is_overdue = False
        self._process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, "PWD": str(folder), **(variables or {})},
            stdin=stdin or subprocess.DEVNULL,
            stdout=stdout or subprocess.PIPE,
            stderr=subprocess.PIPE if stdout else subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
        )
        _running.add(self)
        self._collector = threading.Thread(target=self._collect, daemon=True)
        self._collector.start()

    def wait(self, seconds: float = inf, cancelled: threading.Event | None = None) -> int:
        """The command's exit status. Whatever it left in the background is ended."""
        deadline = time.monotonic() + seconds
        while self._process.returncode is None:
            if cancelled and cancelled.is_set():
                self.cancel()
            elif time.monotonic() > deadline:
                self.is_overdue = True
                self._end_session()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(0.1)
        self._end_session()
        self._collector.join(_DRAIN_SECONDS)
        return self._process.returncode

    def cancel(self) -> None:
        if self in _running:
            self.is_cancelled = self._process.returncode is None
            self._end_session()

    def _collect(self) -> None:
        pipe = self._process.stdout or self._process.stderr
        assert pipe
        with pipe as output:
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
