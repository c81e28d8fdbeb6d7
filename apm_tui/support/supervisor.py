"""A small program that runs one command for `children.Child`, and ends every process that the command started.

It is a process of its own so that it outlives ours: when we end, even by SIGKILL, our end of its socket closes.
It reads one line of JSON from that socket, and answers with one line once the command has started and one when it
has ended.
"""

import ctypes
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_LOW_PRIORITY = 10
_MARK = "APM_TUI_SUPERVISOR"


def main() -> None:
    channel = socket.socket(fileno=int(sys.argv[1]))
    order = json.loads(channel.makefile("rb").readline())
    adopts_orphans = _adopt_orphans()
    if order["is_low_priority"]:
        os.nice(_LOW_PRIORITY)
    try:
        environment = order["environment"] | {_MARK: str(os.getpid())}
        command = subprocess.Popen(order["command"], cwd=order["folder"], env=environment, start_new_session=True)
    except (OSError, ValueError) as error:
        _answer(channel, [error.errno, error.strerror] if isinstance(error, OSError) else [str(error)])
        return

    def end_command(*_: object) -> None:
        with suppress(OSError):
            os.killpg(command.pid, signal.SIGKILL)

    def end_command_once_abandoned() -> None:
        with suppress(OSError):
            channel.recv(1)
        end_command()

    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, end_command)
    threading.Thread(target=end_command_once_abandoned, daemon=True).start()
    _answer(channel, None)

    ended, status = os.wait()
    while ended != command.pid:  # an orphan that we adopted
        ended, status = os.wait()
    command.returncode = os.waitstatus_to_exitcode(status)
    _end_leftovers(command.pid, adopts_orphans)
    _answer(channel, command.returncode)


def _answer(channel: socket.socket, value: object) -> None:
    with suppress(OSError):
        channel.sendall(json.dumps(value).encode() + b"\n")


def _adopt_orphans() -> bool:
    """Ask Linux to make us the parent of any descendant whose own parent ends, as a daemon's does."""
    if sys.platform != "linux":
        return False
    return bool(ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)


def _end_leftovers(session: int, adopts_orphans: bool) -> None:
    """Repeats until none is left, since a process may start another just before it is killed."""
    out_of_reach: set[psutil.Process] = set()
    while True:
        found = psutil.Process().children(recursive=True) if adopts_orphans else marked_processes(os.getpid(), session)
        leftovers = set(found) - out_of_reach
        if not leftovers:
            return
        for process in leftovers:
            with suppress(psutil.Error):
                process.kill()
        out_of_reach.update(psutil.wait_procs(leftovers, timeout=2)[1])


def marked_processes(supervisor: int, session: int) -> list[psutil.Process]:
    """Where orphans can't be adopted: the processes in the command's session, or with our mark in their environment."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if os.getsid(process.pid) == session or process.environ().get(_MARK) == str(supervisor):
                found.append(process)
    return found


if __name__ == "__main__":
    main()
