import pytest

from tests.helpers.runners import CheckedFolder, outcomes

SUITE = {
    "tests/__init__.py": "",
    "tests/test_a.py": """
        import unittest

        class Sums(unittest.TestCase):
            def test_fails(self):
                self.assertEqual(90, 100)

            def test_parts(self):
                for number in (0, 1):
                    with self.subTest(number):
                        self.assertTrue(number)

            def test_passes(self):
                pass

            @unittest.skip("later")
            def test_skipped(self):
                pass

        class Unready(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                raise OSError("no server")

            def test_it(self):
                pass

        if __name__ == "__main__":
            unittest.main()
    """,
    "tests/test_b.py": "import absent\n",
}
OUTCOMES = {
    "Sums.test_fails": "failed",
    "Sums.test_parts": "failed",
    "Sums.test_passes": "passed",
    "Sums.test_skipped": "skipped",
    "Unready.setUpClass": "failed",
}


@pytest.mark.parametrize(
    ("command", "module"),
    [
        ("python -m unittest --failfast", "tests.test_a."),
        ("PYTHONPATH=src python3 -m unittest discover -s tests", "test_a."),
    ],
)
def test_each_result_is_read(tmp_path, command, module):
    results = CheckedFolder(tmp_path / "project", SUITE).run(command)

    assert outcomes(results) == {module + name: outcome for name, outcome in OUTCOMES.items()}
    assert {test.file for test in results.tests.values()} == {"tests/test_a.py"}
    assert results.tests[f"{module}Sums.test_fails"].why == "AssertionError: 90 != 100"
    assert results.load_errors == {"tests/test_b.py": "ModuleNotFoundError: No module named 'absent'"}
    assert results.runners == ("unittest",)


def test_a_file_that_is_run_by_itself_gives_its_tests_its_name(tmp_path):
    results = CheckedFolder(tmp_path / "project", SUITE).run("python tests/test_a.py")

    assert outcomes(results) == {f"tests/test_a.py::{name}": outcome for name, outcome in OUTCOMES.items()}
