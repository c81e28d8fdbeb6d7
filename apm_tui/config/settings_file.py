"""Reads the one optional settings file."""

import os
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from apm_tui.assistants import ASSISTANTS
from apm_tui.config.catalog import rule_names
from apm_tui.config.keymap import DEFAULT_KEYS, key_name
from apm_tui.config.settings import AssistantTable, Settings
from apm_tui.documents.files import RefusedError, read_text
from apm_tui.support.folders import settings_path
from apm_tui.support.validating import ShapeError, from_data

_CHOICES = ("theme", "assistant", "opinion.assistant", "rules.off")  # their values are names, in any case
_REASONS = {
    "unexpected_keyword_argument": "no such setting",
    "tuple_type": 'write a list, such as ["one", "two"]',
    "dataclass_type": "write a table, with its name in square brackets",
}


class SettingsError(Exception):
    pass


def load_settings() -> Settings:
    path = settings_path()
    if not os.path.lexists(path):
        return Settings()
    try:
        return settings_from(tomllib.loads(read_text(path)))
    except (RefusedError, tomllib.TOMLDecodeError, RecursionError, SettingsError) as error:
        raise SettingsError(f"{path}: {error}") from error


def settings_from(written: dict[str, Any]) -> Settings:
    """Raises SettingsError, which names the setting."""
    try:
        settings = from_data(Settings, _folded_table(written))
    except ShapeError as error:
        raise SettingsError(f"{error.place}: {_REASONS.get(error.kind, error.reason)}") from error
    _require_known("opinion.assistant", "assistant", [settings.opinion.assistant], {"", *ASSISTANTS})
    _require_known("assistants", "assistant", settings.assistants, ASSISTANTS)
    _require_known("keys", "action", settings.keys, DEFAULT_KEYS)
    if settings.rules.off:  # listing the rules means reading their files
        _require_known("rules.off", "rule", settings.rules.off, rule_names())
    return replace(
        settings,
        notify=replace(settings.notify, command=_from_home(settings.notify.command)),
        opinion=replace(settings.opinion, command=_from_home(settings.opinion.command)),
        assistants={name: AssistantTable(launch=_from_home(each.launch)) for name, each in settings.assistants.items()},
        keys=_bindable(settings.keys),
    )


def _folded_table(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """The table with its names, and the values that are choices, in lower case."""
    folded = {_folded(name): value for name, value in table.items()}
    for name, value in folded.items():
        if isinstance(value, dict):
            folded[name] = _folded_table(value, f"{prefix}{name}.")
        elif prefix + name in _CHOICES:
            folded[name] = [_folded(each) for each in value] if isinstance(value, list) else _folded(value)
    return folded


def _folded(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _require_known(setting: str, kind: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise SettingsError(f"{setting}: no {kind} is called {name!r}")


def _from_home(command: tuple[str, ...]) -> tuple[str, ...]:
    return (*map(os.path.expanduser, command[:1]), *command[1:])


def _bindable(keys: dict[str, str]) -> dict[str, str]:
    """By action, its keys under the names that Textual gives them."""
    owners: dict[str, str] = {}
    bindable = {}
    for action, written in keys.items():
        try:
            names = [key_name(part) for part in written.split(",") if part.strip()]
        except ValueError as error:
            raise SettingsError(f"keys: {action}: {error}") from error
        for name in names:
            if owners.setdefault(name, action) != action:
                raise SettingsError(f"keys: {name!r} is given to both {owners[name]} and {action}")
        bindable[action] = ",".join(names)
    return bindable
