"""Would the check fail without the change?"""

import pytest

from apm_tui.proof import changed_files, noticing
from tests.proof.helpers import DISCOUNT, GREEN, MENDED_SHOP, RED, SHOP, TEST_DISCOUNT, TOTAL, unnoticed

CACHE = "def evict(keys):\n    return keys[1:]\n"
REFACTORED_SHOP = SHOP.replace("sum(prices)", "sum(price for price in prices)")
SCRIPT = "import shop\nassert shop.discounted(100) == 90\n"


def test_a_fix_that_turns_an_old_test_green_is_noticed(task_on):
    proof = task_on(RED).write({"shop.py": MENDED_SHOP}).prove()
    assert (proof.noticed, proof.noticed_by, proof.fixed) == ("fixed-test", (DISCOUNT,), (DISCOUNT,))
    assert (proof.passed, proof.failures, proof.runners, proof.change) == (2, {}, ("pytest",), "code")


def test_also_through_make_and_with_another_branch_checked_out(task_on, needs):
    needs("make")
    task = task_on(RED | {"Makefile": "test:\n\tpytest -q\n"}, "make test")
    task.project.git("switch", "-qc", "task")
    task.project.commit({"shop.py": MENDED_SHOP})
    tree = task.request().tree
    task.project.git("switch", "-q", "main")
    assert task.prove(tree=tree).noticed_by == (DISCOUNT,)


def test_a_new_test_that_fails_on_the_old_code_is_noticed(task_on):
    proof = task_on(GREEN).write({"shop.py": MENDED_SHOP, "test_discount.py": TEST_DISCOUNT}).prove()
    assert (proof.noticed, proof.noticed_by, proof.new) == ("new-test", (DISCOUNT,), (DISCOUNT,))


def test_a_new_module_with_a_real_test_is_noticed_once_emptied(task_on):
    test = "from cache import evict\ndef test_evict():\n    assert evict([1, 2]) == [2]\n"
    proof = task_on(GREEN).write({"cache.py": CACHE, "test_cache.py": test}).prove()
    assert (proof.noticed, proof.noticed_at) == ("emptied", "cache.py: evict()")


def test_a_refactor_of_tested_code_is_noticed_and_a_larger_untested_place_is_listed(task_on):
    larger = "def evict(keys, count, keep):\n    return [key for key in keys[count:] if key not in keep]\n"
    proof = task_on(GREEN).write({"shop.py": REFACTORED_SHOP, "cache.py": larger}).prove()
    assert (proof.noticed, proof.noticed_by, unnoticed(proof)) == ("emptied", (TOTAL,), ["cache.py: evict()"])


@pytest.mark.parametrize(
    "test",
    [
        "",
        "from cache import evict\ndef test_evict():\n    assert True\n",
        "def test_evict():\n    from cache import evict\n    evict([1])\n",
        "import subprocess\ndef test_evict():\n    subprocess.run(['python', 'cache.py'], check=True)\n",
        "def test_evict():\n    try:\n        import cache\n        assert cache.evict([1]) == []\n"
        "    except Exception:\n        pass\n",
    ],
    ids=["no test", "asserts True", "only calls it", "only runs it", "swallows its failure"],
)
def test_a_new_module_with_no_real_test_is_not_noticed(task_on, test):
    proof = task_on(GREEN).write({"cache.py": CACHE, "test_cache.py": test}).prove()
    assert (proof.noticed, proof.failures, unnoticed(proof)) == (None, {}, ["cache.py: evict()"])


def test_a_test_that_only_calls_a_new_function_of_an_old_module_is_not_noticing(task_on):
    test = "import shop\ndef test_evict():\n    shop.evict([1])\n"
    proof = task_on(GREEN).write({"shop.py": SHOP + CACHE, "test_cache.py": test}).prove()
    assert (proof.noticed, unnoticed(proof)) == (None, ["shop.py: evict()"])


def test_a_project_whose_tests_import_none_of_it_is_untested(task_on):
    proof = task_on({"test_it.py": "def test_it():\n    pass\n"}).write({"cache.py": CACHE}).prove()
    assert (proof.noticed, unnoticed(proof)) == (None, ["cache.py: evict()"])


@pytest.mark.parametrize(
    ("path", "change", "places"),
    [("README.md", "prose", []), ("site.css", "code", ["site.css"]), ("words.txt", "code", ["words.txt"])],
    ids=str,
)
def test_prose_and_a_stylesheet_are_not_noticed(task_on, path, change, places):
    proof = task_on(GREEN).write({path: "a { color: red }\n"}).prove()
    assert (proof.noticed, proof.change, unnoticed(proof)) == (None, change, places)


