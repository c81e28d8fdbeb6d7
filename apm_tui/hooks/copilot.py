"""Copilot CLI's stop hook."""

import json

from apm_tui.hooks.protocol import OwnFile, StopHook, folder_from


def _text(command: str, seconds: int) -> str:
    entry = {"type": "command", "bash": command, "timeoutSec": seconds}
    return json.dumps({"version": 1, "hooks": {"agentStop": [entry]}}, indent=2, ensure_ascii=False) + "\n"


def _command_in(text: str) -> str:
    """The command of a file that holds one hook and no other."""
    match json.loads(text):
        case {"hooks": {"agentStop": [{"bash": str(command)}], **other_events}} if not other_events:
            return command
    return ""


HOOK = StopHook(
    assistant="copilot",
    path=lambda: folder_from("COPILOT_HOME", ".copilot") / "hooks/apm-tui.json",
    form=OwnFile(_text, _command_in),
    default_seconds=30,
    chat_id_field="sessionId",
)
