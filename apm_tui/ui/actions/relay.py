"""Turning automatic relay on and off, and showing what it does. The engine does the relaying."""

import math
import time

from rich.text import Text

from apm_tui.delivery.relay_switch import RelayStatus
from apm_tui.journal.facts import CHECK
from apm_tui.ui.actions import check
from apm_tui.ui.actions.context import ActionContext
from apm_tui.ui.widgets.text_view import paragraphs

_LONG_NOTICE_SECONDS = 60


async def toggle(context: ActionContext) -> None:
    mode, state, _ = context.engine.relay_status
    # At its limit, the key starts the count again.
    if mode == "on" and not (state and state.is_at_limit and context.project.settings.relay.most):
        context.engine.pause_relay()
        context.say(f"Automatic relay is paused; {context.key('auto')} resumes it")
        show_relay(context, context.engine.relay_status)
    else:
        await turn_on(context)


async def turn_on(context: ActionContext, stands_by: bool = False) -> None:
    has_check = context.project.journal.get(CHECK) or await check.ask_for_check(context)
    context.engine.start_relay(context.board.run, stands_by)
    context.board.is_carrying = True
    show_relay(context, context.engine.relay_status)
    if has_check:
        context.say(
            f"Automatic relay is on: prompts and backed reports go by themselves. {context.key('auto')} pauses it"
        )
    else:
        said = f"With no check, automatic relay carries prompts only; {context.key('set_check')} sets one"
        context.say(said, is_trouble=True, seconds=_LONG_NOTICE_SECONDS)


async def offer_to_go_on(context: ActionContext) -> None:
    """At the start, where relay was on when its process ended."""
    if context.engine.relay_status.mode != "interrupted" or context.deliverer.bindings is None:
        return
    body = paragraphs("It was on when apm-tui last ended here. Nothing has been carried since.")
    if await context.confirm("Automatic relay has stopped", body, "go on with it"):
        await turn_on(context)
    else:
        context.engine.supervisor.switch.leave()


def show_relay(context: ActionContext, status: RelayStatus) -> None:
    board = context.board
    notes, badge = _notes(context, status), _badge(context, status)
    if (notes, badge) != (board.next.relay_notes, board.header.relay):
        board.next.relay_notes, board.header.relay = notes, badge
        board.next.redraw()
        board.header.redraw()


def _badge(context: ActionContext, status: RelayStatus) -> Text:
    look = context.look
    if status.mode == "on" and status.state:
        return Text(" AUTO ", f"bold reverse {look.warn if status.state.is_at_limit else look.accent}")
    if status.mode == "interrupted":
        return Text("auto stopped", look.warn)
    return Text("auto paused" if status.mode == "paused" else "", look.muted)


def _notes(context: ActionContext, status: RelayStatus) -> dict[str, Text]:
    """What relay does with each action, by its key."""
    if status.mode != "on" or (state := status.state) is None:
        return {}
    look, notes = context.look, {}
    for key, hold in state.holds.items():
        word, style = ("needs you", look.warn) if hold.needs_user else ("waits", look.muted)
        notes[key] = Text(f"auto: {word}: {hold.reason}", style)
    if state.due_key:
        left, verb = math.ceil(max(0, state.due_at - time.time())), "sending back" if state.due_is_return else "sending"
        notes[state.due_key] = Text(f"auto: {verb} in {left} s; {context.key('back')} cancels", f"bold {look.accent}")
    return notes
