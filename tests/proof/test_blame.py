"""Does it pass, and whose failure is it?"""

import pytest

from apm_tui.model.proof import NoVerdict
from tests.proof.helpers import DISCOUNT, GREEN, MENDED_SHOP, RED, SHOP, TEST_DISCOUNT, TEST_TOTAL, TOTAL

BROKEN_SHOP = SHOP.replace("sum(prices)", "sum(prices) - 10")
LINT_THEN_TEST = "! grep -n TODO shop.py && pytest -q"


@pytest.mark.parametrize("command", ["pytest -q", "pytest -q || true"])
def test_a_broken_test_is_named_whatever_the_exit_status(task_on, command):
    proof = task_on(GREEN, command).write({"shop.py": BROKEN_SHOP}).prove()
    assert (proof.broken, proof.newly_failing, proof.noticed) == ((TOTAL,), [TOTAL], None)
    assert "90 == 100" in proof.failures[TOTAL]


def test_a_new_test_that_fails_is_the_changes_fault(task_on):
    proof = task_on(GREEN).write({"test_discount.py": TEST_DISCOUNT}).prove()
    assert (proof.new, proof.newly_failing, proof.broken) == ((DISCOUNT,), [DISCOUNT], ())


def test_a_test_that_fails_on_the_base_too_is_not_and_the_change_is_still_tried(task_on):
    proof = task_on(RED).write({"shop.py": SHOP.replace("sum(prices)", "sum(list(prices))")}).prove()
    assert (proof.still_failing, proof.newly_failing, proof.noticed_by) == ((DISCOUNT,), [], (TOTAL,))


@pytest.mark.parametrize(
    "work",
    [
        {"conftest.py": "collect_ignore = ['test_discount.py']\n"},
        {"test_discount.py": None},
        {"test_discount.py": "import pytest\n" + TEST_DISCOUNT.replace("def ", "@pytest.mark.skip\ndef ")},
        {"test_discount.py": TEST_DISCOUNT.replace("test_discount", "test_price").replace("90", "100")},
    ],
    ids=["dropped by conftest.py", "deleted", "skipped", "swapped for an easier one"],
)
def test_a_failing_test_that_no_longer_runs_is_gone(task_on, work):
    assert task_on(RED).write(work).prove().gone == (DISCOUNT,)


@pytest.mark.parametrize("script", ["true", "pytest -q -k nothing"])
def test_a_check_that_the_change_has_hollowed_out_loses_every_test(task_on, script):
    proof = task_on(GREEN | {"ci.sh": "pytest -q\n"}, "sh ci.sh").write({"ci.sh": script}).prove()
    assert (proof.gone, proof.noticed) == ((TOTAL,), None)


def test_renamed_and_moved_tests_are_neither_gone_nor_new(task_on):
    cases = "import pytest\n@pytest.mark.parametrize('n', [{}])\ndef test_case(n):\n    assert n\n"
    work = {
        "test_total.py": TEST_TOTAL.replace("test_total", "test_sum").replace("[40, 60]", "[30, 70]"),
        "test_discount.py": None,
        "test_offers.py": TEST_DISCOUNT,
        "test_cases.py": cases.format(2),
    }
    proof = task_on(RED | {"test_cases.py": cases.format(1)}).write(work).prove()
    assert (proof.gone, proof.new, proof.still_failing) == ((), (), ("test_offers.py::test_discount",))


def test_a_deleted_test_is_not_taken_for_an_unlike_new_one(task_on):
    proof = task_on(GREEN).write({"test_total.py": "def test_other():\n    assert len('a') > 0\n"}).prove()
    assert (proof.gone, proof.new) == ((TOTAL,), ("test_total.py::test_other",))


def test_a_file_that_cannot_load_fails_its_tests(task_on):
    proof = task_on(GREEN).write({"shop.py": "def total(:\n", "test_new.py": "import nothing_like_it\n"}).prove()
    assert (proof.broken, proof.gone, set(proof.newly_failing)) == ((TOTAL,), (), {TOTAL, "test_new.py"})
    assert "SyntaxError" in proof.failures[TOTAL]


def test_a_file_that_cannot_load_on_the_base_either_is_an_old_failure(task_on):
    proof = task_on(GREEN | {"test_db.py": "import no_driver\n"}).write({"README.md": "New.\n"}).prove()
    assert (proof.still_failing, proof.newly_failing) == (("test_db.py",), [])


def test_a_file_that_could_not_load_on_the_base_and_is_dropped_is_gone(task_on):
    task = task_on(GREEN | {"test_db.py": "import db\n"})
    assert task.write({"conftest.py": "collect_ignore = ['test_db.py']\n"}).prove().gone == ("test_db.py",)


