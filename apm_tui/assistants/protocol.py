"""What an assistant's folder provides."""

from typing import NamedTuple


class Signs(NamedTuple):
    """Patterns for a line of the screen, beside those that all assistants share."""

    working: tuple[str, ...] = ()
    dialog: tuple[str, ...] = ()
    placeholders: tuple[str, ...] = ()  # of the empty input line, for a terminal in which they are not faint


class CommandFiles(NamedTuple):
    """Where an assistant loads a project's commands from, and in what form."""

    folder: str
    file_name: str  # with {} for the command's name
    fields: tuple[str, ...]  # of its front matter
    arguments: str = "whatever the user typed after the command"  # how a prompt refers to them


class Assistant(NamedTuple):
    name: str
    launch: tuple[str, ...]  # opens a new chat
    programs: tuple[str, ...]  # names of its executable or script
    packages: tuple[str, ...]  # parts of its path
    command_files: CommandFiles
    signs: Signs = Signs()
    sigil: str = "/"  # what starts a command
