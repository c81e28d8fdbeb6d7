"""What an assistant's folder provides."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

ChatState = Literal["working", "idle", "needs you", "unknown"]

NEVER = "(?!)"
# In all of them, @name attaches a file.
MENTION = (r"(?<!\w)@(?=\S)", "＠")


class InputBox(NamedTuple):
    """Where on the screen the input line is."""

    rows: range
    columns: slice  # of its text


class Signs(NamedTuple):
    """Patterns for an assistant's screen. Only `trouble` and `rejection` are tried on the conversation."""

    prompt: str  # starts the first row of the input line
    find_input: Callable[[list[str], int], InputBox | None] | None = None  # from the cursor's row, if no prompt does
    placeholder: str = NEVER  # of an empty input line, for a terminal in which it is not faint
    decoration: str = NEVER  # drawn over the input line, and no part of it
    shell_mode: str = NEVER  # the input line, or a row below it
    spinner: str = NEVER  # the last unindented row above the input line
    working_footer: str = NEVER  # the rows below it, run together
    working_title: str = NEVER
    popup_above: str = NEVER  # one of the nearest rows
    popup_below: str = NEVER
    dialog: str = NEVER  # beside the signs that all share; tried only where there is no input line
    trouble: str = NEVER  # the rows above the input line, if they end on its report of an error, which starts in red
    trouble_dialog: str = NEVER  # the last rows, where a dialog about a usage limit has replaced the input line
    rejection: str = NEVER  # its answer to an unknown command; with none, it passes one to the model as plain text


class CommandFiles(NamedTuple):
    """Where `init` puts a project's commands, and in what form."""

    path: str  # with {} for the command's name
    fields: tuple[str, ...]  # of its front matter
    arguments: str = "whatever the user typed after the command"  # how a prompt refers to them


class Headless(NamedTuple):
    """How to ask it one question, on standard input, with no tools."""

    arguments: tuple[str, ...]
    variables: tuple[tuple[str, str], ...] = ()
    files: tuple[tuple[str, str], ...] = ()  # names and texts, written beside the empty folder that it runs in


class Assistant(NamedTuple):
    name: str
    command_files: tuple[CommandFiles, ...]
    also_loads: tuple[str, ...] = ()  # other paths of commands, in a project or under ~
    launch: tuple[str, ...] = ()  # opens a new chat
    programs: tuple[str, ...] = ()  # names of its executable or script
    packages: tuple[str, ...] = ()  # parts of its path
    tested: str = ""  # the version that the tests run
    also_tested: tuple[tuple[str, str], ...] = ()  # the npm package and version of another line that they run
    command_prefix: str = "/"  # what starts a command
    signs: Signs | None = None  # with none, its screen is read by the signs that chats commonly have
    own_state: Callable[[Sequence[int]], ChatState | None] = lambda pids: None  # from a status file
    unsafe: tuple[tuple[str, str], ...] = ()  # in a note: what it would run, expand or rewrite, and the stand-in
    queues_commands: bool = True  # while it is working
    folded_paste: str = NEVER  # a command at the start of such a paste is not run
    headless: Headless | str = "it is not known how to run it without tools"  # or why there is no such call


def skills(folder: str) -> CommandFiles:
    return CommandFiles(f"{folder}/skills/{{}}/SKILL.md", ("name", "description"))