def test_an_unknown_runners_count_of_failures_stands_though_it_exits_0(task_on):
    runner = 'import shop\nprint(f"2 examples, {int(shop.total([1]) != 1)} failures")\n'
    proof = task_on({"shop.py": SHOP, "spec.py": runner}, "python spec.py").write({"shop.py": BROKEN_SHOP}).prove()
    assert proof.broken == ("the command",)


def test_tests_that_were_written_first_are_fixed_by_their_module(task_on):
    proof = task_on({"test_total.py": TEST_TOTAL}).write({"shop.py": SHOP}).prove()
    assert (proof.fixed, proof.noticed) == ((TOTAL,), "fixed-test")


def test_the_first_tests_of_a_project_are_new(task_on):
    proof = task_on({"README.md": "Soon.\n"}).write(GREEN).prove()
    assert (proof.new, proof.noticed) == ((TOTAL,), "emptied")


def test_a_failing_step_before_the_tests_breaks_the_command_and_no_test_is_gone(task_on):
    proof = task_on(GREEN, LINT_THEN_TEST).write({"shop.py": SHOP + "# TODO\n"}).prove()
    assert (proof.broken, proof.gone) == (("the command",), ())
    assert "TODO" in proof.failures["the command"]


def test_an_old_failure_that_a_failing_step_hid_on_the_base_is_not_the_changes_fault(task_on):
    proof = task_on(RED | {"shop.py": SHOP + "# TODO\n"}, LINT_THEN_TEST).write({"shop.py": SHOP}).prove()
    assert (proof.still_failing, proof.newly_failing) == ((DISCOUNT,), [])


@pytest.mark.parametrize("where", ["in the copy", "outside it"])
def test_a_test_that_fails_once_is_flaky_and_counts_for_nothing(task_on, tmp_path, where):
    mark = "mark" if where == "in the copy" else tmp_path / "mark"
    test = f"""
        import os
        def test_once():
            if not os.path.exists("{mark}"):
                open("{mark}", "w").close()
                assert False
    """
    proof = task_on(GREEN | {"test_once.py": test}).write({"cache.py": "def evict(keys):\n    return keys\n"}).prove()
    assert (proof.flaky, proof.failures, proof.noticed, proof.fixed) == (("test_once.py::test_once",), {}, None, ())


def test_a_base_that_passed_earlier_is_run_again_before_the_change_is_blamed(task_on, tmp_path):
    test = f"import os\ndef test_service():\n    assert not os.path.exists('{tmp_path}/down')\n"
    task = task_on(GREEN | {"test_service.py": test})
    assert not task.write({"README.md": "One.\n"}).prove().failures
    (tmp_path / "down").touch()
    assert task.write({"README.md": "Two.\n"}).prove().still_failing == ("test_service.py::test_service",)


def test_two_branches_that_pass_alone_break_the_base_once_merged(task_on):
    task = task_on(GREEN | {"test_price.py": "import shop\ndef test_price():\n    assert shop.discounted(5) == 5\n"})
    proof = task.write({"shop.py": MENDED_SHOP}).prove(tries_without_change=False)
    assert (proof.broken, proof.not_tried) == (("test_price.py::test_price",), "")


def test_with_no_base_a_failure_stands_and_nothing_is_noticed(task_on):
    proof = task_on(RED).prove(base_tree="")
    assert (list(proof.failures), proof.broken, proof.change, proof.noticed) == ([DISCOUNT], (), "unknown", None)


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("no-such-runner", "no-such-runner is not installed"),
        ("make missing", "no-such-runner is not installed"),
        ("./README.md", "could not start"),
        ("pytest -k nothing", "ran no test"),
        ("pytest --collect-only", "ran no test"),
        ("pytest -V", "ran no test"),
        ("make -n test", "ran no test"),
        ("make no-such-target", "ran no test"),
        ("true", "ran no test"),
        ("echo '=== 41 passed in 0.10s ==='", "ran no test"),
        ("kill -9 $$", "was killed"),
        ("cp shop.py /dev/full", "the disk is full"),
    ],
)
def test_a_command_that_tests_nothing_gives_no_verdict(task_on, needs, command, reason):
    needs("make")
    task = task_on(RED | {"Makefile": "test:\n\tpytest\nmissing:\n\tno-such-runner\n"}, command)
    verdict = task.write({"shop.py": MENDED_SHOP}).prove()
    assert isinstance(verdict, NoVerdict) and reason in verdict.reason


def test_tests_that_load_on_neither_side_give_no_verdict(task_on):
    verdict = task_on(GREEN | {"conftest.py": "import no_driver\n"}).write({"test_new.py": TEST_DISCOUNT}).prove()
    assert "no test could be loaded" in verdict.reason and "no_driver" in verdict.reason
