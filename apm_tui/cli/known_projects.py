"""What `--all` and `status --all` share: their options, the known projects, and `--forget`."""

import os
from argparse import Namespace
from pathlib import Path

from apm_tui.cli.output import CommandError, say
from apm_tui.project.registry import forget, known_roots


def chosen_roots(options: Namespace) -> list[Path]:
    _refuse_options_of_one_project(options)
    try:
        return known_roots()
    except OSError as error:
        raise CommandError(f"the list of projects cannot be read: {error}", 2) from error


def forget_projects(options: Namespace) -> int:
    _refuse_options_of_one_project(options)
    unknown = []
    for path in options.forget:
        try:
            # The path as written comes first, since following its links would wait on a mount that hangs.
            if forget(root := Path(os.path.abspath(path))) or forget(root := Path(os.path.realpath(path))):
                say(f"forgot {root}; its journal is kept")
            else:
                unknown.append(str(path))
        except OSError as error:
            raise CommandError(f"{path} cannot be forgotten: {error}", 2) from error
    if unknown:
        raise CommandError(f"no known project is at {', '.join(unknown)}; `apm-tui status --all` lists their paths")
    return 0


def _refuse_options_of_one_project(options: Namespace) -> None:
    given = {"PATH": options.path, "--run": options.run, "--auto": getattr(options, "auto", False)}
    if names := [name for name, value in given.items() if value]:
        raise CommandError(f"{'--forget' if options.forget else '--all'} does not go with {' or '.join(names)}", 2)


def options_passed_on(options: Namespace) -> list[str]:
    """The words that the list and a dashboard give to each other."""
    return [*(["--poll"] if options.poll else []), *([f"--log={options.log}"] if options.log else [])]
