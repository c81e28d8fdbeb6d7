"""OpenCode's stop hook, which is a plugin that runs our command."""

import json
import re
from pathlib import Path

from apm_tui.hooks.protocol import OwnFile, StopHook, folder_from

_PLUGIN = Path(__file__).with_name("opencode_plugin.js")
_COMMAND_LINE = re.compile(r'^const COMMAND = (".*");\r?$', re.MULTILINE)


def _text(command: str, seconds: int) -> str:
    """OpenCode sets a plugin no time limit: the command keeps its own."""
    return _COMMAND_LINE.sub(lambda _: f"const COMMAND = {json.dumps(command)};", _PLUGIN.read_text("utf-8"))


def _command_in(text: str) -> str:
    found = _COMMAND_LINE.search(text)
    return str(json.loads(found[1])) if found else ""


HOOK = StopHook(
    assistant="opencode",
    path=lambda: folder_from("XDG_CONFIG_HOME", ".config") / "opencode/plugins/apm-tui.js",
    form=OwnFile(_text, _command_in),
    default_seconds=600,
    note="OpenCode 1 looks idle during the check, and gets the message as a new prompt; its `run` does not wait.",
)
