"""The user's own folders."""

import os
from pathlib import Path


def _xdg(variable: str, default: str) -> Path:
    stated = os.environ.get(variable, "")
    return (Path(stated) if os.path.isabs(stated) else Path.home() / default) / "apm-tui"


def state_folder() -> Path:
    return _xdg("XDG_STATE_HOME", ".local/state")


def settings_path() -> Path:
    return _xdg("XDG_CONFIG_HOME", ".config") / "settings.toml"
