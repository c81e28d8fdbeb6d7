"""The keys that fit the moment, for the footer: labels by action, the most fitting first."""

from collections.abc import Iterator

from apm_tui.model import ActionView, RunView
from apm_tui.model.evidence import OWN_RUN, Pending
from apm_tui.support.plain import count
from apm_tui.ui.widgets.diff.comments import LineComment
from apm_tui.ui.widgets.diff.file_section import FileHeading, RowOfFile
from apm_tui.ui.widgets.diff.layout import DiffSummary
from apm_tui.ui.widgets.evidence import requests_about
from apm_tui.ui.widgets.reader import ReaderPane

WELCOME_HINTS = {"init": "init", "help": "help", "quit": "quit"}
KNOWN_FAILURE_RULES = {"still-failing": "accept as known", "known-failure": "no longer known"}

Hint = tuple[str, str]


def hints_for(run: RunView, action: ActionView | None, reader: ReaderPane, is_reading: bool) -> dict[str, str]:
    verdicts = list(_verdicts(run, action, reader)) if action and action.pending else []
    hints = [*verdicts[:2], *(_at_cursor(reader) if is_reading else ()), *verdicts[2:]]
    if reader.subject.reviewed:
        own_runs = (run.evidence_on(task.key).get(OWN_RUN) for task in reader.subject.reviewed)
        is_running = any(isinstance(answer, Pending) and answer.doing for answer in own_runs)
        hints.append(("rerun", "cancel check" if is_running else "check"))
    if not is_reading:
        hints.append(("open", "open"))
    if any(flag.urgent for flag in run.flags):
        hints.append(("next_flag", "flag"))
    if requests_about(run, reader.subject):
        hints.append(("close_request", "close request"))
    if action and action.pending and action.text:
        hints += [("send", "send"), ("copy", "copy")]
    if is_reading:
        hints += [("next_tab", "tab"), ("back", "back")]
    else:
        hints += [("search", "search")] if run.chat_rows else [("graph", "graph"), ("search", "search")]
    labels: dict[str, str] = {}
    for name, label in [*hints, ("rerun", "check"), ("palette", "more"), ("help", "help")]:
        labels.setdefault(name, label)
    return labels


def _verdicts(run: RunView, action: ActionView, reader: ReaderPane) -> Iterator[Hint]:
    if not action.material:
        yield from (("send", "send"), ("copy", "copy"))
    elif comments := [each for task in run.tasks_of(action) for each in reader.diffs.comments_on(run, task)]:
        yield "send_back", f"send {count(len(comments), 'comment')}"
    elif run.standing_of_report(action) == "contradicted" and not run.open_return(action):
        yield "send_back", "send back"
    if action.material:
        yield "approve", "accept" if action.kind == "accept" else "approve"
    if action.request_opening or action.kind == "accept":
        yield "request_changes", "changes"


def _at_cursor(reader: ReaderPane) -> Iterator[Hint]:
    match reader.selected:
        case RowOfFile():
            yield "open", "comment"
        case LineComment():
            yield from (("open", "edit"), ("dismiss", "drop"))
        case FileHeading(section):
            yield "open", "unfold" if section.is_folded else "fold"
        case DiffSummary():
            yield "open", "unfold all" if all(file.is_folded for _, file in reader.files) else "fold all"
        case None:
            pass
        case _:
            yield "open", "open"
    if flag := reader.flag_in_focus:
        yield "dismiss", KNOWN_FAILURE_RULES.get(flag.rule, "restore" if flag.dismissed else "dismiss")
    if reader.files:
        yield from (("next_hunk", "hunk"), ("next_file", "file"))
