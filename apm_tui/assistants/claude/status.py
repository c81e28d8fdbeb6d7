"""Claude Code's own word on what it is doing. Key files lie beside these, and are never opened."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from apm_tui.assistants.protocol import ChatState

_STATES: dict[str, ChatState] = {"idle": "idle", "busy": "working", "waiting": "needs you"}


def home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def state_of(pids: Sequence[int]) -> ChatState | None:
    for pid in pids:
        try:
            os.kill(pid, 0)  # a process that crashed has left its file behind
            return _STATES[json.loads((home() / f"sessions/{pid}.json").read_bytes())["status"]]
        except (OSError, ValueError, LookupError, TypeError):
            continue
    return None
