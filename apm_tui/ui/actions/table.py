"""Every action of the dashboard. The keys, help, the palette and docs/keys.md all come from here."""

from apm_tui.ui.actions import (
    accept,
    browse,
    carry,
    check,
    comments,
    copy_options,
    diffs,
    judge,
    menus,
    move,
    opinion,
    overview,
    panes,
    projects,
    relay,
    review,
    why,
)
from apm_tui.ui.actions.context import ActionContext, KeyAction


async def _help(context: ActionContext) -> None:
    await menus.show_help(context, COMMANDS)


async def _palette(context: ActionContext) -> None:
    await menus.palette(context, COMMANDS)


COMMANDS = (
    KeyAction("copy", "Carry", "Copy the command", carry.copy, why.no_action),
    KeyAction("copy_all", "Carry", "Copy the whole prompt or document", carry.copy_all, why.no_document),
    KeyAction("send", "Carry", "Send the command to the agent's pane", carry.send, why.no_action),
    KeyAction(
        "send_all", "Carry", "Send every pending delivery, after one confirmation", carry.send_all, why.no_deliveries
    ),
    KeyAction(
        "approve", "Carry", "Approve the text on screen and pass it on", comments.approve, why.nothing_to_approve
    ),
    KeyAction(
        "request_changes", "Carry", "Request changes, with a note", review.request_changes, why.nothing_to_object_to
    ),
    KeyAction(
        "send_back",
        "Carry",
        "Send the work back to its Worker, with its flags and your comments",
        comments.send_back,
        why.nothing_to_send_back,
    ),
    KeyAction("mark_delivered", "Carry", "Mark as delivered, or not", carry.mark_delivered, why.no_action),
    KeyAction("show_text", "Carry", "Show the copied text, to select by hand", carry.show_text, why.nothing_copied),
    KeyAction("bind", "Carry", "Bind an agent to a terminal pane", panes.bind, why.no_panes),
    KeyAction("open_chats", "Carry", "Open all the chats that the stage needs", panes.open_chats, why.no_panes),
    KeyAction("jump", "Carry", "Jump to the agent's pane", panes.jump, why.no_panes),
    KeyAction("auto", "Carry", "Automatic relay: start, pause or resume", relay.toggle, why.no_panes),
    KeyAction("comment", "Judge", "Comment on this line of the diff", comments.write_comment, why.no_line),
    KeyAction("next_flag", "Judge", "Go to the next flag", judge.next_flag, why.no_flags),
    KeyAction("dismiss", "Judge", "Dismiss or restore the flag, or drop the comment", judge.dismiss, why.no_flag_shown),
    KeyAction("rerun", "Judge", "Run your check on this work, or cancel it", check.run_check, why.no_run),
    KeyAction("accept_check", "Judge", "Accept the check that is offered", check.accept_offered, why.no_run),
    KeyAction("set_check", "Judge", "Change the check command", check.ask_for_check, why.never),
    KeyAction("check_options", "Judge", "Choose what the check's copies get", copy_options.choose_options, why.no_run),
    KeyAction("compare", "Judge", "Show what changed since the attempt or version before", judge.compare, why.no_run),
    KeyAction(
        "opinion", "Judge", "Ask your model for a second opinion, or cancel", opinion.second_opinion, why.no_claim
    ),
    KeyAction("close_request", "Judge", "Close your request for changes", review.close_request, why.no_request),
    KeyAction("down", "Move", "Down", move.cursor("down"), why.no_run),
    KeyAction("up", "Move", "Up", move.cursor("up"), why.no_run),
    KeyAction("page_down", "Move", "A page down", move.cursor("page_down"), why.no_run),
    KeyAction("page_up", "Move", "A page up", move.cursor("page_up"), why.no_run),
    KeyAction("top", "Move", "To the top", move.cursor("top"), why.no_run),
    KeyAction("bottom", "Move", "To the bottom", move.cursor("bottom"), why.no_run),
    KeyAction("scroll_reader_down", "Move", "Scroll the reader down", move.scroll_reader(3), why.no_run),
    KeyAction("scroll_reader_up", "Move", "Scroll the reader up", move.scroll_reader(-3), why.no_run),
    KeyAction("next_hunk", "Move", "Next hunk of the diff", diffs.jump(1, by_hunk=True), why.no_diff),
    KeyAction("previous_hunk", "Move", "Previous hunk", diffs.jump(-1, by_hunk=True), why.no_diff),
    KeyAction("next_file", "Move", "Next file of the diff", diffs.jump(1, by_hunk=False), why.no_diff),
    KeyAction("previous_file", "Move", "Previous file", diffs.jump(-1, by_hunk=False), why.no_diff),
    KeyAction("next_action", "Move", "Next row of Next; in a diff, next hunk", move.next_action, why.no_run),
    KeyAction("tracker", "Move", "Tracker", move.to_list(0), why.no_run),
    KeyAction("buses", "Move", "Buses", move.to_list(1), why.no_run),
    KeyAction("logs", "Move", "Memory Logs", move.to_list(2), why.no_run),
    KeyAction("next_pane", "Move", "Next pane", move.through_panes(1), why.no_run),
    KeyAction("previous_pane", "Move", "Previous pane", move.through_panes(-1), why.no_run),
    KeyAction(
        "open", "Move", "Open evidence, fold a stage or a file, or comment on a line", review.open_row, why.no_run
    ),
    KeyAction("back", "Move", "Go back, fold a stage, or cancel a countdown", move.back, why.no_run),
    KeyAction("next_tab", "Move", "Next reader tab", move.through_tabs(1), why.no_run),
    KeyAction("previous_tab", "Move", "Previous reader tab", move.through_tabs(-1), why.no_run),
    KeyAction("search", "Look", "Search", browse.search, why.no_run),
    KeyAction("graph", "Look", "Dependency graph", browse.graph, why.no_tasks),
    KeyAction("timeline", "Look", "Timeline", browse.timeline, why.no_run),
    KeyAction("switch_run", "Look", "Overview of all runs, to switch between them", overview.switch_run, why.no_run),
    KeyAction("projects", "Look", "Leave for the list of all projects", projects.go_to_list, why.never),
    KeyAction("chats", "Look", "The chats outside the run, and back", accept.switch_to_chats, why.no_run),
    KeyAction("findings", "Look", "Findings, open issues and accepted flags", overview.findings, why.no_run),
    KeyAction("documents", "Look", "Spec, Plan, other documents and problems", browse.documents, why.no_run),
    KeyAction("raw", "Look", "Raw or rendered text", browse.raw, why.never),
    KeyAction("edit", "Look", "Open in $EDITOR", browse.edit, why.no_file),
    KeyAction("palette", "App", "Command palette", _palette, why.never),
    KeyAction("init", "App", "Start an APM run in this folder", menus.init, why.already_started),
    KeyAction("help", "App", "Help", _help, why.never),
    KeyAction("suspend", "App", "Suspend", menus.suspend, why.never),
    KeyAction("quit", "App", "Quit", menus.leave, why.never),
)

BY_NAME = {command.name: command for command in COMMANDS}
