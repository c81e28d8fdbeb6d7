import os
import signal

import psutil

from apm_tui.cli.head_start import head_start
from tests.helpers.terminal import eventually


def test_the_result_comes_from_another_process_and_a_failure_gives_none():
    assert head_start(os.getpid)() not in (os.getpid(), None)
    assert head_start(lambda: 1 / 0)() is None


def test_a_result_that_breaks_off_half_way_gives_none():
    assert head_start(lambda: ["x" * 200_000, lambda: "cannot be sent"])() is None


def test_a_child_that_is_killed_while_it_sends_gives_none():
    def more_than_a_pipe_holds():
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        return "x" * 5_000_000

    before = set(psutil.Process().children())
    await_result = head_start(more_than_a_pipe_holds)
    (child,) = set(psutil.Process().children()) - before
    eventually(lambda: child.status() == psutil.STATUS_ZOMBIE)
    assert await_result() is None
