"""Runs one project's dashboard in a process of its own, so that none of its threads, watches or locks outlives it."""

import os
import signal
import subprocess
from collections.abc import Callable, Sequence

from apm_tui.ui.projects import OUR_COMMAND


def visit(root: str, options: Sequence[str]) -> int:
    """Give it the terminal, which the caller has left, and return its exit status as a shell would."""
    dashboard = subprocess.Popen([*OUR_COMMAND, "open", "--from-list", *options, root])
    handlers: dict[signal.Signals, Callable[..., object] | signal.Handlers] = {
        signal.SIGTERM: lambda *_: dashboard.terminate(),
        signal.SIGINT: signal.SIG_IGN,  # the terminal sends it to the dashboard too
        signal.SIGTSTP: signal.SIG_IGN,
        signal.SIGCONT: signal.SIG_DFL,
    }
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        while os.WIFSTOPPED(status := os.waitpid(dashboard.pid, os.WUNTRACED)[1]):
            os.kill(os.getpid(), signal.SIGSTOP)  # the shell waits for this process, and `fg` wakes both
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    dashboard.returncode = code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code
