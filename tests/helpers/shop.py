"""Real code and real tests under the small APM project, so that our own run has something to run."""

import shlex
import sys

from apm_tui.journal.facts import CHECK
from apm_tui.model.proof import Check
from tests.helpers.apm import Folder

UNITTEST = f"{shlex.quote(sys.executable)} -m unittest"
ORDERS = "def total(prices):\n    return sum(prices)\n"
BROKEN_ORDERS = ORDERS.replace("sum(prices)", "sum(prices) - 10")


def suite(module, **checks):
    cases = "".join(f"\n    def test_{name}(self):\n        self.{check}\n" for name, check in checks.items())
    return f"import unittest\n\nfrom {module} import *\n\n\nclass Suite(unittest.TestCase):{cases}"


BASE = {"orders.py": ORDERS, "test_orders.py": suite("orders", total="assertEqual(total([40, 60]), 100)")}


def feature(task):
    """A new module, and a test that notices it."""
    module = f"part_{task.replace('.', '_')}"
    return {
        f"{module}.py": "def size():\n    return 7\n",
        f"test_{module}.py": suite(module, size="assertEqual(size(), 7)"),
    }


def accept(apm, command=UNITTEST):
    journal = apm.project().journal
    journal.put(CHECK, Check(command=command))
    journal.catch_up()


def open_shop(apm, files=BASE, check=UNITTEST):
    if not (apm.root / "orders.py").exists():
        apm.git("init", "-q", "-b", "main")
        apm.commit({".gitignore": ".apm/\n__pycache__/\n", **files})
        if check:
            accept(apm, check)


def worktree(apm, task):
    """The task's own branch and checkout, as a Manager makes them."""
    open_shop(apm)
    path = apm.root / f".apm/worktrees/{task}"
    if not path.exists():
        apm.git("worktree", "add", "-q", "-b", f"feat/{task}", str(path), "main")
    apm.branches[task] = f"feat/{task}"
    return Folder(path)


def works(apm, task="1.2", files=None, validation="The tests pass.", more=""):
    """A Worker commits a tested feature and these files besides, and reports Success."""
    worktree(apm, task).commit(feature(task) | (files or {}))
    apm.finish(task, validation, more=more)


def breaks_a_test(apm, task="1.2", more=""):
    works(apm, task, {"orders.py": BROKEN_ORDERS}, more=more)


def mends(apm, task="1.2"):
    works(apm, task, {"orders.py": ORDERS})


def merges(apm, task):
    apm.git("merge", "-q", "--no-ff", "-m", f"Merge {task}", f"feat/{task}")
    apm.branches.pop(task)
    apm.track({task: "Done"})
    apm.bus(apm.tasks[task][1], "report", "")
