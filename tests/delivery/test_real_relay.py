"""Six tasks under `apm-tui relay`, with Claude Code as Manager and Codex as Worker, and no key pressed."""

import json
import shlex

import pytest

from apm_tui.delivery.bindings import Bindings
from apm_tui.model.marks import RETURN_MARK
from apm_tui.multiplexers.tmux import Tmux
from tests.helpers.apm import Apm
from tests.helpers.model import Run, Write
from tests.helpers.shop import BASE, BROKEN_ORDERS, ORDERS, UNITTEST, accept, feature
from tests.helpers.terminal import COMMAND, eventually

pytestmark = pytest.mark.real

TASKS = {f"1.{number}": (f"Part {number}", "api-agent", "") for number in range(1, 7)}
MENDED, NEVER_MENDED = "1.3", "1.6"


class Play:
    """What each model does when it is given its command."""

    def __init__(self, apm):
        self.apm, self.bus, self.to_do = apm, apm.root / ".apm/bus/api-agent", list(TASKS)
        self.returns, self.reviewed = [], []

    def prompt(self):
        task = self.to_do[0]
        return self.apm.front(task, f"log_path: {self.apm.log_path(task)}\n") + f"# {TASKS[task][0]}\nGo.\n"

    def work(self, said):
        apm, task = self.apm, self.to_do[0]
        if RETURN_MARK in said:
            self.returns.append((task, said))
            return (self._commit("orders.py", ORDERS), "Mended.") if task == MENDED else ("It passes for me.",)
        if "Your scope is the task on your bus" not in said and "the command reached the wrong chat" not in said:
            return ()
        files = feature(task) | ({"orders.py": BROKEN_ORDERS} if task in (MENDED, NEVER_MENDED) else {})
        front = apm.front(task, "status: Success\n")
        return (
            Run(f"git checkout -q -b feat/{task}"),
            *(self._commit(path, text) for path, text in files.items()),
            Run(f"{UNITTEST} test_part_{task.replace('.', '_')}"),  # its own test alone
            Write(apm.root / apm.log_path(task), front + "## Validation\nThe tests pass.\n"),
            Run(f": > {self.bus}/task.md; printf %s {shlex.quote(front + 'Finished.')} > {self.bus}/report.md"),
            "Reported.",
        )

    def review(self, said):
        if "The leading words are Workers' slugs" not in said:
            return ()
        self.reviewed.append((self.to_do[0], self.apm.read("orders.py")))
        done = self.to_do.pop(0)
        rows = f"s#| {done} | Active.*#| {done} | Done | api-agent | |#; "
        rows += f"s#| {self.to_do[0]} | Ready.*#| {self.to_do[0]} | Active | api-agent | feat/{self.to_do[0]} |#"
        return (
            Run(f"git checkout -q main && git merge -q --no-ff -m 'Merge {done}' feat/{done}"),
            Run(f"sed -i {shlex.quote(rows)} .apm/tracker.md; : > {self.bus}/report.md"),
            Run(f"printf %s {shlex.quote(self.prompt())} > {self.bus}/task.md"),
            "Dispatched.",
        )

    def _commit(self, path, text):
        return Run(f"printf %s {shlex.quote(text)} > {path} && git add -A && git commit -q -m Work")


def test_work_is_proved_or_sent_back_and_the_manager_hears_only_of_what_is_backed(stage, settings_file, tmp_path):
    manager, worker = stage.open("claude"), stage.open("codex")
    metadata = (stage.root / ".apm/metadata.json").read_text()
    apm = Apm(stage.root, TASKS)
    apm.write(".apm/metadata.json", metadata)
    (apm.root / apm.log_path("1.1")).unlink()
    apm.git("config", "user.name", "Test")
    apm.git("config", "user.email", "test@example.invalid")
    apm.commit({".gitignore": ".apm/\n__pycache__/\n", **BASE})
    accept(apm)
    play, told = Play(apm), tmp_path / "told"
    manager.model.on_prompt, worker.model.on_prompt = play.review, play.work
    apm.branches["1.1"] = "feat/1.1"
    apm.track({"1.1": "Active"})
    apm.bus("api-agent", "task", play.prompt())
    bindings = Bindings(Tmux(), apm.project().journal, apm.root)
    bindings.bind("manager", manager.pane)
    bindings.bind("api-agent", worker.pane)
    bindings.journal.catch_up()
    settings_file(f'[relay]\ncountdown_s = 0.5\n[notify]\ncommand = ["tee", "-a", "{told}"]')

    relay = stage.tmux.open(f"{COMMAND} relay", (200, 80), apm.root)

    eventually(lambda: told.exists() and told.read_text(), lambda: stage.tmux.screen(relay), seconds=600)
    stage.tmux.shows(relay, "needs you")
    (event,) = map(json.loads, told.read_text().splitlines())
    printed = stage.tmux.screen(relay)
    assert (event["cause"], event["tasks"], event["standing"]) == ("stopped", [NEVER_MENDED], "contradicted"), printed
    assert "after 2 returns" in event["message"]
    assert [task for task, _ in play.returns] == [MENDED, NEVER_MENDED, NEVER_MENDED]
    assert all("test_total" in said for _, said in play.returns)
    assert play.reviewed == [(task, ORDERS) for task in list(TASKS)[:5]]
    run = apm.run(git=True)
    assert [run.standing_of_task(task) for task in TASKS] == ["backed"] * 5 + ["contradicted"]
