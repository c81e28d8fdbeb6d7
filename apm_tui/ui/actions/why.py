"""Why an action cannot act now. Each returns the reason, or nothing."""

from apm_tui.ui.actions.desk import Desk
from apm_tui.ui.actions.verify import claims_in_view


def never(desk: Desk) -> str:
    return ""


def no_run(desk: Desk) -> str:
    return "" if desk.board.run else "There is no workspace here yet"


def no_action(desk: Desk) -> str:
    if desk.board.run and desk.board.next.current is None:
        return "Nothing to carry right now"
    return no_run(desk)


def no_panes(desk: Desk) -> str:
    if desk.courier.bindings is None:
        return f"Not inside tmux, so there is no pane to use; {desk.key('copy')} copies"
    return no_run(desk)


def no_deliveries(desk: Desk) -> str:
    if reason := no_panes(desk):
        return reason
    is_any_due = any(action.pending and action.is_relay and not action.doubt for action in desk.run.actions)
    return "" if is_any_due else "No delivery is pending"


def nothing_to_approve(desk: Desk) -> str:
    if (reason := no_action(desk)) or desk.action.material:
        return reason
    instead = f"{desk.key('copy')} copies" if desk.action.chat == "shell" else f"{desk.key('send')} sends"
    return f"There is nothing to approve here; {instead} it"


def nothing_to_object_to(desk: Desk) -> str:
    if (reason := no_action(desk)) or desk.action.objection:
        return reason
    return "There is nothing here to ask changes of"


def nothing_copied(desk: Desk) -> str:
    return "" if desk.copied else no_action(desk)


def no_document(desk: Desk) -> str:
    if (reason := no_run(desk)) or desk.board.page_in_focus.text:
        return reason
    return "There is no document to copy"


def no_file(desk: Desk) -> str:
    if (reason := no_run(desk)) or desk.board.reader.page.path:
        return reason
    return "This page is not a file"


def no_flags(desk: Desk) -> str:
    if (reason := no_run(desk)) or desk.run.flags:
        return reason
    return "No flags in this run"


def no_flag_shown(desk: Desk) -> str:
    if (reason := no_run(desk)) or desk.board.reader.flag_in_focus:
        return reason
    return f"No flag is shown; {desk.key('next_flag')} goes to the next"


def no_tasks(desk: Desk) -> str:
    if (reason := no_run(desk)) or any(desk.run.tasks):
        return reason
    return "This run has no tasks to draw"


def already_started(desk: Desk) -> str:
    under_way = [run for run in desk.board.workspace.runs if run.bars_a_new_one]
    return f"A run of {under_way[0].words.framework} is already under way here" if under_way else ""


def no_claim(desk: Desk) -> str:
    if (reason := no_run(desk)) or claims_in_view(desk):
        return reason
    return "No log that claims success is shown"


def no_request(desk: Desk) -> str:
    if (reason := no_run(desk)) or desk.run.objections:
        return reason
    return "No request for changes is open"
