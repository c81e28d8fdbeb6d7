"""The options of `apm-tui hook` and `apm-tui hooks`."""

from argparse import ArgumentParser

from apm_tui.hooks import STOP_HOOKS

_IDS = ", ".join(STOP_HOOKS)


def add_hook_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assistant", choices=STOP_HOOKS, metavar="ID", help=_IDS)
    parser.add_argument("--seconds", type=int, metavar="N", help="how long the assistant waits for this hook")


def add_hooks_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("install", "remove", "show"))
    whose = f"{_IDS} (default: install takes those on PATH; remove and show take all)"
    parser.add_argument("--assistant", nargs="+", action="extend", choices=STOP_HOOKS, metavar="ID", help=whose)
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask")
