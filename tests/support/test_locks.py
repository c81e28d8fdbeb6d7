import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from apm_tui.support.locks import LockCancelledError, LockError, ProcessLock, one_at_a_time

HOLDER = """
import sys
from pathlib import Path
from apm_tui.support.locks import ProcessLock
lock = ProcessLock(Path(sys.argv[1]))
print(lock.acquire(), flush=True)
input()
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "private" / "work.lock"


def cancelled_soon():
    cancelled = threading.Event()
    threading.Timer(0.1, cancelled.set).start()
    return cancelled


def test_a_cancelled_wait_does_not_run_its_block(path):
    with one_at_a_time(path), pytest.raises(LockCancelledError), one_at_a_time(path, cancelled_soon()):
        pytest.fail("it ran without the lock")


def test_the_lock_is_private_and_free_again_after_an_error(path):
    with pytest.raises(KeyError), one_at_a_time(path):
        assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
        raise KeyError
    assert ProcessLock(path).acquire()


@pytest.mark.parametrize(("name", "cause"), [("file/below/lock", "Not a directory"), ("folder", "Is a directory")])
def test_a_lock_file_that_cannot_be_opened_is_refused_with_the_cause(tmp_path, name, cause):
    (tmp_path / "file").touch()
    (tmp_path / "folder").mkdir()
    with pytest.raises(LockError, match=f"{name}: {cause}"), one_at_a_time(tmp_path / name):
        pytest.fail("it ran without the lock")


def test_a_process_lock_is_held_until_its_process_is_killed(path):
    lock = ProcessLock(path)
    assert not lock.is_held_elsewhere() and not path.parent.exists()
    with subprocess.Popen([sys.executable, "-c", HOLDER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert other.stdout.readline() == b"True\n"
        assert lock.is_held_elsewhere() and not lock.acquire()
        other.kill()
    assert not lock.is_held_elsewhere() and lock.acquire()
    assert not lock.is_held_elsewhere() and ProcessLock(path).is_held_elsewhere()
    lock.release()
    assert not ProcessLock(path).is_held_elsewhere()


def test_one_who_only_asks_is_not_taken_for_a_holder(path):
    lock = ProcessLock(path)
    lock.acquire()
    lock.release()
    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(lambda _: ProcessLock(path).is_held_elsewhere(), range(200)))
