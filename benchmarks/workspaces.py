"""Generated projects of any size: an APM run in its last stage, and a Backlog.md board."""

import os
import random
import shlex
import subprocess
import sys
import time
from pathlib import Path

MARKER = "Widget"  # in every task's title
STAGE_SIZE = 10
AGENTS = ("api", "web", "data", "docs", "test")
_NOUNS = ("parser", "cache", "router", "schema", "importer", "scheduler", "session store", "audit trail")
# One in four holds an alarming word that is no contradiction, so that the text rules have real work.
_SENTENCES = (
    "Added `{name}` to the {noun}, with its settings read once at start and passed down.",
    "The {noun} now keeps {number} entries and drops the oldest first, as the spec asks.",
    "Moved the shared helpers of the {noun} into one module and updated each caller.",
    "Read the existing {noun} first, and followed its naming for `{name}`.",
    "Each public function of the {noun} has a docstring and a usage example.",
    "The {noun} writes through a queue, so a slow disk does not hold up a request.",
    "Indexed the table by owner and date; the list query takes {number} ms on the sample data.",
    "Split `{name}` into a reader and a writer, since the two change for different reasons.",
    "Wired the {noun} into the start-up sequence, after the configuration is loaded.",
    "Two tests failed at first because of a stale fixture; after the fix they pass.",
    "When the {noun} cannot reach its source, it returns an error and does not retry.",
    "Requests with a missing token are blocked, and the failure is logged.",
)
_TEST = """import unittest


class Widgets(unittest.TestCase):
    def test_sum(self):
        self.assertEqual(1 + 1, 2)
"""
CHECK = f"{shlex.quote(sys.executable)} -m unittest"


def prose(chance: random.Random, size: int) -> str:
    text = ""
    while len(text) < size:
        words = {"noun": chance.choice(_NOUNS), "name": f"load_{chance.randrange(999)}", "number": chance.randrange(99)}
        text += f"- {chance.choice(_SENTENCES).format(**words)}\n"
    return text


def log(stage: int, task: int, size: int = 4_000) -> str:
    chance = random.Random(stage * 100 + task)
    return (
        f"---\nstage: {stage}\ntask: {task}\ntitle: {title(stage, task)}\nagent: {agent(task)}\nstatus: Success\n---\n"
        f"## Summary\n{prose(chance, 200)}\n## Details\n{prose(chance, size - 600)}\n"
        f"## Output\n- `src/part_{stage}/widget_{task}.py`\n\n"
        f"## Validation\n- pytest: {'38 of 41 tests pass' if chance.random() < 0.05 else '41 passed, 0 failed'}\n\n"
        "## Issues\nNone.\n"
    )


def title(stage: int, task: int) -> str:
    return f"{MARKER} {stage}-{task}"


def agent(task: int) -> str:
    return f"{AGENTS[task % len(AGENTS)]}-agent"


def log_path(stage: int, task: int) -> str:
    return f".apm/memory/stage-{stage:02}/task-{stage:02}-{task:02}.log.md"


def apm_project(root: Path, tasks: int) -> Path:
    """Every task but the last has a log. The last but one awaits review; the last is under way on a branch."""
    chance, stages = random.Random(1), tasks // STAGE_SIZE
    files = {".gitignore": ".apm/\n", ".apm/bus/manager/handoff.md": "", ".apm/spec.md": "# Spec\n"}
    files["test_widgets.py"] = _TEST
    plan = tracker = "---\ntitle: Benchmark\n---\n"
    tracker += "# APM Tracker\n\n## Task Tracking\n"
    for stage in range(1, stages + 1):
        plan += f"\n## Stage {stage}: Part {stage}\n"
        tracker += f"\n**Stage {stage}:**\n\n| Task | Status | Agent | Branch |\n|---|---|---|---|\n"
        for task in range(1, STAGE_SIZE + 1):
            left = tasks - (stage - 1) * STAGE_SIZE - task
            plan += (
                f"\n### Task {stage}.{task}: {title(stage, task)} - {agent(task).replace('-', ' ').title()}\n"
                "* **Validation:** The suite passes.\n"
                f"* **Dependencies:** {f'Task {stage}.1' if task > 1 else 'None'}\n"
                f"\n{prose(chance, 400)}"
            )
            status, branch = "Active" if left < 2 else "Done", "feat/last" * (left == 0)
            tracker += f"| {stage}.{task} | {status} | {agent(task)} | {branch} |\n"
            if left:
                files |= {log_path(stage, task): log(stage, task), f"src/part_{stage}/widget_{task}.py": "\n"}
    files |= {f".apm/bus/{name}-agent/{kind}.md": "" for name in AGENTS for kind in ("task", "report", "handoff")}
    report = f"---\nstage: {stages}\ntask: {STAGE_SIZE - 1}\nstatus: Success\n---\nDone.\n"
    files |= {".apm/plan.md": plan, ".apm/tracker.md": tracker, f".apm/bus/{agent(STAGE_SIZE - 1)}/report.md": report}
    _commit(root, files)
    subprocess.run(["git", "branch", "feat/last"], cwd=root, check=True)
    return root


def backlog_project(root: Path, tasks: int) -> Path:
    chance = random.Random(1)
    files = {
        "backlog/config.yml": 'project_name: "Benchmark"\nstatuses: ["To Do", "In Progress", "Done"]\n'
        'default_status: "To Do"\nremote_operations: false\ncheck_active_branches: false\ntask_prefix: "task"\n'
    }
    for number in range(1, tasks + 1):
        files[backlog_path(number)] = (
            f"---\nid: TASK-{number}\ntitle: {MARKER} {number}\nstatus: {'To Do' if number < 3 else 'Done'}\n"
            f"assignee: []\ncreated_date: '2026-01-01'\nlabels: []\ndependencies: []\n---\n\n"
            f"## Description\n\n{prose(chance, 850)}"
        )
    _commit(root, files)
    return root


def backlog_path(number: int) -> str:
    return f"backlog/tasks/task-{number} - {MARKER}-{number}.md"


def _commit(root: Path, files: dict[str, str]) -> None:
    days_ago = time.time() - 3.5 * 86_400  # so that no age on screen ticks over
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        os.utime(root / name, (days_ago, days_ago))
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
    for command in (["init", "-q", "-b", "main"], ["add", "-A"], [*identity, "commit", "-q", "-m", "Generate"]):
        subprocess.run(["git", *command], cwd=root, check=True)
