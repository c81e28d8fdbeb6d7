"""For the recorders that stand in for a program, and run the real one. They run on our own Python."""

import os
import signal
import sys
from typing import NoReturn


def run_unrecorded(program: str, arguments: list[str]) -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
    os.execvp(program, [program, *arguments])


def echo(line: bytes) -> None:
    sys.stdout.buffer.write(line)
    sys.stdout.buffer.flush()


def exit_as(status: int) -> NoReturn:
    """Exit with a child's status, or as a shell does for a child that a signal ended."""
    sys.exit(status if status >= 0 else 128 - status)
