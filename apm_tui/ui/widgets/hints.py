"""The keys that fit the moment, for the footer: labels by action, the most fitting first."""

from apm_tui.model import ActionView, RunView
from apm_tui.ui.widgets.evidence import requests_about
from apm_tui.ui.widgets.reader import Reader
from apm_tui.ui.widgets.subject import DIFF

WELCOME_HINTS = {"init": "init", "help": "help", "quit": "quit"}


def hints_for(run: RunView, action: ActionView | None, reader: Reader, is_reading: bool) -> dict[str, str]:
    hints = {}
    if action and action.pending and action.material:
        hints["approve"] = "approve"
    if action and action.pending and action.request_opening:
        hints["request_changes"] = "changes"
    if reader.subject.reviewed:
        hints["rerun"] = "check"
    if action and action.pending and not action.material:
        hints |= {"send": "send", "copy": "copy"}
    if not is_reading or reader.entry or reader.tab is DIFF:
        hints["open"] = "open"
    if is_reading and reader.flag_in_focus:
        hints["dismiss"] = "restore" if reader.flag_in_focus.dismissed else "dismiss"
    if any(flag.urgent for flag in run.flags):
        hints["next_flag"] = "flag"
    if requests_about(run, reader.subject):
        hints["close_request"] = "close request"
    if action and action.pending:
        hints |= {"send": "send", "copy": "copy"}
    if is_reading:
        hints |= {"next_tab": "tab", "back": "back"}
    else:
        hints |= {"graph": "graph", "search": "search"}
    return hints | {"rerun": "check", "palette": "more", "help": "help"}
