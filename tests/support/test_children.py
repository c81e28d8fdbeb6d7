import os
import signal
import subprocess
import sys

import psutil
import pytest

from apm_tui.support.children import Child, end_children
from apm_tui.support.supervisor import marked_processes
from tests.helpers.terminal import eventually, is_running

# Leaves its session and is orphaned, as a server that turns itself into a daemon.
DAEMON = f"""{sys.executable} -c '
import os, time
if not os.fork():
    os.setsid()
    open("pid.new", "w").write(str(os.getpid()))
    os.rename("pid.new", "pid")
    time.sleep(600)
'; while [ ! -e pid ]; do sleep 0.02; done"""


def daemon_in(folder):
    eventually((folder / "pid").exists)
    return (folder / "pid").read_text()


@pytest.mark.parametrize("background", ["sleep 600", "timeout 600 sleep 600"], ids=["same group", "own group"])
def test_a_command_ends_with_its_shell_and_leaves_no_process(tmp_path, background):
    child = Child(["sh", "-c", f"{background} & echo $!; sleep 0.2"], tmp_path)
    assert (child.wait(), child.is_cancelled) == (0, False)
    assert not is_running(child.lines[0])


def test_a_daemon_ends_with_the_command(tmp_path):
    assert Child(["sh", "-c", f"{DAEMON}; exit 3"], tmp_path).wait() == 3
    assert not is_running(daemon_in(tmp_path))


def test_a_daemon_ends_at_the_time_limit(tmp_path):
    child = Child(["sh", "-c", f"{DAEMON}; sleep 600"], tmp_path)
    daemon = daemon_in(tmp_path)
    assert child.wait(0.1) < 0 and child.is_overdue and not child.is_cancelled
    assert not is_running(daemon)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL], ids=lambda each: each.name)
def test_the_command_and_its_daemon_end_when_a_signal_ends_us(tmp_path, ending):
    program = "import sys, pathlib, apm_tui.support.children as c; c.Child(sys.argv[1:], pathlib.Path()).wait()"
    command = ["sh", "-c", f"echo $$ > shell; {DAEMON}; sleep 600"]
    with subprocess.Popen([sys.executable, "-c", program, *command], cwd=tmp_path, start_new_session=True) as us:
        daemon = daemon_in(tmp_path)
        os.killpg(us.pid, ending)
    eventually(lambda: not is_running(daemon) and not is_running((tmp_path / "shell").read_text().strip()))


def test_a_daemon_is_found_by_its_environment_where_orphans_cannot_be_adopted(tmp_path):
    child = Child(["sh", "-c", f"echo $$ > shell; {DAEMON}; sleep 600"], tmp_path)
    daemon, shell = int(daemon_in(tmp_path)), int((tmp_path / "shell").read_text())
    found = {process.pid for process in marked_processes(psutil.Process(shell).ppid(), shell)}
    child.cancel()
    child.wait()
    assert {daemon, shell} <= found and os.getpid() not in found


def test_quitting_ends_a_running_command_and_its_children(tmp_path):
    child = Child(["sh", "-c", "sleep 600 & echo $!; wait"], tmp_path)
    eventually(lambda: child.lines)
    end_children()
    assert child.wait() < 0 and child.is_cancelled
    assert not is_running(child.lines[0])


def test_a_missing_program_raises(tmp_path):
    with pytest.raises(FileNotFoundError):
        Child(["no-such-program"], tmp_path)


def test_variables_are_added_and_removed_and_the_priority_is_low(tmp_path, monkeypatch):
    monkeypatch.setenv("OLD", "old")
    child = Child(
        ["sh", "-c", 'echo "$NEW ${OLD-gone}"; nice'], tmp_path, {"NEW": "new", "OLD": None}, is_low_priority=True
    )
    child.wait()
    assert list(child.lines) == ["new gone", str(min(os.nice(0) + 10, 19))]


def test_secrets_are_masked_even_in_a_key_that_comes_row_by_row(tmp_path):
    row = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
    edge = "-----{} PRIVATE KEY-----"
    printed = ["API_TOKEN=s3cr3tvalue99", edge.format("BEGIN"), row, row, edge.format("END"), "1 passed"]
    script = 'for line; do echo "$line"; sleep 0.03; done'
    child = Child(["sh", "-c", script, "sh", *printed], tmp_path, kept_characters=1_000)
    child.wait()
    assert child.output.text.split("\n") == list(child.lines)
    assert len(child.lines) == len(printed) and child.lines[-1] == "1 passed"
    assert "s3cr3t" not in child.output.text and row not in child.output.text


def test_output_is_bounded_and_says_that_it_was_cut(tmp_path):
    script = r"seq 200000; head -c 300000 /dev/zero | tr '\0' x; printf '\r\n\033[31mlast\033[0m'"
    child = Child(["sh", "-c", script], tmp_path, kept_characters=500_000)
    child.wait()
    assert (len(child.lines), max(map(len, child.lines)), child.lines[-1]) == (2_000, 4_000, "last")
    assert child.output.is_cut and len(child.output.text) <= 500_000
