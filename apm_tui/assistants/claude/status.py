"""Claude Code's own word on what it is doing, in sessions/PID.json. The key files beside these are never opened."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from apm_tui.assistants.protocol import ChatState

_STATES: dict[str, ChatState] = {"idle": "idle", "busy": "working", "waiting": "needs you"}


class ProcessStatus(NamedTuple):
    session_id: str
    state: ChatState
    since: float


def home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def status_of(pid: int) -> ProcessStatus | None:
    """None where the process is no running Claude Code that has written its status."""
    try:
        os.kill(pid, 0)  # a process that crashed has left its file behind
        status = json.loads((home() / f"sessions/{pid}.json").read_bytes())
        return ProcessStatus(
            status.get("sessionId", ""), _STATES[status["status"]], status.get("statusUpdatedAt", 0) / 1000
        )
    except (OSError, OverflowError, ValueError, LookupError, TypeError, AttributeError):
        return None


def state_of(pids: Sequence[int]) -> ChatState | None:
    return next((status.state for status in map(status_of, pids) if status), None)
