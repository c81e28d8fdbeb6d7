"""What goes on with no key pressed: automatic relay, and calling the user."""

import asyncio
import math
import time

from rich.text import Text

from apm_tui.delivery.needs import Need, Notifier, needs_in
from apm_tui.model import Run
from apm_tui.ui.actions.desk import Desk

_STEP_SECONDS = 0.25
_HELD_SECONDS = 1.0  # while nothing counts down, panes are looked at less often


def toggle(desk: Desk) -> None:
    relay = desk.relay
    if relay.is_on and not (relay.is_at_limit and relay.delivered):
        relay.pause()
        desk.say(f"Automatic relay is paused; {desk.key('auto')} resumes it")
    else:
        relay.start(desk.board.run)
        desk.board.is_carrying = True
        desk.say(f"Automatic relay is on: prompts and backed reports go by themselves. {desk.key('auto')} pauses it")
    desk.is_unattended.set()
    show_relay(desk)


def show_relay(desk: Desk) -> None:
    relay, board, look = desk.relay, desk.board, desk.look
    notes = {}
    for key, hold in relay.holds.items() if relay.is_on else ():
        word, style = ("needs you", look.warn) if hold.needs_user else ("waits", look.muted)
        notes[key] = Text(f"auto: {word}: {hold.reason}", style)
    if countdown := relay.countdown:
        left = math.ceil(max(0, countdown.ends - time.monotonic()))
        notes[countdown.action.key] = Text(
            f"auto: sending in {left} s; {desk.key('back')} cancels", f"bold {look.accent}"
        )
    badge = Text("auto paused" if relay.has_been_on else "", look.muted)
    if relay.is_on:
        badge = Text(" AUTO ", f"bold reverse {look.warn if relay.is_at_limit else look.accent}")
    if (notes, badge) != (board.next.relay_notes, board.header.relay):
        board.next.relay_notes, board.header.relay = notes, badge
        board.next.redraw()
        board.header.redraw()


async def attend(desk: Desk) -> None:
    """For as long as the app runs. It sleeps while there is neither relay nor a command to notify with."""
    notifier = Notifier(desk.project)
    while True:
        if not (desk.relay.is_on or desk.project.settings.notify.command):
            desk.is_unattended.clear()
            await desk.is_unattended.wait()
        if desk.board.workspace.has_logs and (run := _run_to_attend(desk)):
            await _step(desk, notifier, run)
        await asyncio.sleep(_HELD_SECONDS if desk.relay.holds and not desk.relay.countdown else _STEP_SECONDS)


def _run_to_attend(desk: Desk) -> Run | None:
    """Relay keeps to the run in which it was turned on, while the user looks at others."""
    runs = (run for run in desk.board.workspace.runs if desk.relay.is_on and run.key == desk.relay.run_key)
    return next((run for run in runs if not run.archived), desk.board.run)


async def _step(desk: Desk, notifier: Notifier, run: Run) -> None:
    relay = desk.relay
    if relay.is_on:
        if sent := await asyncio.to_thread(relay.step, run, desk.is_delivering):
            desk.say(f"Automatic: {sent}")
            desk.look_at_chats()
            desk.host.refresh_view()
        show_relay(desk)
    needs = needs_in(run, desk.board.buses.chats, relay.holds if relay.is_on else None)
    for need in notifier.see(run, [] if run.archived else needs):
        if relay.is_on and need.cause != "dialog":  # else the bell has rung already
            desk.host.attention.ring(need.message)
        if desk.project.settings.notify.command:
            desk.host.run_worker(_tell(desk, notifier, run, need))


async def _tell(desk: Desk, notifier: Notifier, run: Run, need: Need) -> None:
    if fault := await asyncio.to_thread(notifier.tell, run, need):
        desk.say(fault, is_trouble=True)
