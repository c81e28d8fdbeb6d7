"""What an assistant's file in this package provides."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple


class SettingsEntry(NamedTuple):
    """A hook that is one entry, under `hooks.EVENT[].hooks[]`, in a JSON file that holds other settings too."""

    event: str
    timeout_units_per_second: int = 1
    off_switch: tuple[tuple[str, ...], bool] | None = None  # the keys and the value that turn all hooks off


class OwnFile(NamedTuple):
    """A hook that is a whole file, in a folder from which the assistant loads every file."""

    text: Callable[[str, int], str]  # given the shell command, and its time limit in seconds
    command_in: Callable[[str], str]  # the shell command in such a text; empty if it has none


class StopHook(NamedTuple):
    assistant: str  # its id
    path: Callable[[], Path]  # of the user's file that holds the hook
    form: SettingsEntry | OwnFile
    default_seconds: int  # how long the assistant waits for a hook that names no limit
    chat_id_field: str = "session_id"  # in the hook's input
    answer_field: str = "last_assistant_message"
    # Whether this input comes from another assistant, which has loaded this one's settings.
    is_foreign_call: Callable[[Mapping[str, object]], bool] = lambda fields: False
    note: str = ""  # what the user should know once it is installed


def folder_from(variable: str, default: str) -> Path:
    """The folder that an environment variable names, or else `default` in the user's home."""
    return Path(os.environ.get(variable) or Path.home() / default).absolute()
