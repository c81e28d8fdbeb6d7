import os

from apm_tui.cli.head_start import head_start


def test_the_result_comes_from_another_process_and_a_failure_gives_none():
    assert head_start(os.getpid)() not in (os.getpid(), None)
    assert head_start(lambda: 1 / 0)() is None


def test_a_result_that_breaks_off_half_way_gives_none():
    assert head_start(lambda: ["x" * 200_000, lambda: "cannot be sent"])() is None
