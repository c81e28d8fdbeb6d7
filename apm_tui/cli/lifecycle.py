"""`apm-tui init` and `apm-tui archive`."""

import sys
from argparse import Namespace

from apm_tui.assistants import ASSISTANTS
from apm_tui.cli.common import CommandError, project_at, say
from apm_tui.project.locating import locate
from apm_tui.workflows.apm.kit.archive import carry_out, plan_archive
from apm_tui.workflows.apm.kit.install import install
from apm_tui.workflows.protocol import KitError


def _answer(question: str, otherwise: str) -> str:
    try:
        if sys.stdin.isatty():
            return input(question).strip().lower()
    except EOFError:
        pass
    raise CommandError(otherwise)


def init(options: Namespace) -> int:
    names = ", ".join(ASSISTANTS)
    advice = f"name your assistant with --assistant: {names}"
    assistants = options.assistant or _answer(f"Which assistant ({names})? ", advice).replace(",", " ").split()
    if not assistants or not ASSISTANTS.keys() >= set(assistants):
        raise CommandError(advice)
    root = locate(options.path or options.folder)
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
        plan = plan_archive(root, options.name)
        say(
            f"{'Completing the move' if plan.resumed else 'Moving'} to .apm/archives/{plan.name}/: "
            + ", ".join(plan.moves)
        )
        for title, paths in (
            ("Removing installed files", plan.removes),
            ("Keeping, as edited or not APM's", plan.keeps),
        ):
            if paths:
                say("\n  ".join([f"{title}:", *paths]))
        answer = "yes" if options.yes else _answer("Go ahead? [y/N] ", "nothing was moved; add --yes to go ahead")
        if answer not in ("y", "yes"):
            raise CommandError("nothing was moved")
        carry_out(root, plan_archive(root, plan.name))  # things may have changed while we asked
    except KitError as error:
        raise CommandError(str(error)) from error
    say(f"Archived as {plan.name}. `apm-tui init` starts the next run.")
    return 0
