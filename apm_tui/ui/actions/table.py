"""Every action of the dashboard. The keys, help, the palette and docs/keys.md all come from here."""

from apm_tui.ui.actions import browse, carry, judge, menus, move, overview, panes, review, unattended, verify, why
from apm_tui.ui.actions.desk import Command, Desk


async def _help(desk: Desk) -> None:
    await menus.show_help(desk, COMMANDS)


async def _palette(desk: Desk) -> None:
    await menus.palette(desk, COMMANDS)


COMMANDS = (
    Command("copy", "Carry", "Copy the command", carry.copy, why.no_action),
    Command("copy_all", "Carry", "Copy the whole prompt or document", carry.copy_all, why.no_document),
    Command("send", "Carry", "Send the command to the agent's pane", carry.send, why.no_action),
    Command(
        "send_all", "Carry", "Send every pending delivery, after one confirmation", carry.send_all, why.no_deliveries
    ),
    Command("approve", "Carry", "Approve the text on screen and pass it on", carry.approve, why.nothing_to_approve),
    Command(
        "request_changes", "Carry", "Request changes, with a note", carry.request_changes, why.nothing_to_object_to
    ),
    Command("mark_delivered", "Carry", "Mark as delivered, or not", carry.mark_delivered, why.no_action),
    Command("show_text", "Carry", "Show the copied text, to select by hand", carry.show_text, why.nothing_copied),
    Command("bind", "Carry", "Bind an agent to a terminal pane", panes.bind, why.no_panes),
    Command("jump", "Carry", "Jump to the agent's pane", panes.jump, why.no_panes),
    Command("auto", "Carry", "Automatic relay: start, pause or resume", unattended.toggle, why.no_panes),
    Command("next_flag", "Judge", "Go to the next flag", judge.next_flag, why.no_flags),
    Command("dismiss", "Judge", "Dismiss the flag, or restore it", judge.dismiss, why.no_flag_shown),
    Command("rerun", "Judge", "Run the project's checks", verify.rerun, why.no_run),
    Command("set_check", "Judge", "Change the check command", verify.set_check, why.never),
    Command("compare", "Judge", "Compare with the attempt or version before", judge.compare, why.no_run),
    Command("opinion", "Judge", "Ask your model for a second opinion, or cancel", verify.second_opinion, why.no_claim),
    Command("close_request", "Judge", "Close your request for changes", review.close_request, why.no_request),
    Command("down", "Move", "Down", move.cursor("down"), why.no_run),
    Command("up", "Move", "Up", move.cursor("up"), why.no_run),
    Command("page_down", "Move", "A page down", move.cursor("page_down"), why.no_run),
    Command("page_up", "Move", "A page up", move.cursor("page_up"), why.no_run),
    Command("top", "Move", "To the top", move.cursor("top"), why.no_run),
    Command("bottom", "Move", "To the bottom", move.cursor("bottom"), why.no_run),
    Command("scroll_reader_down", "Move", "Scroll the reader down", move.scroll_reader(3), why.no_run),
    Command("scroll_reader_up", "Move", "Scroll the reader up", move.scroll_reader(-3), why.no_run),
    Command("next_action", "Move", "Highlight the next row of Next", move.next_action, why.no_run),
    Command("tracker", "Move", "Tracker", move.to_list(0), why.no_run),
    Command("buses", "Move", "Buses", move.to_list(1), why.no_run),
    Command("logs", "Move", "Memory Logs", move.to_list(2), why.no_run),
    Command("next_pane", "Move", "Next pane", move.through_panes(1), why.no_run),
    Command("previous_pane", "Move", "Previous pane", move.through_panes(-1), why.no_run),
    Command("open", "Move", "Open a row or its evidence, or unfold a stage", review.open_row, why.no_run),
    Command("back", "Move", "Go back, fold a stage, or cancel a countdown", move.back, why.no_run),
    Command("next_tab", "Move", "Next reader tab", move.through_tabs(1), why.no_run),
    Command("previous_tab", "Move", "Previous reader tab", move.through_tabs(-1), why.no_run),
    Command("search", "Look", "Search", browse.search, why.no_run),
    Command("graph", "Look", "Dependency graph", browse.graph, why.no_tasks),
    Command("timeline", "Look", "Timeline", browse.timeline, why.no_run),
    Command("switch_run", "Look", "Overview of all runs, to switch between them", overview.switch_run, why.no_run),
    Command("findings", "Look", "Findings, open issues and accepted flags", overview.findings, why.no_run),
    Command("documents", "Look", "Spec, Plan, other documents and problems", browse.documents, why.no_run),
    Command("raw", "Look", "Raw or rendered text", browse.raw, why.never),
    Command("edit", "Look", "Open in $EDITOR", browse.edit, why.no_file),
    Command("palette", "App", "Command palette", _palette, why.never),
    Command("init", "App", "Start an APM run in this folder", menus.init, why.already_started),
    Command("help", "App", "Help", _help, why.never),
    Command("suspend", "App", "Suspend", menus.suspend, why.never),
    Command("quit", "App", "Quit", menus.leave, why.never),
)

BY_NAME = {command.name: command for command in COMMANDS}
