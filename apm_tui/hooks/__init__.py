"""Our stop hook in each assistant: where it is installed, and what the assistant tells it."""

from apm_tui.hooks import claude, codex, copilot, gemini, opencode
from apm_tui.hooks.protocol import StopHook

STOP_HOOKS: dict[str, StopHook] = {
    hook.assistant: hook for hook in (claude.HOOK, codex.HOOK, gemini.HOOK, copilot.HOOK, opencode.HOOK)
}
