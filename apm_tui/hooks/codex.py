"""Codex's stop hook."""

from apm_tui.hooks.protocol import SettingsEntry, StopHook, folder_from

HOOK = StopHook(
    assistant="codex",
    path=lambda: folder_from("CODEX_HOME", ".codex") / "hooks.json",
    form=SettingsEntry("Stop"),
    default_seconds=600,
    note="Codex runs a new or changed hook only once you have trusted it, which it asks at its next start.",
)
