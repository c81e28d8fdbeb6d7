"""Programs that we start for the user. None outlives its command, or us, however we end."""

import atexit
import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import IO

from apm_tui.support.plain import uncoloured
from apm_tui.support.secrets import mask

_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_LONGEST_LINE = 4_000
_KEPT_LINES = 2_000
_CHUNK_BYTES = 65_536
_DRAIN_SECONDS = 5  # a process that we may not kill can hold the pipe open for ever
_KEY_EDGE = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,40}PRIVATE KEY[A-Z ]{0,10}-----")
_LONGEST_KEY_LINES = 200

_running: set["Child"] = set()


class Output:
    """What a program prints, without colours and with secrets masked."""

    def __init__(self, kept_characters: int = 0) -> None:
        self.lines: deque[str] = deque(maxlen=_KEPT_LINES)  # the end of it so far
        self.is_cut = False  # whether `text` has lost its start
        self._kept_characters, self._characters = kept_characters, 0
        self._pieces: deque[str] = deque()
        self._open_key: list[str] = []  # the lines of a private key whose end has not come yet

    @property
    def text(self) -> str:
        """The output with its lines whole, or about the last `kept_characters` of it."""
        return "\n".join(self._pieces)

    def read(self, pipe: IO[bytes]) -> None:
        unfinished = b""
        with pipe:
            while chunk := os.read(pipe.fileno(), _CHUNK_BYTES):
                whole, line_end, unfinished = (unfinished + chunk).rpartition(b"\n")
                if line_end:
                    self._add(whole)
                if len(unfinished) > _CHUNK_BYTES:
                    self._add(unfinished)
                    unfinished = b""
        if unfinished:
            self._add(unfinished)

    def _add(self, whole_lines: bytes) -> None:
        text = uncoloured(re.sub("\r\n?", "\n", whole_lines.decode(errors="replace").removesuffix("\r")))
        # A key's rows are known only by the line that begins it, which may have come in an earlier chunk.
        earlier = self._open_key
        text = "\n".join([*earlier, text])
        edges = list(_KEY_EDGE.finditer(text))
        key_lines = text[edges[-1].start() :].split("\n") if edges and edges[-1][1] == "BEGIN" else []
        self._open_key = key_lines if len(key_lines) <= _LONGEST_KEY_LINES else []
        lines = mask(text).split("\n")[len(earlier) :]

        self.lines.extend([line[:_LONGEST_LINE] for line in lines[-_KEPT_LINES:]])
        self._pieces.append("\n".join(lines))
        self._characters += len(self._pieces[-1]) + 1
        while self._characters > self._kept_characters:
            self._characters -= len(self._pieces.popleft()) + 1
            self.is_cut = True


class Child:
    """A command that runs under `supervisor.py`. Raises OSError if it can't be started.

    `variables` are laid over our environment, and a value of None removes one. With `stdout`, only the command's
    standard error is in `output`.
    """

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        variables: Mapping[str, str | None] | None = None,
        stdin: IO[bytes] | None = None,
        stdout: IO[bytes] | None = None,
        *,
        is_low_priority: bool = False,
        kept_characters: int = 0,
    ) -> None:
        self.output = Output(kept_characters)
        self.lines = self.output.lines
        self.is_cancelled = self.is_overdue = False
        self._status: int | None = None
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._supervisor = subprocess.Popen(
                [sys.executable, "-P", _SUPERVISOR, str(theirs.fileno())],
                cwd="/",
                stdin=stdin or subprocess.DEVNULL,
                stdout=stdout or subprocess.PIPE,
                stderr=subprocess.PIPE if stdout else subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._answers = self._channel.makefile("rb")
        pipe = self._supervisor.stdout or self._supervisor.stderr
        self._collector = threading.Thread(target=self.output.read, args=[pipe], daemon=True)
        self._collector.start()
        _running.add(self)
        self._start(command, folder.absolute(), variables or {}, is_low_priority)

    def wait(self, seconds: float = inf, cancelled: threading.Event | None = None) -> int:
        """The command's exit status, negative for a signal. Whatever it left in the background has been ended."""
        deadline = time.monotonic() + seconds
        while self._supervisor.returncode is None:
            if cancelled and cancelled.is_set():
                self.cancel()
            elif time.monotonic() > deadline:
                self.is_overdue = True
                self._end()
            with suppress(subprocess.TimeoutExpired):
                self._supervisor.wait(0.05)
        if self._status is None:
            _running.discard(self)
            with self._channel, self._answers:
                self._status = int(self._answers.readline() or -signal.SIGKILL)
            self._collector.join(_DRAIN_SECONDS)
        return self._status

    def cancel(self) -> None:
        if self in _running and self._supervisor.poll() is None:
            self.is_cancelled = True
            self._end()

    def _start(
        self, command: Sequence[str], folder: Path, variables: Mapping[str, str | None], is_low_priority: bool
    ) -> None:
        environment = {**os.environ, "PWD": str(folder), **variables}
        order = {
            "command": list(command),
            "folder": str(folder),
            "environment": {name: value for name, value in environment.items() if value is not None},
            "is_low_priority": is_low_priority,
        }
        answer = b""
        with suppress(ConnectionError):
            self._channel.sendall(json.dumps(order).encode() + b"\n")
            answer = self._answers.readline()
        if failure := json.loads(answer) if answer else ["its supervisor ended at once"]:
            self.wait()
            raise OSError(*failure)

    def _end(self) -> None:
        """The supervisor takes the end of its input as the order to end the command."""
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_WR)


@atexit.register
def end_children() -> None:
    for child in list(_running):
        child.cancel()
