"""Generated chats in Claude Code's format."""

import json
import random
import uuid
from datetime import UTC, datetime
from pathlib import Path

from apm_tui.assistants.claude.store import folder_name


class Chat:
    def __init__(self, root: Path) -> None:
        folder = Path.home() / ".claude/projects" / folder_name(str(root))
        folder.mkdir(parents=True, exist_ok=True)
        self.root, self.path = root, folder / f"{uuid.uuid4()}.jsonl"
        self._record("user", "/apm-4-check-tasks test-agent")

    def _record(self, kind: str, content: object) -> None:
        record = {"type": kind, "cwd": str(self.root), "timestamp": datetime.now(UTC).isoformat()}
        with self.path.open("a") as file:
            file.write(json.dumps(record | {"message": {"role": kind, "content": content}}) + "\n")

    def call(self, tool: str, output: str = "", **given: str) -> None:
        call = uuid.uuid4().hex
        self._record("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": given}])
        self._record("user", [{"type": "tool_result", "tool_use_id": call, "content": output}])

    def write(self, path: str) -> None:
        self.call("Write", file_path=str(self.root / path), content=(self.root / path).read_text())


def failing_chat(root: Path, log_path: str, checks: int) -> Chat:
    """Each of its checks fails in a file of its own, and none is run again."""
    chat = Chat(root)
    chat.write("src/part_1/widget_1.py")
    for number in range(checks):
        output = f"FAILED tests/test_{number}.py::test_it - assert 0\n1 failed, 3 passed in 0.10s"
        chat.call("Bash", output, command=f"pytest -q tests/test_{number}.py | tail")
    chat.write(log_path)
    return chat


def worker_chat(root: Path, log_path: str, megabytes: int = 0, commands: int = 0) -> Chat:
    """It passes a check and writes the log. Its `megabytes` are half in lines of 2 MB, half in lines of 10 KB."""
    chat, chance = Chat(root), random.Random(1)

    def output(size: int) -> str:
        return "".join(
            f"src/part_{chance.randrange(999)}.py:{line}: a line that was found\n" for line in range(size // 45)
        )

    for _ in range(megabytes // 4):
        chat.call("Bash", output(2 * 2**20), command="grep -rn line src")
        for _ in range(200):
            chat.call("Bash", output(10_000), command=f"cat src/part_{chance.randrange(999)}.py | head -200")
    for _ in range(commands):
        chat.call("Bash", output(2_000), command=f"cat src/part_{chance.randrange(999)}.py | head -40")
    chat.call("Bash", "41 passed in 0.31s", command="pytest -q | tail")
    chat.write(log_path)
    return chat
