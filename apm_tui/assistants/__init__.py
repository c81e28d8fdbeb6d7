"""One folder for each assistant. Each holds an `ASSISTANT`, which is all that the rest of the program knows of it."""

from importlib import import_module

from apm_tui.assistants.protocol import Assistant

_FOLDERS = ("claude", "codex", "cursor", "copilot", "gemini", "opencode", "antigravity", "agents")

ASSISTANTS: dict[str, Assistant] = {name: import_module(f"{__name__}.{name}").ASSISTANT for name in _FOLDERS}
