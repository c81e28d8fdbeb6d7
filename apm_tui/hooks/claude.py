"""Claude Code's stop hook."""

from collections.abc import Mapping

from apm_tui.hooks.protocol import SettingsEntry, StopHook, folder_from


def _is_from_copilot(fields: Mapping[str, object]) -> bool:
    """Copilot CLI also runs the hooks in a project's .claude/. The name of its transcript gives it away."""
    return str(fields.get("transcript_path")).endswith("/events.jsonl")


HOOK = StopHook(
    assistant="claude",
    path=lambda: folder_from("CLAUDE_CONFIG_DIR", ".claude") / "settings.json",
    form=SettingsEntry("Stop", off_switch=(("disableAllHooks",), True)),
    default_seconds=600,
    is_foreign_call=_is_from_copilot,
)
