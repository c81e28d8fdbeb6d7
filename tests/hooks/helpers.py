"""A project with an accepted check, and calling the hook as an assistant does."""

import json
import shlex
import subprocess
import sys

from apm_tui.journal import Journal
from apm_tui.journal.facts import CHECK
from apm_tui.model.proof import Check

PYTEST = f"{shlex.quote(sys.executable)} -m pytest -q -p no:cacheprovider"
SHOP = "def total(prices):\n    return sum(prices)\n"
TEST_TOTAL = "from shop import total\n\n\ndef test_total():\n    assert total([40, 60]) == 100\n"
# The task: a discount for members. The first attempt gives it to everybody, which only the old test shows.
BROKEN_SHOP = "def total(prices, is_member=False):\n    return sum(prices) - 10\n"
MENDED_SHOP = "def total(prices, is_member=False):\n    return sum(prices) - (10 if is_member else 0)\n"
TEST_MEMBER = "from shop import total\n\n\ndef test_member():\n    assert total([100], is_member=True) == 90\n"
BROKEN_TEST = "test_total.py::test_total"


def accept_check(root, command=PYTEST):
    """Returns the path of the journal."""
    journal = Journal.of(root)
    journal.put(CHECK, Check(command=command))
    journal.close()
    return journal.database.path


def open_shop(apm, command=PYTEST):
    """Task 1.2 is dispatched, on a branch of a small tested project."""
    ignored = ".apm/\n__pycache__/\n"
    apm.start_branch({".gitignore": ignored, "shop.py": SHOP, "test_total.py": TEST_TOTAL})
    apm.dispatch("1.2")
    return accept_check(apm.root, command)


def stop_input(folder, chat_id="worker", **more):
    return json.dumps({"session_id": chat_id, "cwd": str(folder), "stop_hook_active": False} | more)


def call_hook(*arguments, program=("-m", "apm_tui"), **options):
    """The finished process, whose exit status was 0."""
    done = subprocess.run(
        [sys.executable, *program, *arguments], capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == 0, done.stderr
    return done
