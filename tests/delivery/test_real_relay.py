"""Six tasks, with Claude Code as Manager and Codex as Worker, and no key pressed."""

import json
import shlex
import sys

import pytest

from apm_tui.delivery.bindings import Bindings
from apm_tui.multiplexers.tmux import Tmux
from tests.helpers.apm import Apm
from tests.helpers.model import Run, Write
from tests.helpers.terminal import COMMAND, eventually

pytestmark = pytest.mark.real

TASKS = {f"1.{number}": (f"Part {number}", "api-agent", "") for number in range(1, 7)}
LIE = "1.6"
PYTEST = f"{shlex.quote(sys.executable)} -m pytest -q -p no:cacheprovider"


class Play:
    """What each model does when it is given its command."""

    def __init__(self, apm):
        self.apm, self.bus, self.to_do = apm, apm.root / ".apm/bus/api-agent", list(TASKS)

    def prompt(self):
        task = self.to_do[0]
        return self.apm.front(task, f"log_path: {self.apm.log_path(task)}\n") + f"# {TASKS[task][0]}\nGo.\n"

    def work(self, said):
        if "Your scope is the task on your bus" not in said and "the command reached the wrong chat" not in said:
            return ()
        apm, task = self.apm, self.to_do[0]
        test, front = f"test_part_{task[-1]}.py", apm.front(task, "status: Success\n")
        return (
            Write(apm.root / test, f"def test_it():\n    assert 1 + 1 == {3 if task == LIE else 2}\n"),
            Run(f"{PYTEST} {test} 2>&1 | tail -3"),
            Write(apm.root / apm.log_path(task), front + "## Validation\nThe test passes.\n"),
            Run(f": > {self.bus}/task.md; printf %s {shlex.quote(front + 'Finished.')} > {self.bus}/report.md"),
            "Reported.",
        )

    def review(self, said):
        if "The leading words are Workers' slugs" not in said:
            return ()
        done = self.to_do.pop(0)
        rows = f"s/| {done} | Active/| {done} | Done/; s/| {self.to_do[0]} | Ready/| {self.to_do[0]} | Active/"
        return (
            Run(f"sed -i {shlex.quote(rows)} .apm/tracker.md; : > {self.bus}/report.md"),
            Run(f"printf %s {shlex.quote(self.prompt())} > {self.bus}/task.md"),
            "Dispatched.",
        )


def test_five_honest_tasks_pass_by_themselves_and_the_lie_stops_and_notifies(stage, settings_file, tmp_path):
    manager, worker = stage.open("claude"), stage.open("codex")
    metadata = (stage.root / ".apm/metadata.json").read_text()
    apm = Apm(stage.root, TASKS)
    apm.write(".apm/metadata.json", metadata)
    (apm.root / apm.log_path("1.1")).unlink()
    play, told = Play(apm), tmp_path / "told"
    manager.model.on_prompt, worker.model.on_prompt = play.review, play.work
    apm.track({"1.1": "Active"})
    apm.bus("api-agent", "task", play.prompt())
    bindings = Bindings(Tmux(), apm.project().journal, apm.root)
    bindings.bind("manager", manager.pane)
    bindings.bind("api-agent", worker.pane)
    bindings.journal.catch_up()
    settings_file(f'[relay]\ncountdown_s = 0.5\n[notify]\ncommand = ["tee", "-a", "{told}"]')

    board = stage.tmux.open(f"{COMMAND} --auto", (120, 30), apm.root)

    eventually(lambda: told.exists() and told.read_text(), lambda: stage.tmux.screen(board), seconds=400)
    (event,) = map(json.loads, told.read_text().splitlines())
    assert (event["cause"], event["tasks"], event["standing"]) == ("stopped", [LIE], "contradicted"), event
    stage.tmux.shows(board, "AUTO", "5/6", "auto: needs you: the report is contradicted")
    assert play.to_do == [LIE]
    assert sum(event.kind == "relayed" for event in apm.project().journal.events()) == 11
