"""`apm-tui hook ID`: what an assistant runs when a turn ends. No fault here may hold the chat.

It runs after every turn of every chat, so this module imports only what is quick to import.
"""

import json
import logging
import os
import signal
import sqlite3
import sys
import threading
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from apm_tui.cli.hook_arguments import add_hook_arguments
from apm_tui.cli.output import CommandError, warn
from apm_tui.hooks import STOP_HOOKS
from apm_tui.hooks.accepted_check import may_have_accepted_check
from apm_tui.hooks.hook_input import HookInput, HookInputError, read_input
from apm_tui.hooks.unchanged import still_holds_no_claim
from apm_tui.support import crash, debug_log

# Given the assistant's id, its input and a deadline on `time.monotonic`, it returns the message to hand back, or "".
Judge = Callable[[str, HookInput, float], str]

_SUPERVISED = "APM_TUI_SUPERVISOR"  # set for every check and model call that we start
_LONGEST_SECONDS = 7 * 86_400
_MARGIN_SECONDS = 10
_POLL_SECONDS = 0.1

_log = logging.getLogger(__name__)


def is_hook_call(arguments: list[str]) -> bool:
    """Whether these arguments of apm-tui name this command, before which `--log FILE` may stand."""
    first = next(iter(arguments), "")
    position = 2 if first == "--log" else 1 if first.startswith("--log=") else 0
    return arguments[position : position + 1] == ["hook"]


def run_hook(arguments: list[str], load_judge: Callable[[], Judge]) -> NoReturn:
    """Print a block or nothing, and end the process with status 0. `load_judge` makes the slow imports."""
    try:
        answers = os.dup(1)
        os.dup2(2, 1)  # whatever else is printed, by us or by a child, can't be taken for an answer
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.signal(number, lambda *_: sys.exit())
        if message := _message_for_chat(_parsed(arguments), load_judge):
            with open(answers, "w") as output:
                print(json.dumps({"decision": "block", "reason": message}), file=output)
    except (CommandError, HookInputError, sqlite3.Error, OSError) as error:
        _log.warning("the turn ends unchecked: %s", error)
        warn(f"the turn ends unchecked: {error}")
    except Exception as error:
        _log.exception("the turn ends unchecked")
        warn(crash.report(error))
    finally:
        with suppress(Exception):
            sys.stdout.flush()
        os._exit(0)  # a usual exit would wait for threads, such as one that waits for a locked journal


def _parsed(arguments: list[str]) -> Namespace:
    parser = ArgumentParser(prog="apm-tui", description="What an assistant runs when a turn ends; always exits 0.")
    parser.add_argument("command", choices=["hook"], metavar="hook")
    parser.add_argument("--log", type=Path, metavar="FILE", help="write a debug log, with secrets masked")
    add_hook_arguments(parser)
    return parser.parse_args(arguments)


def _message_for_chat(options: Namespace, load_judge: Callable[[], Judge]) -> str:
    hook = STOP_HOOKS[options.assistant]
    deadline = _end_in_time(min(options.seconds or hook.default_seconds, _LONGEST_SECONDS))
    if options.log:
        try:
            debug_log.start(options.log)
        except debug_log.DebugLogError as error:
            warn(str(error))
    given = read_input(hook)
    if _SUPERVISED in os.environ:
        _log.info("nothing to check: apm-tui itself started this %s", hook.assistant)
        return ""
    if not may_have_accepted_check(given.folder):
        _log.info("nothing to check: no check is accepted for %s", given.folder)
        return ""
    if still_holds_no_claim(str(given.folder)):
        _log.info("nothing to check: no file has changed since a turn that ended with no claim")
        return ""
    message = load_judge()(hook.assistant, given, deadline)
    _log.info("%s chat %s: %s", hook.assistant, given.chat_id, message or "nothing to hand back")
    return message


def _end_in_time(seconds: float) -> float:
    """See to it that the process ends before the assistant's limit. Returns the earlier deadline for the check."""
    margin = min(_MARGIN_SECONDS, seconds / 5)
    end = time.monotonic() + seconds - margin
    threading.Thread(target=_exit_when_unwanted, args=(end, os.getppid()), daemon=True).start()
    return end - margin


def _exit_when_unwanted(end: float, shell: int) -> None:
    """An assistant that gives a hook up may end only its shell. A return made after that would reach nobody."""
    while time.monotonic() < end and os.getppid() == shell:
        time.sleep(_POLL_SECONDS)
    cause = "the assistant's time limit is near" if os.getppid() == shell else "the assistant no longer waits"
    _log.warning("the turn ends unchecked: %s", cause)
    os._exit(0)
