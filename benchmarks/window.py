"""One program in a private tmux server, observed from outside as a person would see it. Linux only."""

import os
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

POLL_SECONDS = 0.005
PATIENCE_SECONDS = 120


class Tmux:
    def __init__(self, folder: Path) -> None:
        self.socket = folder / "tmux"
        self("new-session", "-d", "cat")  # keeps the server between programs

    def __call__(self, *arguments: str) -> str:
        command = ["tmux", "-u", "-S", str(self.socket), "-f", os.devnull, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    @contextmanager
    def window(self, command: Sequence[str], folder: Path) -> Iterator["Window"]:
        window = Window(self, command, folder)
        try:
            yield window
        finally:
            window.close()


class Window:
    def __init__(self, tmux: Tmux, command: Sequence[str], folder: Path) -> None:
        self.tmux, self.started = tmux, time.perf_counter()
        size = ("-x", "160", "-y", "45")
        opened = tmux("new-session", "-dP", "-F", "#{pane_id} #{pane_pid}", *size, "-c", str(folder), *command)
        self.pane, self.pid = opened.split()

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p", "-t", self.pane)

    def until(self, holds: Callable[[str], bool], since: float) -> float:
        """Milliseconds from `since` until the screen is as wanted."""
        while not holds(screen := self.screen()):
            if time.perf_counter() - since > PATIENCE_SECONDS:
                raise TimeoutError(screen)
            time.sleep(POLL_SECONDS)
        return (time.perf_counter() - since) * 1000

    def shows(self, text: str, since: float | None = None) -> float:
        return self.until(lambda screen: text in screen, since or self.started)

    def press(self, *keys: str) -> None:
        self.tmux("send-keys", "-t", self.pane, *keys)

    def processes(self) -> list[Path]:
        found = [Path("/proc", self.pid)]
        listed = subprocess.run(["ps", "-o", "pid=", "-s", self.pid], capture_output=True, text=True).stdout
        return found + [Path("/proc", pid) for pid in listed.split() if pid != self.pid]

    def megabytes(self) -> float:
        pages = sum(int(fields[21]) for fields in map(_stat, self.processes()) if fields)
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def bytes_read(self) -> int:
        return int(Path("/proc", self.pid, "io").read_text().split()[1])

    def idle(self, seconds: float) -> tuple[float, int]:
        """Percent of a core, with finished children and the tmux server, and bytes written to the terminal."""
        output = self.tmux.socket.with_name("output")
        self.tmux("pipe-pane", "-t", self.pane, f"cat > {shlex.quote(str(output))}")
        processes = [*self.processes(), Path("/proc", self.tmux("display", "-p", "#{pid}").strip())]

        def ticks() -> int:
            return sum(int(used) for process in processes for used in _stat(process)[11:15])

        before = ticks()
        time.sleep(seconds)
        used = ticks() - before
        self.tmux("pipe-pane", "-t", self.pane)
        return 100 * used / os.sysconf("SC_CLK_TCK") / seconds, output.stat().st_size

    def close(self) -> None:
        processes = self.processes()
        self.tmux("kill-session", "-t", self.pane)
        deadline = time.monotonic() + 5
        while any(_stat(process)[:1] not in ([], ["Z"]) for process in processes) and time.monotonic() < deadline:
            time.sleep(0.02)


def _stat(process: Path) -> list[str]:
    try:
        return (process / "stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []
