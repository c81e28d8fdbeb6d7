"""Which programs are the check itself, and which commands can notice nothing."""

import json

import pytest

from apm_tui.proof.check_scripts import scripts_run_by
from apm_tui.proof.failure_kinds import is_static_only

MAKEFILE = "run:\n\tpython app.py\ngate: run\n\t@python judge.py\n\t./greet.sh | diff - wanted\n"
MANIFEST = {"main": "./index.js", "scripts": {"start": "node server.js", "test": "node --import tsx all.js | tee log"}}


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_only_the_scripts_that_decide_the_check_are_its_own(saved):
    files = {"Makefile": saved(MAKEFILE), "package.json": saved(json.dumps(MANIFEST, indent=2))}
    found = scripts_run_by("make gate && sh tools/ci.sh", lambda name: files.get(name, b""))
    assert {name for name in found if "." in name} == {"judge.py", "all.js", "ci.sh"}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("ruff check . && mypy", True),
        ("cd web && npm run lint | tail", True),
        ("cargo build", True),
        ("ruff check . && ./smoke", False),
        ("make check", False),
        ("true", False),
    ],
)
def test_a_command_is_static_if_every_program_is(command, expected):
    assert is_static_only(command) == expected
