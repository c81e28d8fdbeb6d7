"""What the demo's Workers ran, written as Claude Code would record it."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any


class Recorder:
    def __init__(self, path: Path, folder: Path) -> None:
        self.path, self.folder, self._calls = path, folder, 0

    def prompted(self, text: str) -> None:
        self._record("user", text)

    def wrote(self, path: Path, text: str) -> None:
        self._call("Write", {"file_path": str(path), "content": text}, "")

    def ran(self, command: str, output: str) -> None:
        self._call("Bash", {"command": command}, output)

    def answered(self, text: str) -> None:
        self._record("assistant", [{"type": "text", "text": text}], stop_reason="end_turn")

    def _call(self, tool: str, given: dict[str, str], output: str) -> None:
        self._calls += 1
        call = f"{self.path.stem}-{self._calls}"
        self._record("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": given}])
        self._record("user", [{"type": "tool_result", "tool_use_id": call, "content": output}])

    def _record(self, role: str, content: object, **more: Any) -> None:
        time.sleep(0.002)  # order is told by time
        message = {"role": role, "content": content, "usage": {"input_tokens": 21_000 + 3_000 * self._calls}, **more}
        record = {"type": role, "cwd": str(self.folder), "timestamp": datetime.now(UTC).isoformat(), "message": message}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(record) + "\n")