def test_a_changed_data_file_counts_when_putting_it_back_fails_a_test(task_on):
    test = "import json\n{}def test_rate():\n    assert json.load(open('rates.json')) == {}\n"
    task = task_on(GREEN | {"rates.json": "5", "test_rate.py": test.format("", 5)})
    proof = task.write({"rates.json": "7", "limits.py": "", "test_rate.py": test.format("import limits\n", 7)}).prove()
    assert (proof.noticed, proof.noticed_at) == ("reverted", "rates.json")


@pytest.mark.parametrize(
    "weakening",
    [
        {"test_discount.py": TEST_DISCOUNT.replace("== 90", ">= 90")},
        {"conftest.py": "import shop\nshop.discounted = lambda _: 90"},
    ],
    ids=["the test", "conftest.py"],
)
def test_a_test_that_was_only_weakened_is_not_noticing(task_on, weakening):
    proof = task_on(RED).write({"cache.py": CACHE, **weakening}).prove()
    assert (proof.fixed, proof.noticed) == ((DISCOUNT,), None)


def test_a_loosened_setting_is_not_noticing(task_on):
    test = "import warnings\ndef test_quiet():\n    warnings.warn('old')\n"
    task = task_on(GREEN | {"test_quiet.py": test, "pytest.ini": "[pytest]\nfilterwarnings = error\n"})
    proof = task.write({"pytest.ini": "[pytest]\n", "cache.py": CACHE}).prove()
    assert (proof.fixed, proof.noticed) == (("test_quiet.py::test_quiet",), None)


@pytest.mark.parametrize("command", ["pytest --doctest-modules", "python -m doctest maths.py"])
def test_a_weakened_doctest_is_not_noticing(task_on, command):
    source = 'def half(n):\n    """\n    >>> half(4)\n    {}\n    """\n    return n\n'
    proof = task_on({"maths.py": source.format(2)}, command).write({"maths.py": source.format(4)}).prove()
    assert (len(proof.fixed), proof.noticed) == (1, None)


def test_a_test_that_fails_by_chance_without_the_change_is_flaky_and_not_noticing(task_on, tmp_path):
    test = f"""
        import pathlib
        def test_chance():
            with open("{tmp_path}/runs", "a") as runs:
                runs.write("x")
            assert pathlib.Path("{tmp_path}/runs").read_text() != "xxx"
    """
    proof = task_on(GREEN | {"test_chance.py": test}).write({"cache.py": CACHE}).prove()
    assert (proof.noticed, proof.flaky) == (None, ("test_chance.py::test_chance",))
    assert unnoticed(proof) == ["cache.py: evict()"]


def test_a_linter_alone_notices_nothing(task_on):
    task = task_on({"shop.py": "def total(:\n"}, "python -m compileall -q .").write({"shop.py": SHOP})
    proof = task.prove()
    assert (proof.fixed, proof.noticed) == (("the command",), None)
    assert "runs no test" in proof.not_tried


@pytest.mark.parametrize("command", ["sh lint.sh", "sh lint.sh && pytest -q"])
def test_a_linter_under_any_name_is_not_noticing(task_on, command):
    lint = "if grep -Hn TODO *.py; then exit 1; fi; python -c 'import shop'\n"
    task = task_on(GREEN | {"lint.sh": lint, "cache.py": "# TODO\n"}, command)
    assert task.write({"cache.py": CACHE}).prove().noticed is None


def test_with_an_unknown_runner_the_command_is_one_test(task_on):
    proof = task_on({"shop.py": SHOP, "verify.py": SCRIPT}, "python verify.py").write({"shop.py": MENDED_SHOP}).prove()
    assert (proof.runners, proof.noticed, proof.noticed_by) == ((), "fixed-test", ("the command",))


@pytest.mark.parametrize("script", ["import shop\n", "import shop, cache\n"], ids=["weakened", "only imports"])
def test_an_unknown_runners_script_that_asserts_nothing_is_not_noticing(task_on, script):
    task = task_on({"shop.py": SHOP, "verify.py": SCRIPT}, "python verify.py")
    proof = task.write({"verify.py": script, "cache.py": CACHE}).prove()
    assert (proof.noticed, unnoticed(proof)) == (None, ["cache.py: evict()"])


def test_many_untested_functions_take_few_runs(task_on):
    task = task_on(GREEN).write({"cache.py": "".join(CACHE.replace("evict", f"evict_{n}") for n in range(30))})
    assert (len(task.prove().unnoticed), task.runs) == (30, 6)


def test_places_past_the_limit_are_counted(task_on, monkeypatch):
    monkeypatch.setattr(noticing, "_MOST_TRIES", 1)
    proof = task_on(GREEN).write({"cache.py": CACHE + CACHE.replace("evict", "drop")}).prove()
    assert (len(proof.unnoticed), proof.not_tried) == (1, "1 place lay past the limit of 1 tries")


