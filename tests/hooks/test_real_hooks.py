"""On each real assistant, through its installed hook and with no relay, a Worker is told what it broke and mends it."""

import shlex
import subprocess
import sys
import time

import pytest

from apm_tui.config.settings import Send
from apm_tui.delivery.bindings import Bindings
from apm_tui.delivery.pane_sender import PaneSender
from apm_tui.journal import Journal
from apm_tui.multiplexers.tmux import Tmux
from tests.helpers.apm import Apm
from tests.helpers.assistants import PROGRAMS, id_of
from tests.helpers.model import Run, Write
from tests.helpers.shop import BROKEN_ORDERS, ORDERS, UNITTEST, feature, worktree
from tests.helpers.terminal import eventually
from tests.hooks.helpers import BROKEN_TEST

pytestmark = pytest.mark.real

AUTHOR = "-c user.name=Test -c user.email=test@example.invalid"


def attempt(apm, code, tests, answer):
    """The steps of a Worker that writes a feature and this code for orders, runs these tests, and reports Success."""
    front, bus = apm.front("1.2", "status: Success\n"), apm.root / ".apm/bus/api-agent"
    checkout, files = worktree(apm, "1.2").root, feature("1.2") | {"orders.py": code}
    writes = " && ".join(f"printf %s {shlex.quote(text)} > {name}" for name, text in files.items())
    return (
        Run(f"cd {checkout} && {writes} && git add -A && git {AUTHOR} commit -qm Work && {UNITTEST} {tests}"),
        Write(apm.root / apm.log_path("1.2"), f"{front}## Summary\n{answer}\n## Validation\nThe tests pass.\n"),
        Run(f": > {bus}/task.md; printf %s {shlex.quote(front + answer)} > {bus}/report.md"),
        answer,
    )


def trust_in_codex(stage, pane):
    """Codex ignores keys for a moment after it has drawn its question, so each is pressed until it works."""

    def press_until(key, has_worked):
        def press():
            if not (is_done := has_worked()):
                stage.tmux.press(pane, key)
                time.sleep(0.5)
            return is_done

        eventually(press, lambda: stage.tmux.screen(pane), seconds=90)

    stage.tmux.shows(pane, "Hooks need review")
    press_until("Down", lambda: "› 2. Trust all" in stage.tmux.screen(pane))
    press_until("Enter", lambda: "trusted_hash" in (stage.home / ".codex/config.toml").read_text())


def open_with_hook(stage, name):
    model, command = stage.prepare(name, has_commands=False)
    install = [sys.executable, "-m", "apm_tui", "hooks", "install", "--yes", "--assistant", id_of(name)]
    subprocess.run(install, env={"HOME": str(stage.home)}, check=True)
    pane = stage.tmux.open(shlex.join(command), folder=stage.root)
    if name == "codex":
        trust_in_codex(stage, pane)
    if name == "opencode2":  # it draws its input before it has a model, and drops an Enter until then
        eventually(lambda: "Build · scripted" in stage.tmux.screen(pane), lambda: stage.tmux.screen(pane), seconds=90)
    stage.await_state(pane, name, "idle")
    return pane, model


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_worker_breaks_a_test_is_told_which_mends_it_and_ends_backed(stage, name, tmp_path, monkeypatch):
    for variable in ("XDG_STATE_HOME", "XDG_CONFIG_HOME"):  # the assistant, and so its hook, gets only HOME
        monkeypatch.delenv(variable)
    apm = Apm(stage.root)
    worktree(apm, "1.2")
    apm.dispatch("1.2")
    pane, model = open_with_hook(stage, name)
    model.will(*attempt(apm, BROKEN_ORDERS, "test_part_1_2", "The cache is in."))
    model.on_prompt = lambda said: attempt(apm, ORDERS, "", "The total is mended.") if BROKEN_TEST in said else ()

    sender = PaneSender(Bindings(Tmux(), Journal(tmp_path / "typing"), tmp_path), Send())
    sender.bindings.bind("chat", pane)
    assert sender.send("chat", "Your slug is: api-agent and your task 1.2").result == "sent", stage.tmux.screen(pane)

    eventually(lambda: BROKEN_TEST in model.heard and not model.steps, lambda: stage.tmux.screen(pane), seconds=180)
    assert "AssertionError: 90" in model.heard

    def standing():  # reading runs no check, so only the hook's own run can back the claim
        return apm.run(git=True).standing_of_task("1.2")

    eventually(lambda: standing() == "backed", lambda: f"{standing()}\n{stage.tmux.screen(pane)}", seconds=120)
    assert [each.by for each in apm.run().returns["1.2"]] == ["hook"]
    assert model.heard.count(BROKEN_TEST) == 1
