"""Run the user's own check command. It never comes from a log or a project file."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from apm_tui.support.plain import uncoloured

_LONGEST_LINE = 4_000


class Rerun:
    def __init__(self, command: str, folder: Path) -> None:
        self.cancelled = False
        self._process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,  # so that cancelling reaches its children
        )

    def lines(self) -> Iterator[str]:
        assert self._process.stdout
        with self._process.stdout as output:
            while line := output.readline(_LONGEST_LINE):
                yield uncoloured(line.rstrip("\n"))

    def exit_status(self) -> int:
        return self._process.wait()

    def cancel(self) -> None:
        if self._process.returncode is None:
            self.cancelled = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
