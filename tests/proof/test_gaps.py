"""Ways in which a run in a copy can look better, or worse, than the code is."""

import pytest

from tests.proof.helpers import DISCOUNT, GREEN, RED, SHOP, TOTAL

REFACTORED = SHOP.replace("sum(prices)", "sum(list(prices))")


def failing_until(mark):
    """A shop whose total fails until a call has left this file behind."""
    first = f"if not os.path.exists('{mark}'):\n        return open('{mark}', 'w').close()\n    return sum(prices)"
    return {"shop.py": "import os\n" + SHOP.replace("return sum(prices)", first)}


def test_code_that_fails_in_every_clean_copy_is_not_just_flaky(task_on):
    (gap,) = task_on(GREEN).write(failing_until("mark")).prove().gaps
    assert f"{TOTAL} fails in each clean copy" in gap


def test_a_failure_that_a_clean_copy_does_not_repeat_is_just_flaky(task_on, tmp_path):
    proof = task_on(GREEN).write(failing_until(tmp_path / "mark")).prove()
    assert (proof.flaky, proof.gaps) == ((TOTAL,), ())


@pytest.mark.parametrize(("joint", "has_gap"), [("&&", True), (";", False)])
def test_an_old_failure_that_hides_the_later_steps_is_a_gap(task_on, joint, has_gap):
    files = RED | {"ci.sh": f"pytest -q test_discount.py test_total.py {joint} pytest -q test_total.py\n"}
    proof = task_on(files, "sh ci.sh").write({"shop.py": REFACTORED}).prove()
    assert (proof.still_failing, bool(proof.gaps)) == ((DISCOUNT,), has_gap)


def test_a_test_that_needs_an_ignored_file_of_the_checkout_gives_no_verdict(task_on):
    task = task_on(GREEN).write({".env": "A=1\n", "test_env.py": "def test_env():\n    assert open('.env').read()\n"})
    assert "a test needs .env" in task.prove().reason
    assert not task.prove(carried=(".env",)).failures
    assert TOTAL in task.write({"shop.py": SHOP.replace("sum(prices)", "0")}).prove().broken


def test_a_missing_file_that_the_checkout_lacks_too_is_the_changes_fault(task_on):
    work = {".env": "A=1\n", "test_env.py": "def test_env():\n    assert open('.env.test').read()\n"}
    assert task_on(GREEN).write(work).prove().newly_failing == ["test_env.py::test_env"]


def test_a_passing_test_that_speaks_of_a_full_disk_hides_no_failure(task_on):
    files = GREEN | {"test_disk.py": "def test_full():\n    print('ENOSPC: No space left on device')\n"}
    assert task_on(files, "pytest -s").write({"shop.py": SHOP.replace("sum(prices)", "0")}).prove().broken == (TOTAL,)


@pytest.mark.parametrize("path", [".coveragerc", "fixtures/.cache/page.json"])
def test_a_committed_file_with_a_name_like_a_caches_is_in_the_copy(task_on, path):
    assert task_on(GREEN | {path: "1"}, f"cat {path} && pytest -q").prove().passed == 1


def test_a_new_coverage_setting_is_part_of_the_change(task_on):
    assert task_on(GREEN, "cat .coveragerc && pytest -q").write({".coveragerc": "1"}).prove().passed == 1
