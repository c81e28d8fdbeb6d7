"""Why an action cannot act now. Each returns the reason, or nothing."""

from apm_tui.ui.actions.comments import comment_at_cursor
from apm_tui.ui.actions.context import ActionContext
from apm_tui.ui.actions.opinion import claims_in_view
from apm_tui.ui.widgets.diff.comments import LineComment


def never(context: ActionContext) -> str:
    return ""


def no_run(context: ActionContext) -> str:
    return "" if context.board.run else "There is no workspace here yet"


def no_action(context: ActionContext) -> str:
    if context.board.run and context.board.next.current is None:
        return "Nothing to carry right now"
    return no_run(context)


def no_panes(context: ActionContext) -> str:
    if context.deliverer.bindings is None:
        return f"Not inside tmux, so there is no pane to use; {context.key('copy')} copies"
    return no_run(context)


def no_deliveries(context: ActionContext) -> str:
    if reason := no_panes(context):
        return reason
    is_any_due = any(action.pending and action.is_relay and not action.doubt for action in context.run.actions)
    return "" if is_any_due else "No delivery is pending"


def nothing_to_approve(context: ActionContext) -> str:
    if (reason := no_action(context)) or context.action.material:
        return reason
    instead = f"{context.key('copy')} copies" if context.action.chat == "shell" else f"{context.key('send')} sends"
    return f"There is nothing to approve here; {instead} it"


def nothing_to_object_to(context: ActionContext) -> str:
    if (reason := no_action(context)) or context.action.request_opening or context.action.kind == "accept":
        return reason
    return "There is nothing here to ask changes of"


def nothing_to_send_back(context: ActionContext) -> str:
    if reason := no_action(context):
        return reason
    is_report = context.action.material and context.action.kind != "deliver-task"
    return "" if is_report and context.run.tasks_of(context.action) else "No report is waiting, so nothing can go back"


def no_diff(context: ActionContext) -> str:
    if (reason := no_run(context)) or context.board.reader.files:
        return reason
    return "No diff is shown"


def no_line(context: ActionContext) -> str:
    if (reason := no_diff(context)) or comment_at_cursor(context):
        return reason
    return f"Put the cursor on a line of the diff first; {context.key('next_hunk')} goes there"


def nothing_copied(context: ActionContext) -> str:
    return "" if context.copied else no_action(context)


def no_document(context: ActionContext) -> str:
    if (reason := no_run(context)) or context.board.page_in_focus.text:
        return reason
    return "There is no document to copy"


def no_file(context: ActionContext) -> str:
    if (reason := no_run(context)) or context.board.reader.page.path:
        return reason
    return "This page is not a file"


def no_flags(context: ActionContext) -> str:
    if (reason := no_run(context)) or context.run.flags:
        return reason
    return "No flags in this run"


def no_flag_shown(context: ActionContext) -> str:
    if (reason := no_run(context)) or context.board.reader.flag_in_focus:
        return reason
    if isinstance(context.board.reader.selected, LineComment):
        return ""
    return f"No flag is shown; {context.key('next_flag')} goes to the next"


def no_tasks(context: ActionContext) -> str:
    if (reason := no_run(context)) or any(context.run.tasks):
        return reason
    return "This run has no tasks to draw"


def already_started(context: ActionContext) -> str:
    under_way = [run for run in context.board.workspace.runs if run.bars_a_new_one]
    return f"A run of {under_way[0].words.framework} is already under way here" if under_way else ""


def no_claim(context: ActionContext) -> str:
    if (reason := no_run(context)) or claims_in_view(context):
        return reason
    return "No log that claims success is shown"


def no_request(context: ActionContext) -> str:
    if (reason := no_run(context)) or context.run.change_requests:
        return reason
    return "No request for changes is open"
