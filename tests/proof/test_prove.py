"""Caching, queueing, limits, cancelling, and running in place."""

import errno
import os
import pickle
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from apm_tui.model.proof import NoVerdict
from apm_tui.proof.prove import prove
from apm_tui.support.folders import cache_folder
from apm_tui.support.validating import to_json
from tests.helpers.terminal import eventually, is_running
from tests.proof.helpers import DISCOUNT, GREEN, MENDED_SHOP, RED, SHOP, TaskFolder

SCRIPTED = {"shop.py": SHOP, "verify.py": "import shop\nassert shop.discounted(100) == 90\n"}


@pytest.fixture
def mended(task_on):
    """Its check takes no time."""
    return task_on(SCRIPTED, "python verify.py").write({"shop.py": MENDED_SHOP})


def copies():
    return list((cache_folder() / "copies").iterdir())


def test_a_second_verdict_runs_nothing_unless_asked_afresh(mended, tmp_path):
    command = f"echo >> {tmp_path}/runs; python verify.py"
    first, runs = mended.prove(command), (tmp_path / "runs").read_text()
    mended.project.git("switch", "-qc", "task")
    mended.project.commit({})
    assert mended.prove(command) == first and (tmp_path / "runs").read_text() == runs
    assert mended.prove(command, afresh=True).noticed and (tmp_path / "runs").read_text() == runs * 2


def test_with_the_base_cached_a_verdict_takes_at_most_three_runs(mended):
    mended.prove()
    assert mended.write({"shop.py": MENDED_SHOP + "RATE = 1\n"}).prove().noticed and mended.runs <= 3


def test_a_dependency_that_is_installed_after_a_failure_is_seen(task_on):
    task = task_on(GREEN, "test -e node_modules/driver && pytest -q").write({"node_modules/other": ""})
    assert task.prove().failures
    assert not task.write({"node_modules/driver": ""}).prove().failures
    task.write({"node_modules/.cache/noise": ""}).prove()
    assert task.runs == 0


def test_no_verdict_is_never_cached(mended, tmp_path):
    command = f"test -e {tmp_path}/ready || exit 127; python verify.py"
    assert isinstance(mended.prove(command), NoVerdict)
    (tmp_path / "ready").touch()
    assert mended.prove(command).noticed


def test_a_damaged_cache_is_run_again(mended):
    mended.prove()
    for path in [*(cache_folder() / "results").iterdir(), *cache_folder().glob("copies/*/.state.json")]:
        path.write_text("{")
    assert mended.prove().noticed


def test_a_time_out_is_no_verdict_and_keeps_the_output(mended):
    verdict = mended.prove("echo started; sleep 600", timeout_s=1)
    assert (verdict.reason, verdict.output) == ("the check was stopped at the time limit of 1 s", ("started",))


def test_a_base_that_times_out_is_no_verdict(mended):
    verdict = mended.prove("python verify.py || sleep 600", timeout_s=2)
    assert verdict.reason.startswith("on the base, the check was stopped")


def test_runs_queue_at_low_priority_and_can_be_cancelled_waiting_or_running(mended):
    progress, cancel_first, cancel_second = [], threading.Event(), threading.Event()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(prove, mended.request("echo $$; nice; sleep 600"), cancel_first, progress.append)
        eventually(lambda: progress and len(progress[-1].lines) == 2)
        shell, niceness = progress[-1].lines
        second = pool.submit(prove, mended.request(), cancel_second, progress.append)
        eventually(lambda: progress[-1].step == "waiting for another run")
        cancel_second.set()
        assert second.result().is_cancelled and progress[-1].step == "waiting for another run"
        cancel_first.set()
        assert first.result().is_cancelled
    assert int(niceness) == min(os.nice(0) + 10, 19) and not is_running(shell)


def test_secrets_are_masked_in_the_command_its_output_and_the_cache(mended):
    proof = mended.prove("API_TOKEN=s3cr3tvalue99; echo API_TOKEN=$API_TOKEN; false")
    assert proof.output and "s3cr3t" not in to_json(proof)
    assert not any("s3cr3t" in path.read_text() for path in (cache_folder() / "results").iterdir())


