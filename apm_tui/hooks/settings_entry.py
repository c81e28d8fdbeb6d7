"""Our entry in a settings file that lists hooks as `hooks.EVENT[].hooks[]`. Functions raise JsoncError."""

from typing import Any

from apm_tui.hooks.command_line import HookCommand, program_in
from apm_tui.hooks.jsonc import Jsonc, JsoncError, Keys
from apm_tui.hooks.protocol import SettingsEntry


def our_commands(settings: Jsonc, form: SettingsEntry, assistant: str) -> list[str]:
    """The command of each entry that runs our hook."""
    return [_value_at(settings, keys)["command"] for keys in _our_entries(settings, form, assistant)]


def with_entry(settings: Jsonc, form: SettingsEntry, command: HookCommand) -> Jsonc:
    """The settings with exactly one entry of ours. Others keep their places, by which Codex remembers its trust."""
    entry = {"type": "command", "command": command.line, "timeout": command.seconds * form.timeout_units_per_second}
    group = {"hooks": [entry]}
    if ours := _our_entries(settings, form, command.assistant):
        for keys in reversed(ours[1:]):
            settings = _pruned(settings, keys)
        for name, value in entry.items():
            if name not in _value_at(settings, ours[0]):
                settings = settings.with_added(ours[0], value, name)
            elif _value_at(settings, ours[0])[name] != value:
                settings = settings.with_replaced([*ours[0], name], value)
        return settings
    if "hooks" not in settings.value:
        return settings.with_added([], {form.event: [group]}, "hooks")
    if form.event not in settings.value["hooks"]:
        return settings.with_added(["hooks"], [group], form.event)
    return settings.with_added(["hooks", form.event], group)


def without_entry(settings: Jsonc, form: SettingsEntry, assistant: str) -> Jsonc:
    """The settings with no entry of ours."""
    for keys in reversed(_our_entries(settings, form, assistant)):
        settings = _pruned(settings, keys)
    return settings


def setting_that_turns_hooks_off(settings: Jsonc, form: SettingsEntry) -> str:
    """The name of the setting by which the user has turned all hooks off. Empty if hooks run."""
    if not form.off_switch:
        return ""
    keys, off = form.off_switch
    value: object = settings.value
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return ".".join(keys) if value is off else ""


def _our_entries(settings: Jsonc, form: SettingsEntry, assistant: str) -> list[Keys]:
    events = settings.value.get("hooks", {})
    if not isinstance(events, dict):
        raise JsoncError('"hooks" is not an object')
    groups = events.get(form.event, [])
    if not isinstance(groups, list):
        raise JsoncError(f'"hooks.{form.event}" is not a list')
    return [
        ("hooks", form.event, group_number, "hooks", number)
        for group_number, group in enumerate(groups)
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for number, entry in enumerate(group["hooks"])
        if isinstance(entry, dict) and program_in(str(entry.get("command")), assistant)
    ]


def _pruned(settings: Jsonc, entry: Keys) -> Jsonc:
    """Without the entry, and without the group, the event and `hooks` if they hold nothing else."""
    if len(_value_at(settings, entry[:-1])) > 1:
        return settings.without(entry)
    keys = entry[:-2]
    while len(keys) > 1 and len(_value_at(settings, keys[:-1])) == 1:
        keys = keys[:-1]
    return settings.without(keys)


def _value_at(settings: Jsonc, keys: Keys) -> Any:
    value: Any = settings.value
    for key in keys:
        value = value[key]
    return value
