"""A chat written in Claude Code's format, step by step. What it writes to a file is really written."""

import json
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from apm_tui.assistants.claude.store import folder_name

GREEN, RED = "41 passed in 0.31s", "FAILED tests/test_cache.py::test_expiry - assert 0\n2 failed, 39 passed in 0.30s"

PIPED = "pytest -q | tail"

FAILED, NOT_RUN = ("check-failed", "error"), ("check-not-run", "warning")
MISCOUNTED, EDITED, NOTED = ("count-differs", "warning"), ("edited-after-check", "warning"), ("check-failed", "note")


def transcript_flags(folder, task=None):
    found = folder.run(git=True).flags
    return [(flag.rule, flag.severity) for flag in found if flag.basis == "transcript" and task in (None, flag.task)]


def transcript_answer(folder, task="1.2"):
    return folder.run(git=True).evidence_on(task)["transcript"]


class ClaudeChat:
    def __init__(self, folder, parent=None):
        self.folder, self.id, self.calls = Path(folder), uuid.uuid4().hex, 0
        self.clock_behind = 0  # seconds
        project = Path.home() / ".claude/projects" / folder_name(str(folder))
        self.path = (
            parent.path.with_suffix("") / f"subagents/agent-{self.id}.jsonl" if parent else project / f"{self.id}.jsonl"
        )
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def record(self, kind, content=None, usage=None, **more):
        time.sleep(0.002)
        now = datetime.fromtimestamp(time.time() - self.clock_behind, UTC)
        record = {"type": kind, "cwd": str(self.folder), "timestamp": now.isoformat(), **more}
        if content is not None:
            record["message"] = {"role": kind, "content": content, "usage": usage}
        return self.append(json.dumps(record))

    def append(self, line):
        with self.path.open("a") as file:
            file.write(line + "\n")
        return self

    def play(self, steps):
        """A text is a file to write, and a tuple a command to run."""
        for step in steps:
            self.write(step) if isinstance(step, str) else self.run(*step)
        return self

    def prompt(self, text="/apm-4-check-tasks api-agent"):
        return self.record("user", text)

    def call(self, tool, **given):
        self.calls += 1
        self.last_call = f"{self.id}-{self.calls}"
        return self.record("assistant", [{"type": "tool_use", "id": self.last_call, "name": tool, "input": given}])

    def result(self, text="", is_error=False, **details):
        part = {"type": "tool_result", "tool_use_id": self.last_call, "content": text, "is_error": is_error}
        return self.record("user", [part], toolUseResult=details)

    def run(self, command, output="", status=0):
        self.call("Bash", command=command)
        return self.result(f"Exit code {status}\n{output}" if status else output, bool(status))

    def write(self, path, text="x = 1\n"):
        self.call("Write", file_path=str(self.folder / path), content=text)
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text)
        return self.result()

    def log(self, apm, task="1.2", validation="All 41 tests pass.", more=""):
        """And its report."""
        apm.finish(task, validation, more=more)
        report = f".apm/bus/{apm.tasks[task][1]}/report.md"
        for path in (apm.log_path(task), report):
            self.write(apm.root / path, apm.read(path))
        return self
