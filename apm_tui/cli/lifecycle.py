"""`apm-tui init` and `apm-tui archive`."""

from argparse import Namespace

from apm_tui.assistants import ASSISTANTS
from apm_tui.cli.common import project_at
from apm_tui.cli.output import CommandError, ask, say
from apm_tui.project.locating import locate_workspace
from apm_tui.workflows.apm.kit.archive import ending
from apm_tui.workflows.apm.kit.install import install
from apm_tui.workflows.protocol import KitError


def _answer(question: str, otherwise: str) -> str:
    if (answer := ask(question)) is None:
        raise CommandError(otherwise)
    return answer.lower()


def init(options: Namespace) -> int:
    names = ", ".join(ASSISTANTS)
    advice = f"name your assistant with --assistant: {names}"
    assistants = options.assistant or _answer(f"Which assistant ({names})? ", advice).replace(",", " ").split()
    if not assistants or not ASSISTANTS.keys() >= set(assistants):
        raise CommandError(advice)
    root = locate_workspace(options.path or options.folder)
    try:
        installed = install(root, assistants)
    except KitError as error:
        raise CommandError(str(error)) from error
    for path in installed.kept:
        say(f"Kept your own {path}")
    say(installed.summary)
    return 0


def archive(options: Namespace) -> int:
    root = project_at(options.path).root
    try:
        planned = ending(root, options.name)
        say("\n".join(planned.description))
        answer = "yes" if options.yes else _answer("Go ahead? [y/N] ", "nothing was moved; add --yes to go ahead")
        if answer not in ("y", "yes"):
            raise CommandError("nothing was moved")
        say(planned.carry_out())
    except KitError as error:
        raise CommandError(str(error)) from error
    return 0
