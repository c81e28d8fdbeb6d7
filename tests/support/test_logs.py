"""The debug log and the crash log."""

import logging
import os
import subprocess
import sys

import pytest

from apm_tui.support import crash, debug_log
from apm_tui.support.folders import state_folder

SECRET = "q7" + "made1up" * 3


@pytest.fixture
def logger(monkeypatch):
    ours = logging.getLogger("apm_tui")
    monkeypatch.setattr(ours, "propagate", False)  # pytest's own handler raises on the bad records of these tests
    handlers, level = ours.handlers[:], ours.level
    yield logging.getLogger("apm_tui.some_module")
    for handler in set(ours.handlers) - set(handlers):
        ours.removeHandler(handler)
        handler.close()
    ours.setLevel(level)


def test_each_record_is_at_once_one_masked_printable_line_of_a_private_file(tmp_path, logger):
    debug_log.start(path := tmp_path / "debug.log")
    logger.debug("ran %s", f"API_TOKEN={SECRET} make\x1b[2J\r\udcff")
    logger.error("failed", exc_info=ValueError(f"one\npassword: {SECRET}"))
    first, second = path.read_text().splitlines()
    assert first.endswith("DEBUG apm_tui.some_module: ran API_TOKEN=REDACTED make\ufffd[2J\ufffd\ufffd")
    assert second.endswith(r"failed\nValueError: one\npassword: REDACTED")
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_record_that_cannot_be_written_prints_nothing(tmp_path, logger, capsys):
    debug_log.start(tmp_path / "debug.log")
    logger.debug("%d", SECRET)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["absent/log", ".", "pipe"])
def test_a_log_that_cannot_be_opened_is_refused(tmp_path, name):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(debug_log.DebugLogError, match=f"cannot write the log {tmp_path / name}: [A-Z]"):
        debug_log.start(tmp_path / name)


def test_without_a_log_even_a_warning_is_silent():
    program = "import logging, apm_tui.support.debug_log; logging.getLogger('apm_tui.any').warning('seen')"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stderr == b""


def test_the_crash_log_and_its_message_are_masked():
    told = crash.report(ValueError(f"postgres://app:{SECRET}@db"))
    for text in (told, (state_folder() / "crash.log").read_text()):
        assert "postgres://app:REDACTED@db" in text and SECRET not in text
