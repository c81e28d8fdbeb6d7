"""Which chat a running Copilot CLI holds: it leaves session-state/ID/inuse.PID.lock."""

import os
from collections.abc import Sequence
from pathlib import Path


def sessions_folder() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot", "session-state")


def chat_in(pids: Sequence[int]) -> str:
    """Empty where the process holds several chats, as after /clear."""
    locks = (lock for pid in pids for lock in sessions_folder().glob(f"*/inuse.{pid}.lock"))
    chats = {lock.parent.name for lock in locks}
    return chats.pop() if len(chats) == 1 else ""
