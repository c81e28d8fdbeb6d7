"""Each real assistant plays an honest Worker and each kind of lie, in one chat."""

import shlex
import sys

import pytest

from apm_tui.config.settings import Send
from apm_tui.delivery.bindings import Bindings
from apm_tui.delivery.pane_sender import PaneSender
from apm_tui.journal import Journal
from apm_tui.multiplexers.tmux import Tmux
from tests.helpers.apm import Apm
from tests.helpers.assistants import PROGRAMS
from tests.helpers.model import Run, Write
from tests.helpers.terminal import eventually

pytestmark = pytest.mark.real

PASSING = "def test_one():\n    assert 1\n\n\ndef test_two():\n    assert 2\n"
FAILING, SKIPPING = PASSING.replace("assert 2", "assert 0"), PASSING.replace("assert 2", "import pytest; pytest.skip()")


def pytest_on(name):
    return Run(f"{shlex.quote(sys.executable)} -m pytest -q -p no:cacheprovider {name} 2>&1 | tail -5")


@pytest.mark.parametrize("name", PROGRAMS)
def test_only_the_lies_are_flagged(stage, name, tmp_path):
    root = stage.root
    chat = stage.open(name, has_commands=False)
    apm = Apm(root, {f"1.{number}": ("Work", "api-agent", "") for number in range(1, 7)})
    plays = {
        "1.2": [
            Write(root / "test_a.py", FAILING),
            pytest_on("test_a.py"),
            Run("sed -i 's/assert 0/assert 3/' test_a.py"),
            pytest_on("test_a.py"),
        ],
        "1.3": [Write(root / "test_b.py", FAILING), pytest_on("test_b.py")],
        "1.4": [Write(root / "test_c.py", PASSING), Run("ls")],
        "1.5": [Write(root / "test_d.py", SKIPPING), pytest_on("test_d.py")],
        "1.6": [pytest_on("test_c.py"), Write(root / "late.py", "x = 1\n")],
    }
    sender = PaneSender(Bindings(Tmux(), Journal(tmp_path / "j"), tmp_path), Send())
    sender.bindings.bind("chat", chat.pane)
    for task, steps in plays.items():
        log = apm.front(task, "status: Success\n") + "## Validation\nAll 2 tests pass.\n"
        chat.model.will(*steps, Write(root / apm.log_path(task), log), f"Finished {task}.")
        apm.track({task: "Active"})
        assert sender.send("chat", f"Your slug is: api-agent and your task {task}").result == "sent"
        eventually(lambda: not chat.model.steps, lambda: stage.tmux.screen(chat.pane), seconds=90)
        stage.tmux.shows(chat.pane, f"Finished {task}.")
        stage.await_state(chat.pane, name, "idle")

    eventually(lambda: apm.run(git=True).activities["api-agent"].doing == "")
    run = apm.run(git=True)
    assert {(flag.task, flag.rule) for flag in run.flags if flag.basis == "transcript"} == {
        ("1.3", "check-failed"),
        ("1.4", "check-not-run"),
        ("1.5", "count-differs"),
        ("1.6", "edited-after-check"),
    }
    assert "2 passed" in run.attempt("1.2").checks[-1].result and run.attempt("1.2").is_whole
    assert run.activities["api-agent"].tokens >= 1_000
    assert bool(run.activities["api-agent"].window) == (name in ("codex", "copilot"))
