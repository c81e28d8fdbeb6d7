"""The command line. Each command imports only what it needs, so that all start quickly."""

import os
import sys
from importlib import import_module

from apm_tui.cli.arguments import parse
from apm_tui.cli.common import CommandError, warn


def main(arguments: list[str] | None = None) -> int:
    options = parse(sys.argv[1:] if arguments is None else arguments)
    module, _, function = options.handler.partition(":")
    try:
        status: int = getattr(import_module(f"apm_tui.cli.{module}"), function)(options)
        sys.stdout.flush()
        return status
    except CommandError as error:
        warn(str(error))
        return error.status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains at exit
        return 141
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if isinstance(error, FileNotFoundError) and _is_folder_gone():
            warn("the current folder has been deleted; go to another, or give the project's full path")
            return 2
        from apm_tui.support.crash import report

        warn(report(error))
        return 70


def _is_folder_gone() -> bool:
    try:
        os.getcwd()
    except FileNotFoundError:
        return True
    return False
