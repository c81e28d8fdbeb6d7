"""How a text has to be put to an assistant, so that the model gets it as it is."""

import os
import re
from pathlib import Path

from apm_tui.assistants import ASSISTANTS
from apm_tui.support.plain import printable


def safe_note(note: str, assistant_id: str) -> str:
    """With a look-alike for each character that would act. An assistant that was not tried gets every precaution."""
    if assistant_id in ASSISTANTS and ASSISTANTS[assistant_id].unsafe:
        unsafe = ASSISTANTS[assistant_id].unsafe
    else:
        pairs = (pair for each in ASSISTANTS.values() for pair in each.unsafe)
        unsafe = tuple((pattern, stand_in) for pattern, stand_in in pairs if " " not in stand_in)
    note = printable(note).replace("\t", " ")
    for pattern, stand_in in unsafe:
        note = re.sub(pattern, stand_in, note)
    return note


def pastes(text: str, assistant_id: str) -> list[str]:
    """Each ends with a space, which closes any completion popup and keeps a backslash from taking the Enter."""
    text = printable(text).replace("\t", " ").strip()
    if not assistant_id:  # an unknown program may take a line break for Enter
        return [" ".join(text.split()) + " "]
    command, _, rest = text.partition(" ")
    # A long paste is folded into a label, and a command inside one is not seen.
    if rest and command.startswith(ASSISTANTS[assistant_id].command_prefix) and (len(text) > 100 or "\n" in text):
        return [f"{command} ", f"{rest} "]
    return [f"{text} "]


def has_command(assistant_id: str, command: str, folder: Path) -> bool:
    assistant = ASSISTANTS[assistant_id]
    paths = (assistant.command_files[0].path, *assistant.also_loads)
    return any(os.path.isfile(folder / os.path.expanduser(path.format(command))) for path in paths)