def test_the_check_ends_with_a_killed_run_and_its_copy_is_cleaned_up(mended, tmp_path):
    other = TaskFolder(tmp_path / "other", GREEN, f"touch litter; echo $$ > {tmp_path}/pid; sleep 600")
    program = "import pickle, sys, threading, apm_tui.proof.prove as p; "
    program += "p.prove(pickle.load(sys.stdin.buffer), threading.Event(), repr)"
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as killed:
        pickle.dump(other.request(), killed.stdin)
        killed.stdin.close()
        eventually(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
        killed.kill()
    eventually(lambda: not is_running((tmp_path / "pid").read_text().strip()))
    [abandoned] = copies()
    assert mended.prove().noticed and not abandoned.exists()


def test_a_copy_is_reused_and_the_oldest_makes_room(mended, tmp_path):
    ballast = {"node_modules/big": "x" * 600_000}
    mended.write(ballast).prove(disk_limit_mb=1)
    [first] = copies()
    carried = (first / "project/node_modules/big").stat().st_ctime_ns
    mended.write({"README.md": "New.\n"}).prove(disk_limit_mb=1)
    assert (first / "project/node_modules/big").stat().st_ctime_ns == carried
    TaskFolder(tmp_path / "other", SCRIPTED, "python verify.py").write(ballast).prove(disk_limit_mb=1)
    assert len(copies()) == 1 and not first.exists()


def test_a_copy_past_the_disk_limit_is_refused(mended):
    verdict = mended.write({"node_modules/big": "x" * 1_500_000}).prove(disk_limit_mb=1)
    assert (verdict.reason, copies()) == ("a copy needs 2 MB, and the disk limit for copies is 1 MB", [])


def test_a_disk_that_fills_while_copying_is_no_verdict_and_is_freed(mended, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(shutil, "copyfile", fill_the_disk)
    verdict = mended.write({"node_modules/big": "x"}).prove()
    assert verdict.reason.startswith("the disk is full") and not copies()


def test_a_cache_folder_that_cannot_be_made_is_no_verdict(mended, tmp_path):
    (tmp_path / "cache").write_text("")
    assert "Not a directory" in mended.prove().reason


def test_a_snapshot_that_is_no_longer_stored_is_no_verdict(mended):
    assert "git ls-tree failed" in mended.prove(tree="1" * 40).reason


def test_in_place_the_change_is_taken_away_only_in_a_copy(task_on):
    task = task_on(RED, "pwd > report.out; pytest -q").write({"shop.py": MENDED_SHOP})
    changed = (task.checkout / "shop.py").stat().st_ctime_ns
    proof = task.prove(in_place=True)
    assert (proof.in_place, proof.noticed_by) == (True, (DISCOUNT,))
    assert task.project.read("report.out") == f"{task.checkout}\n" and proof.tree_after == task.request().tree
    assert (task.checkout / "shop.py").stat().st_ctime_ns == changed


def test_in_place_a_check_that_fails_in_a_copy_is_not_tried_there(task_on):
    task = task_on(RED, "test -e .env && pytest -q").write({"shop.py": MENDED_SHOP, ".env": ""})
    proof = task.prove(in_place=True)
    assert (proof.passed, proof.noticed, proof.base_tree) == (2, None, "")
    assert "the check ends differently there" in proof.not_tried


def test_in_place_code_that_changes_during_the_run_or_before_it_is_no_verdict(mended):
    assert mended.prove("echo >> shop.py", in_place=True).reason == "shop.py changed while the check ran"
    other_code = mended.request().base_tree
    assert "does not hold the code" in mended.prove(in_place=True, tree=other_code).reason


def test_in_place_a_command_that_runs_no_test_is_no_verdict(mended):
    assert "ran no test" in mended.prove("true", in_place=True).reason


def test_in_place_a_failure_that_no_copy_has_is_not_set_against_the_base(task_on):
    task = task_on(GREEN, "test ! -e .env && pytest -q").write({"README.md": "New.\n", ".env": ""})
    proof = task.prove(in_place=True)
    assert (list(proof.failures), proof.broken, proof.base_tree) == (["the command"], (), "")


def test_a_check_that_fails_on_a_full_disk_is_no_verdict_and_no_copy_is_kept(mended, monkeypatch):
    usage = shutil.disk_usage("/")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=0))
    assert (mended.prove("false").reason, copies()) == ("the disk is full", [])
