"""How long the stop hook keeps a chat waiting when there is nothing to check."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from apm_tui.hooks.command_line import HookCommand
from apm_tui.journal import Journal
from apm_tui.journal.facts import ASSISTANT, CHECK
from apm_tui.model.proof import Check
from benchmarks import workspaces

TASKS = 50
RUNS = 21


def hook(folder: Path) -> Iterator[tuple[str, str]]:
    """Times the installed command line, with its shell. Journals go to the state folder of this process."""
    root = workspaces.apm_project(folder / "hooked", TASKS)
    for report in root.glob(".apm/bus/*/report.md"):
        report.write_text("")
    line = HookCommand([str(Path(sys.executable).with_name("apm-tui"))], "claude", 660).line
    log = folder / "hook.log"

    def call(command: str) -> float:
        began = time.perf_counter()
        subprocess.run(["sh", "-c", command], input=json.dumps({"session_id": "chat", "cwd": str(root)}), text=True)
        return (time.perf_counter() - began) * 1000

    def measured(outcome: str, turn: Callable[[], object] = lambda: None) -> str:
        """The command line hides every failure, so a first call's log must show that it did its work."""
        call(line.replace(" hook claude ", f" hook claude --log '{log}' "))
        assert outcome in log.read_text().splitlines()[-1], log.read_text()
        times = []
        for _ in range(RUNS):
            turn()
            times.append(call(line))
        return f"median {median(times):.0f} ms, slowest {max(times):.0f} ms"

    yield "Stop hook, in a folder with no journal", measured("no check is accepted")
    journal = Journal.of(root)
    journal.put(ASSISTANT, "claude")
    journal.catch_up()
    yield "Stop hook, in a project with no accepted check", measured("no check is accepted")
    journal.put(CHECK, Check(command="false"))
    journal.close()
    no_claim = f"Stop hook, with an accepted check and no claim, {TASKS} tasks"
    yield f"{no_claim}, after a change", measured("nothing to hand back", (root / ".apm/tracker.md").touch)
    call(line)
    yield f"{no_claim}, with no file changed", measured("no file has changed")
