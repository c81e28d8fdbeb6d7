"""The user's own folders. macOS gets the XDG folders too, as most terminal programs have it."""

from pathlib import Path

from platformdirs.unix import Unix

_FOLDERS = Unix("apm-tui")


def state_folder() -> Path:
    """The folder for journals, locks and the crash log."""
    return _FOLDERS.user_state_path


def cache_folder() -> Path:
    """The folder for what can be made again, and so may be deleted at any time."""
    return _FOLDERS.user_cache_path


def settings_path() -> Path:
    """The user's settings file, which need not exist."""
    return _FOLDERS.user_config_path / "settings.toml"
