"""A project with an accepted check, and calling the hook as an assistant does."""

import json
import subprocess
import sys

from apm_tui.journal import Journal
from apm_tui.journal.facts import CHECK
from apm_tui.model.proof import Check
from tests.helpers.shop import UNITTEST

BROKEN_TEST = "test_total"


def accept_check(root, command=UNITTEST):
    """Returns the path of the journal."""
    journal = Journal.of(root)
    journal.put(CHECK, Check(command=command))
    journal.close()
    return journal.database.path


def stop_input(folder, chat_id="worker", **more):
    return json.dumps({"session_id": chat_id, "cwd": str(folder), "stop_hook_active": False} | more)


def call_hook(*arguments, program=("-m", "apm_tui"), **options):
    """The finished process, whose exit status was 0."""
    done = subprocess.run(
        [sys.executable, *program, *arguments], capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == 0, done.stderr
    return done
