"""One folder for each assistant. Each holds an `ASSISTANT`, and `readers.py` lists those whose chats can be read."""

from apm_tui.assistants import agents, antigravity, claude, codex, copilot, cursor, gemini, opencode
from apm_tui.assistants.protocol import Assistant

ASSISTANTS: dict[str, Assistant] = {
    "claude": claude.ASSISTANT,
    "codex": codex.ASSISTANT,
    "cursor": cursor.ASSISTANT,
    "copilot": copilot.ASSISTANT,
    "gemini": gemini.ASSISTANT,
    "opencode": opencode.ASSISTANT,
    "antigravity": antigravity.ASSISTANT,
    "agents": agents.ASSISTANT,
}