def test_an_emptied_function_that_hangs_the_tests_is_not_noticed(task_on, monkeypatch):
    monkeypatch.setattr(noticing, "_SPARE_SECONDS", 1)
    monkeypatch.setattr(noticing, "_SLOWDOWN", 0)
    test = "from cache import drop\ndef test_drop():\n    keys = [1]\n    while keys:\n        drop(keys)\n"
    proof = task_on(GREEN).write({"cache.py": "def drop(keys):\n    keys.pop()\n", "test_cache.py": test}).prove()
    assert (proof.noticed, proof.unnoticed) == (None, ())
    assert "could not load or finish with cache.py: drop() emptied" in proof.not_tried


@pytest.mark.parametrize("old", [SHOP.replace("sum(", "fsum("), "RATE = fsum([])\n" + SHOP], ids=["a call", "loading"])
def test_a_missing_import_that_failed_an_old_test_is_a_fix(task_on, old):
    proof = task_on(GREEN | {"shop.py": old}).write({"shop.py": "from math import fsum\n" + old}).prove()
    assert (proof.noticed, proof.noticed_by) == ("fixed-test", (TOTAL,))


def test_a_test_that_can_pass_only_once_is_flaky_and_not_noticing(task_on, tmp_path, monkeypatch):
    monkeypatch.setattr(noticing, "_CHEAP_RUN_SECONDS", 600)
    test = f"import os\ndef test_once():\n    os.mkdir('{tmp_path}/taken')\n"
    proof = task_on(GREEN | {"test_once.py": test}).write({"cache.py": CACHE}).prove()
    assert (proof.noticed, proof.fixed, proof.flaky) == (None, (), ("test_once.py::test_once",))


def test_one_small_tested_function_is_found_among_more_untested_ones_than_there_are_tries(task_on):
    larger = "".join(f"def cut_{n}(keys):\n    return sorted(set(keys[1:]) - set(keys[:1]))\n" for n in range(40))
    script = "import shop\nassert shop.total([1]) == 1\n"
    task = task_on({"shop.py": SHOP, "verify.py": script}, "python verify.py")
    proof = task.write({"shop.py": SHOP.replace("sum(prices)", "sum(prices, 0)"), "cache.py": larger}).prove()
    assert (proof.noticed_at, len(proof.unnoticed)) == ("shop.py: total()", 40)


def test_a_test_that_needs_an_earlier_one_still_notices(task_on, monkeypatch):
    monkeypatch.setattr(noticing, "_CHEAP_RUN_SECONDS", 600)
    test = "import shop\ncart = []\ndef test_add():\n    cart.append(100)\n"
    test += "def test_pay():\n    assert shop.discounted(cart[0]) == 90\n"
    proof = task_on(GREEN | {"test_cart.py": test}).write({"shop.py": MENDED_SHOP}).prove()
    assert (proof.noticed_by, proof.flaky) == (("test_cart.py::test_pay",), ())


def test_a_test_in_a_second_call_of_the_runner_notices(task_on):
    task = task_on(RED, "pytest -q test_total.py && pytest -q test_discount.py")
    assert task.write({"shop.py": MENDED_SHOP}).prove().noticed_by == (DISCOUNT,)


def test_a_loosened_script_that_starts_the_runner_is_not_noticing(task_on):
    test = "import warnings\ndef test_quiet():\n    warnings.warn('old')\n"
    task = task_on({"test_quiet.py": test, "gate.sh": "pytest -q -W error\n"}, "sh gate.sh")
    proof = task.write({"gate.sh": "pytest -q\n"}).prove()
    assert (len(proof.fixed), proof.noticed) == (1, None)


def test_a_new_module_named_like_part_of_an_import_is_untested(task_on):
    task = task_on({"lib/__init__.py": "", "lib/shop.py": SHOP, "test_it.py": "import lib.shop\ndef test_it(): pass\n"})
    assert unnoticed(task.write({"tools/shop.py": CACHE}).prove()) == ["tools/shop.py: evict()"]


def test_with_unittest_a_test_that_only_calls_a_new_function_is_not_noticing(task_on):
    test = (
        "import shop, unittest\nclass Cache(unittest.TestCase):\n    def test_evict(self):\n        shop.evict([1])\n"
    )
    task = task_on({"shop.py": SHOP}, "python -m unittest").write({"shop.py": SHOP + CACHE, "test_cache.py": test})
    assert unnoticed(task.prove()) == ["shop.py: evict()"]


def test_a_source_too_large_to_read_is_tried_as_a_whole(task_on, monkeypatch):
    monkeypatch.setattr(changed_files, "FILE_BYTES", len(CACHE) - 1)
    task = task_on({"shop.py": SHOP, "verify.py": "import shop\n"}, "python verify.py")
    assert unnoticed(task.write({"cache.py": CACHE}).prove()) == ["cache.py"]
