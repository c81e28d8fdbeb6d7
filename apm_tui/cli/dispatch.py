"""Running a command's handler, and turning its faults into exit statuses."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial

from apm_tui.cli.arguments import parse
from apm_tui.cli.known_projects import forget_projects, options_passed_on
from apm_tui.cli.output import CommandError, warn
from apm_tui.support import crash, debug_log, garbage
from apm_tui.ui.projects import BACK_TO_LIST, OUR_COMMAND


def run_command(arguments: list[str]) -> int:
    options = parse(arguments)
    try:
        if options.log:
            debug_log.start(options.log)
        status = _handler_of(options)(options)
        sys.stdout.flush()
        if status == BACK_TO_LIST and options.subcommand == "open" and not options.from_list:
            # A new program, so that nothing of the dashboard is left.
            os.execv(OUR_COMMAND[0], [*OUR_COMMAND, "--all", *options_passed_on(options)])
        return status
    except CommandError as error:
        warn(str(error))
        return error.status
    except debug_log.DebugLogError as error:
        warn(str(error))
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains at exit
        return 141
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if isinstance(error, FileNotFoundError) and _is_folder_gone():
            warn("the current folder has been deleted; go to another, or give the project's full path")
            return 2
        warn(crash.report(error))
        return 70


def _handler_of(options: Namespace) -> Callable[[Namespace], int]:
    """The dashboard does not wait for the other commands' imports, and those never import Textual."""
    command = options.subcommand
    if options.forget:
        return forget_projects
    if command == "open" and options.all_projects:
        garbage.collect_no_garbage()
        from apm_tui.cli.project_list import open_list

        return open_list
    if command == "open":
        garbage.collect_no_garbage()
        from apm_tui.cli.head_start import start_first_reading

        await_reading = start_first_reading(options)
        from apm_tui.cli.dashboard import open_dashboard

        return partial(open_dashboard, await_reading=await_reading)
    if command == "demo":
        from apm_tui.cli.demo import demo

        return demo
    from apm_tui.cli.handlers import HANDLERS

    return HANDLERS[command]


def _is_folder_gone() -> bool:
    try:
        os.getcwd()
    except FileNotFoundError:
        return True
    return False
