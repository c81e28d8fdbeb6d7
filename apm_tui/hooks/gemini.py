"""Gemini CLI's stop hook."""

from apm_tui.hooks.protocol import SettingsEntry, StopHook, folder_from

HOOK = StopHook(
    assistant="gemini",
    path=lambda: folder_from("GEMINI_CLI_HOME", "") / ".gemini/settings.json",
    form=SettingsEntry("AfterAgent", timeout_units_per_second=1000, off_switch=(("hooksConfig", "enabled"), False)),
    default_seconds=60,
    answer_field="prompt_response",
)
