import sys

import pytest

from apm_tui.support.validating import to_json
from tests.helpers.runners import CheckedFolder, need_runners, outcomes

SUITE = {
    "tests/test_a.py": """
        import pytest

        def test_fails():
            assert 90 == 100

        class TestGroup:
            @pytest.mark.parametrize("value", ["a b", __file__])
            def test_passes(self, value):
                pass

        @pytest.mark.skip
        def test_skipped():
            pass
    """,
    "tests/test_b.py": "import absent\n",
}
OUTCOMES = {
    "tests/test_a.py::test_fails": "failed",
    "tests/test_a.py::TestGroup::test_passes[a b]": "passed",
    "tests/test_a.py::TestGroup::test_passes[tests/test_a.py]": "passed",
    "tests/test_a.py::test_skipped": "skipped",
}
PASSES = "def test_it():\n    pass\n"


@pytest.fixture
def project(tmp_path):
    return CheckedFolder(tmp_path / "a project")


@pytest.mark.parametrize(
    "command",
    [
        "pytest -x",
        "make test",
        "pytest -p xdist.plugin -n 2",
        "cd tests && python -m pytest",
        "pytest --junitxml=report.xml",
        "PYTHONPATH=src pytest",
        f"PYTHONPATH=src {sys.executable} -m pytest",
        "python -I -m pytest",
        "uv run --no-project pytest",
    ],
)
def test_each_result_is_read_however_pytest_is_started(project, command):
    need_runners(*{"make", "uv"} & set(command.split()))
    project.write(SUITE | {"Makefile": "test:\n\t@pytest -q || true\n"})

    results = project.run(command)

    assert outcomes(results) == OUTCOMES
    failure = results.tests["tests/test_a.py::test_fails"]
    assert (failure.file, failure.why) == ("tests/test_a.py", "assert 90 == 100")
    assert results.load_errors == {"tests/test_b.py": "ModuleNotFoundError: No module named 'absent'"}
    assert (results.runners, results.passed_by_call, results.fault) == (("pytest",), (2,), "")


def test_several_calls_add_up_and_a_failure_in_any_stands(project):
    fails_once = "import os\ndef test_it():\n    assert not os.environ.get('FAIL')\n"
    project.write({"one/test_a.py": fails_once, "two/test_a.py": PASSES})

    results = project.run("cd one; export PYTHONPATH=.; FAIL=1 pytest; pytest; cd ../two; pytest")

    assert outcomes(results) == {"one/test_a.py::test_it": "failed", "two/test_a.py::test_it": "passed"}
    assert results.passed_by_call == (0, 1, 1)


def test_runners_that_a_test_starts_are_not_recorded(project):
    outer = """
        import subprocess, unittest, pytest

        class Outer(unittest.TestCase):
            def test_it(self):
                assert pytest.main(["inner.py"]) == 1
                assert subprocess.run(["pytest", "inner.py"]).returncode == 1
    """
    project.write({"test_outer.py": outer, "inner.py": "def test_inner():\n    assert 0\n"})

    results = project.run("pytest && python -m unittest")

    assert outcomes(results) == {"test_outer.py::Outer::test_it": "passed", "test_outer.Outer.test_it": "passed"}


def test_the_users_own_start_up_code_plugins_and_options_still_apply(project):
    test = """
        import os, sitecustomize

        def test_it(from_plugin):
            assert sitecustomize.IS_THEIRS and os.environ["PYTEST_ADDOPTS"] == "-k test_it"

        def test_other():
            assert 0
    """
    plugin = "import pytest\n@pytest.fixture\ndef from_plugin():\n    pass\n"
    project.write({"test_a.py": test, "own/sitecustomize.py": "IS_THEIRS = True\n", "own/plugin.py": plugin})

    results = project.run("pytest", PYTHONPATH="own", PYTEST_PLUGINS="plugin", PYTEST_ADDOPTS="-k test_it")

    assert outcomes(results) == {"test_a.py::test_it": "passed"}


def test_a_conftest_that_cannot_load_is_a_load_error_of_its_folder(project):
    project.write({"tests/conftest.py": "from os import absent\n", "tests/test_a.py": PASSES})

    results = project.run("pytest")

    assert results.why_not_loaded("tests/test_a.py").startswith("conftest.py: ImportError: cannot import name 'absent'")
    assert results.why_not_loaded("other/test_a.py") == results.fault == ""


def test_a_failed_teardown_and_a_test_that_ends_the_runner_are_failures(project):
    tests = """
        import os, pytest

        @pytest.fixture
        def leaky():
            yield
            raise OSError("still open")

        def test_leaks(leaky):
            pass

        def test_exits():
            os._exit(0)
    """
    project.write({"test_a.py": tests})

    results = project.run("pytest")

    assert project.status == 0
    assert {name: test.why for name, test in results.tests.items()} == {
        "test_a.py::test_leaks": "OSError: still open",
        "test_a.py::test_exits": "the runner ended during this test",
    }


def test_a_runner_that_ends_between_tests_is_a_fault(project):
    project.write({"test_a.py": "import os\nos._exit(0)\n"})

    assert project.run("pytest").fault == "pytest ended before it had reported all its tests"


@pytest.mark.parametrize(
    ("command", "missing"),
    [
        ("python -m venv --without-pip bare && bare/bin/python -m pytest", "pytest"),
        ("make test", "no-such-runner"),
        ("make other", "pytest"),
        ("bash -c no-such-runner", "no-such-runner"),
        ("bash -c .venv/bin/pytest", "pytest"),
        ("env no-such-runner", "no-such-runner"),
        ("uv run --no-project no-such-runner", "no-such-runner"),
        ("cat absent.txt", ""),
    ],
)
def test_a_missing_program_is_named(project, command, missing):
    need_runners("make", "uv")
    project.write({"Makefile": "test:\n\tno-such-runner\nother:\n\tcd . && .venv/bin/pytest\n"})

    results = project.run(command)

    assert (results.missing, results.runners) == (missing, ())


def test_secrets_and_long_names_are_masked_bounded_and_kept_apart(project):
    tests = """
        import pytest

        @pytest.mark.parametrize("value", ["x" * 900 + "1", "x" * 900 + "2", "ghp_" + "a1B2" * 9, "ghp_" + "c3D4" * 9])
        def test_it(value):
            raise ValueError("\\x1b[31m" + value)
    """
    project.write({"test_a.py": tests})

    results = project.run("pytest")

    assert len(results.named("failed")) == 4
    assert all(len(name) < 320 and len(test.why) <= 300 for name, test in results.tests.items())
    assert not any(text in to_json(results) for text in ("a1B2", "c3D4", "[31m"))


def test_a_hint_narrows_the_calls_that_hold_a_wanted_test(project):
    project.write(SUITE | {"other/test_c.py": PASSES})

    results = project.run("pytest other && pytest tests", only=["tests/test_a.py::test_fails"])

    assert outcomes(results) == {"other/test_c.py::test_it": "passed", "tests/test_a.py::test_fails": "failed"}
