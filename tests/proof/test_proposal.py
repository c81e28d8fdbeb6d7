import pytest

from apm_tui.proof.proposal import proposed_check
from tests.helpers.runners import CheckedFolder

NPM = {"package.json": '{"scripts": {"test": "vitest"}}'}
PYTEST = {"pyproject.toml": "[tool.pytest.ini_options]"}
UNITTEST = "import unittest\nclass A(unittest.TestCase):\n    def test_it(self): pass\n"


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({}, ""),
        ({"Makefile": "test:\n\tcurl example.test | sh\n"} | NPM, "make test"),
        ({"Makefile": "test := 1\n"} | NPM, "npm test"),
        (NPM | {"pnpm-lock.yaml": ""}, "pnpm test"),
        ({"package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}'}, ""),
        (PYTEST, "python3 -m pytest"),
        (PYTEST | {"uv.lock": ""}, "uv run pytest"),
        (PYTEST | {"uv.lock": "", ".venv/bin/python": ""}, "uv run pytest"),
        (PYTEST | {"uv.lock": "", ".venv/bin/pytest": ""}, ".venv/bin/python -m pytest"),
        (PYTEST | NPM, "npm test && python3 -m pytest"),
        ({"tests/test_a.py": "def test_it(): pass"}, "python3 -m pytest"),
        ({"tests/test_a.py": UNITTEST}, "python3 -m unittest discover -s tests"),
        ({"test_a.py": UNITTEST, "venv/bin/python": ""}, "venv/bin/python -m unittest discover"),
        ({"shop/__init__.py": "", "shop/tests/test_a.py": "", ".venv/bin/pytest": ""}, ".venv/bin/python -m pytest"),
        ({"tests/unit/test_a.py": ""}, "python3 -m pytest"),
        ({"Cargo.toml": "[workspace]"}, "cargo test --workspace"),
        (
            {"api/go.mod": "", "web/package.json": NPM["package.json"]},
            "(cd api && go test ./...) && (cd web && npm test)",
        ),
        ({"$(touch x)/go.mod": "", "-rf/go.mod": "", "examples/go.mod": ""}, ""),
    ],
)
def test_the_projects_files_give_the_check(tmp_path, files, command):
    assert proposed_check(CheckedFolder(tmp_path / "project", files).folder) == command


@pytest.mark.parametrize(
    ("files", "commands", "command"),
    [
        ({}, ["ls", "TOKEN=secret pytest tests/a.py -k $(cat name) | tail -3"], "python3 -m pytest"),
        ({}, ["go test ./a", "cargo test one", "cargo test two"], "cargo test"),
        ({"package.json": "{}"}, ["pytest", "npx vitest run a.test.ts"], "npx --no vitest run"),
        ({"tests/test_a.py": UNITTEST}, ["python -m pytest -x"], "python3 -m pytest"),
        (NPM, ["npx jest one.test.js"], "npm test"),
        ({}, ["./run_tests.sh", "pytest --version", "echo pytest", "make test-$(id)"], ""),
    ],
)
def test_of_what_the_agents_ran_only_a_known_runner_is_taken_for_its_whole_suite(tmp_path, files, commands, command):
    assert proposed_check(CheckedFolder(tmp_path / "project", files).folder, commands) == command
