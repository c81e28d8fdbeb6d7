"""The command line. The stop hook runs after every turn of every chat, so all that it can do without is loaded late."""

import sys

from apm_tui.cli.hook import Judge, is_hook_call, run_hook


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if is_hook_call(arguments):
        run_hook(arguments, _load_judge)
    from apm_tui.cli.dispatch import run_command

    return run_command(arguments)


def _load_judge() -> Judge:
    from apm_tui.cli.hook_judge import judge

    return judge
