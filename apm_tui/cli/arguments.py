"""Commands and their options."""

import argparse
import os
from pathlib import Path
from typing import Any

from apm_tui import __version__
from apm_tui.assistants import ASSISTANTS
from apm_tui.cli.hook_arguments import add_hook_arguments, add_hooks_arguments

_PATH = "a project folder or its .apm/ (default: the nearest at or above this one)"


class _Assistants(argparse.Action):
    """Takes a list of names, and a folder after it as the command's PATH."""

    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, words: Any, flag: str | None = None
    ) -> None:
        names = list(words)
        if len(names) > 1 and names[-1] not in ASSISTANTS and (os.path.isdir(names[-1]) or "/" in names[-1]):
            options.folder = Path(names.pop())
        for name in names:
            if name not in ASSISTANTS:
                parser.error(f"no assistant is called {name!r}; there are: {', '.join(ASSISTANTS)}")
        options.assistant = [*(options.assistant or ()), *names]


def _add_project_list_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--all", dest="all_projects", action="store_true", help="every known project, those that need you first"
    )
    command.add_argument(
        "--forget", action="append", type=Path, metavar="PATH", help="take a project off that list; its journal stays"
    )


def build() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="apm-tui",
        usage="apm-tui [PATH] [--auto] [--poll] [--run ID]\n"
        "       apm-tui --all [--forget PATH]\n       apm-tui COMMAND ...",
        description="Checks what your AI coding chats call done, by running your tests on a copy of their code. "
        "Without a command it opens the dashboard on the repository at PATH; --poll is for mounts that give no file "
        "events. --all lists every project that you have opened. New here? Try: apm-tui demo --chats",
        epilog="Reads plain chats, APM, Gem Team, APEX and KnowzCode. In the dashboard, ? lists the keys.",
    )
    parser.add_argument("--version", action="version", version=f"apm-tui {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="apm-tui")

    def add(name: str, does: str, path: bool = True, run: bool = False) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=does, description=does[0].upper() + does[1:] + ".")
        command.set_defaults(subcommand=name, run=None, path=None, all_projects=False, forget=None)
        command.add_argument("--log", type=Path, metavar="FILE", help="write a debug log, with secrets masked")
        if path:
            command.add_argument("path", nargs="?", type=Path, metavar="PATH", help=_PATH)
        if run:
            command.add_argument("--run", metavar="ID", help="a run's id (default: the most recently active)")
        return command

    dashboard = add("open", "the dashboard; the word open may be left out", run=True)
    dashboard.add_argument("--poll", action="store_true", help="look for changes instead of waiting for events")
    dashboard.add_argument("--auto", action="store_true", help="carry prompts and backed reports without a key")
    dashboard.add_argument("--from-list", action="store_true", help=argparse.SUPPRESS)
    _add_project_list_arguments(dashboard)
    demo = add("demo", "the dashboard on a temporary project with scripted agents", path=False)
    demo.add_argument("--chats", action="store_true", help="chats with no framework, in a plain repository")
    status = add("status", "print the whole state", run=True)
    _add_project_list_arguments(status)
    form = status.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="for scripts")
    form.add_argument("--short", action="store_true", help="one line, for a tmux status bar")
    carry = add("next", "print the first action's text", run=True).add_mutually_exclusive_group()
    carry.add_argument("--copy", action="store_true", help="copy it too")
    carry.add_argument("--send", action="store_true", help="send it to the bound pane")
    check = add("check", "print flags as path:line; exit 1 on an error or warning", path=False, run=True)
    check.add_argument("paths", nargs="*", type=Path, metavar="PATH | LOG", help="a project folder, or log files")
    check.add_argument("--task", metavar="ID", help="only this task")
    check.add_argument("--json", action="store_true", help="for scripts")
    check.add_argument("--opinion", action="store_true", help="also ask the model named in your settings")
    trace = add("trace", "print what an agent ran, and how each check ended", path=False, run=True)
    whose = trace.add_mutually_exclusive_group()
    whose.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a transcript of any known assistant")
    whose.add_argument("--task", metavar="ID", help="this task's latest attempt (default: that of the newest log)")
    trace.add_argument("--all", action="store_true", help="also the commands that are no checks")
    trace.add_argument("--json", action="store_true", help="for scripts; lists all commands")
    verify = add("verify", "run your check on a copy of a task's code, and record the verdict", run=True)
    what = verify.add_mutually_exclusive_group()
    what.add_argument("--task", metavar="ID", help="default: the one that awaits review")
    what.add_argument("--base", action="store_true", help="check the base branch instead")
    verify.add_argument("--command", metavar="CMD", help="your check, such as 'make test'; it is remembered")
    verify.add_argument("--setup", metavar="CMD", help="run in each copy before the check; it is remembered")
    verify.add_argument("--carry", action="append", metavar="FILE", help="an ignored file for each copy; remembered")
    verify.add_argument("--in-place", action="store_true", help="run in the checkout, this once")
    verify.add_argument("--again", action="store_true", help="run even if this code has a verdict already")
    verify.add_argument("--accept-known", action="store_true", help="accept the failures that the base has too")
    verify.add_argument("--json", action="store_true", help="for scripts")
    add("relay", "carry prompts and backed reports with no screen, until it is stopped", run=True)
    digest = add("digest", "print what happened in a run, as Markdown", run=True)
    digest.add_argument("--json", action="store_true", help="for scripts")
    bind = add("bind", "bind an agent of this project to a tmux pane", path=False, run=True)
    bind.add_argument("agent", metavar="AGENT", help="a Worker's id, manager or planner")
    bind.add_argument("pane", metavar="PANE", help="a tmux pane id such as %%3")
    init = add("init", "lay out .apm/ and install the nine APM commands")
    init.add_argument("--assistant", nargs="+", action=_Assistants, metavar="ID", help=", ".join(ASSISTANTS))
    init.set_defaults(folder=None)
    archive = add("archive", "move the current APM run to .apm/archives/")
    archive.add_argument("--name", help="the archive's name (default: session-DATE-NNN)")
    archive.add_argument("--yes", "-y", action="store_true", help="do not ask")
    add_hooks_arguments(add("hooks", "install, remove or show our stop hook in your assistants' settings", path=False))
    add_hook_arguments(add("hook", "what an assistant runs when a turn ends", path=False))
    add("doctor", "tell what was found here, and what to change")
    return parser, list(commands.choices)


def parse(arguments: list[str]) -> argparse.Namespace:
    parser, commands = build()
    first = next(iter(arguments), "")
    if first.partition("=")[0] == "--log":  # it may also stand before the command
        length = 1 if "=" in first else 2
        if arguments[length:] and arguments[length] in commands:
            return parser.parse_args([arguments[length], *arguments[:length], *arguments[length + 1 :]])
    if first in (*commands, "-h", "--help", "--version"):
        return parser.parse_args(arguments)
    if first.isalpha() and not os.path.exists(first):
        parser.error(f"{first!r} is neither a folder nor a command ({', '.join(commands)})")
    return parser.parse_args(["open", *arguments])
