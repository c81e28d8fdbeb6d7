"""tmux, addressed only by pane id."""

import os
import re
import shlex
import shutil
import subprocess
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from apm_tui.multiplexers.protocol import MultiplexerError, Pane, Program
from apm_tui.support.plain import one_line

_OBSTACLES = {
    "pane_dead": "its program has ended",
    "pane_in_mode": "it is in copy mode",
    "pane_input_off": "its input is turned off",
    "pane_synchronized": "its window has synchronized panes",
}
_FORMAT = " ".join(
    [
        "#{pane_id} #{pid}-#{start_time}-#{pane_pid} #{cursor_y} #{pane_tty}",
        *(f"#{{?{name},1,0}}" for name in _OBSTACLES),
        "#{session_name}:#{window_index}.#{pane_index} :: #{pane_current_path}",
    ]
)
_ROW = re.compile(r"(%\d+) (\S+) (\d+) (\S*) ([01 ]{7}) (.*?) :: (.*)")
_SECONDS = 5


def _run(command: list[str], text: str = "") -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, input=text, capture_output=True, encoding="utf-8", errors="replace", timeout=_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise MultiplexerError(f"{command[0]} did not answer: {getattr(error, 'strerror', 'timed out')}") from error


class Tmux:
    """The server that $TMUX names, as for any tmux command."""

    def _tmux(self, *arguments: str, text: str = "") -> str:
        done = _run(["tmux", "-u", *arguments], text)
        if done.returncode:
            raise MultiplexerError(f"tmux: {one_line(done.stderr)}")
        return done.stdout

    def panes(self, look_at: Sequence[str] = ()) -> list[Pane]:
        # One process for all: this runs every few seconds.
        mark = uuid.uuid4().hex
        captures = []
        for pane in look_at:
            captures += [
                ";",
                "display",
                "-p",
                "-t",
                pane,
                mark + "#{pane_title}",
                ";",
                "capture-pane",
                "-pe",
                "-t",
                pane,
            ]
        done = _run(["tmux", "-u", "list-panes", "-a", "-F", _FORMAT, *captures])
        listing, *screens = done.stdout.split(mark)
        rows = {row[1]: row for row in map(_ROW.fullmatch, listing.split("\n")) if row}
        if not rows:
            raise MultiplexerError(f"tmux: {one_line(done.stderr)}")
        if not rows.keys() >= set(look_at):  # the chain of commands stopped at a pane that is gone
            return self.panes([pane for pane in look_at if pane in rows])
        seen = dict(zip(look_at, screens, strict=False))
        return [_pane(row, seen.get(pane, "")) for pane, row in rows.items() if pane != os.environ.get("TMUX_PANE")]

    def programs(self, pane: Pane) -> list[Program]:
        import psutil  # the first frame does not wait for it

        # psutil does not tell which process group has the terminal.
        foreground_group = _run(["ps", "-o", "tpgid=", "-p", str(pane.pid)]).stdout.strip()
        try:
            first = psutil.Process(pane.pid)
            family = [first, *first.children(recursive=True)]
        except psutil.Error:
            return []
        programs = []
        for process in family:
            with suppress(psutil.Error, OSError):  # it has ended meanwhile
                if str(os.getpgid(process.pid)) == foreground_group:
                    programs.append(Program(process.pid, " ".join(process.cmdline())))
        return programs

    def paste(self, pane: str, text: str) -> None:
        buffer = f"apm-tui-{uuid.uuid4().hex}"
        self._tmux(
            "load-buffer", "-b", buffer, "-", ";", "paste-buffer", "-p", "-d", "-b", buffer, "-t", pane, text=text
        )

    def press_enter(self, pane: str) -> None:
        self._tmux("send-keys", "-t", pane, "Enter")

    def focus(self, pane: str) -> None:
        self._tmux("select-window", "-t", pane, ";", "select-pane", "-t", pane)
        _run(["tmux", "switch-client", "-t", pane])  # fails harmlessly where no client is attached

    def open(self, command: Sequence[str], folder: Path, title: str) -> str:
        if not (program := shutil.which(command[0])):
            raise MultiplexerError(f"{command[0]} is not installed")
        command = [program, *command[1:]]
        # tmux expands formats in the folder and the name, and takes a final semicolon for the end of the command.
        name = re.sub(r"[#;]", " ", one_line(title, 60)).strip()
        start = ["-d", "-P", "-F", "#{pane_id}", "-n", name, "-c", str(folder).replace("#", "##") + "/"]
        if own := os.environ.get("TMUX_PANE"):
            start += ["-t", self._tmux("display", "-p", "-t", own, "#{session_id}").strip() + ":"]
        pane = self._tmux("new-window", *start, shlex.join(command)).strip()
        _run(["tmux", "-u", "select-pane", "-t", pane, "-T", name])  # fails harmlessly if its program has ended
        return pane


def _pane(row: re.Match[str], captured: str) -> Pane:
    title, _, screen = captured.partition("\n")
    states = zip(row[5].split(), _OBSTACLES.values(), strict=True)
    obstacle = next((reason for state, reason in states if state == "1"), "")
    place, folder, is_dead = one_line(row[6]), one_line(row[7]), row[5].startswith("1")
    pid = int(row[2].rpartition("-")[2])
    return Pane(row[1], row[2], place, folder, obstacle, screen, int(row[3]), row[4], title, is_dead, pid)
