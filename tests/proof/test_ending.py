"""The check ends with `verify`, however that ends."""

import signal
import subprocess
import sys
from functools import partial

import pytest

from tests.helpers import shop
from tests.helpers.terminal import eventually, is_running


@pytest.mark.parametrize(
    "ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL], ids=lambda each: each.name
)
def test_a_server_in_a_session_of_its_own_ends_when_verify_gets_a_signal(apm, tmp_path, ending):
    pid_file = tmp_path / "pid"
    server = f"import os, time; os.setsid(); open('{pid_file}', 'w').write(str(os.getpid())); time.sleep(600)"
    shop.open_shop(apm, check=f'{sys.executable} -c "{server}" & sleep 600')
    shop.works(apm)
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore them
    command = [sys.executable, "-m", "apm_tui", "verify"]
    with subprocess.Popen(command, cwd=apm.root, preexec_fn=heed_interrupts) as verify:
        eventually(lambda: pid_file.exists() and pid_file.read_text())
        verify.send_signal(ending)
    assert verify.returncode
    eventually(lambda: not is_running(pid_file.read_text()))
