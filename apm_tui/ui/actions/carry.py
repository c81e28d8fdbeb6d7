"""Copying, sending, approving and objecting. What is allowed is decided in delivery/policy.py; this only asks."""

from collections.abc import Callable
from functools import partial

from rich.text import Text

from apm_tui.delivery import clipboard
from apm_tui.delivery.policy import AskFirstError, Concern, Delivery, NotDeliveredError, awaited, quoted_flags
from apm_tui.model import Action, Page
from apm_tui.support.plain import count
from apm_tui.ui.actions import panes
from apm_tui.ui.actions.desk import CannotError, Desk
from apm_tui.ui.screens.dialogs import Pager
from apm_tui.ui.widgets.canvas import joined
from apm_tui.ui.widgets.evidence import flag_rows
from apm_tui.ui.widgets.text_view import Preface, paragraphs


async def copy(desk: Desk) -> None:
    if desk.action.needs_note:
        await request_changes(desk)
        return
    delivery = Delivery(desk.run, desk.action)
    agreed = {"again"}  # copying what was delivered does not deliver it
    if await _agrees_beforehand(desk, delivery, agreed):
        await _copy(desk, delivery, agreed)


async def copy_all(desk: Desk) -> None:
    page = desk.board.page_in_focus
    route = await desk.off_thread(lambda: clipboard.copy(page.text, desk.host.write_to_terminal))
    _tell_of_copy(desk, page.text, f"the whole {page.label}", route)


async def show_text(desk: Desk) -> None:
    page = Page(label="", text=desk.copied or desk.action.text, syntax="text")
    with desk.host.mouse_released():
        await desk.ask(Pager("Select with the mouse; esc closes", page, classes="bare"))


def mark_delivered(desk: Desk) -> None:
    action = desk.action
    desk.project.history.mark(desk.run, action, "delivered" if action.pending else "undelivered")
    _show_marks(desk)
    desk.say(f"Marked as with {action.chat}" if action.pending else "Back in Next")


async def send(desk: Desk, action: Action | None = None) -> None:
    if action is None and desk.action.needs_note:
        await request_changes(desk)
        return
    with desk.delivering():
        await _deliver(desk, Delivery(desk.run, action or desk.action), offer_panes=True)


async def send_all(desk: Desk) -> None:
    run = desk.run
    desk.bindings.follow_handoffs(run)
    relays = [action for action in run.actions if action.pending and action.is_relay and not action.doubt]
    with desk.delivering():
        if not await desk.confirm(f"Send {count(len(relays), 'message')}?", _listed(desk, relays), "send all"):
            return
        faults = []
        for action in relays:
            try:
                await desk.off_thread(partial(desk.courier.send, Delivery(run, action)))
            except NotDeliveredError as error:
                faults.append(error.concern.title if isinstance(error, AskFirstError) else str(error))
            _show_marks(desk)
        desk.say("; ".join([f"Sent {len(relays) - len(faults)} of {len(relays)}", *faults]), bool(faults))


async def approve(desk: Desk) -> None:
    board, action = desk.board, desk.action
    if action.needs_note:
        await request_changes(desk)
        return
    if not board.is_showing(action):
        board.show_action(action, read=board.is_narrow)
        desk.say(f"This is what you would approve; press {desk.key('approve')} again")
        return
    with desk.delivering():
        if sources := awaited(desk.run, action):
            desk.say(f"Waiting for evidence: {', '.join(sources)}…")
        await desk.until(lambda: board.workspace.has_logs and not awaited(desk.run, action))
        await _deliver(desk, Delivery(desk.run, action, is_approval=True), offer_panes=action.new_chat)


async def request_changes(desk: Desk, quote: str = "") -> None:
    from apm_tui.ui.screens.note import Note

    run, action = desk.run, desk.action
    draft = desk.unsent_notes.get(action.key) or quoted_flags(run, action)
    if quote:  # kept at once, so that the user can go back for another
        draft = desk.unsent_notes[action.key] = f"{draft.rstrip()}\n{quote}".lstrip()
    title = f"Request changes from {action.objection_chat or action.chat}"
    with desk.delivering():
        note = await desk.ask(Note(title, action.objection, draft, "deliver"))
        if note == "":
            raise CannotError("The note is empty, so nothing was delivered")
        if note:
            desk.unsent_notes = {action.key: note}  # a refused send must not lose it
            await _deliver(desk, Delivery(run, action, note), offer_panes=False)


async def _deliver(desk: Desk, delivery: Delivery, offer_panes: bool) -> None:
    """By the chat's pane if it has one, else by the clipboard."""
    agreed: set[str] = set()
    if not await _agrees_beforehand(desk, delivery, agreed):
        return
    route = await panes.choose_route(desk, delivery, offer_panes)
    if route == "copy":
        await _copy(desk, delivery, agreed)
    elif route == "send":
        desk.say(f"Sending to {delivery.chat}…")
        desk.say(await _attempt(desk, lambda: desk.courier.send(delivery, agreed), agreed) or "")
        desk.look_at_chats()


async def _copy(desk: Desk, delivery: Delivery, agreed: set[str]) -> None:
    if route := await _attempt(desk, lambda: desk.courier.copy(delivery, agreed, desk.host.write_to_terminal), agreed):
        whom = f"a new {delivery.chat} chat" if delivery.needs_new_chat else delivery.chat
        _tell_of_copy(desk, desk.courier.text_of(delivery), f"for {whom}", route)
        if advice := desk.courier.advice_on_pasting(delivery):
            desk.say(f"Copied for {whom} via {route}. {advice}", is_trouble=True)


async def _attempt(desk: Desk, deliver: Callable[[], str], agreed: set[str]) -> str | None:
    """Tries again for as long as the user agrees to what comes up. None if they do not."""
    while True:
        try:
            return await desk.off_thread(deliver)
        except AskFirstError as error:
            if not await _agrees(desk, error.concern, agreed):
                return None
        finally:
            _show_marks(desk)


async def _agrees_beforehand(desk: Desk, delivery: Delivery, agreed: set[str]) -> bool:
    """Asked before anything is waited for, so that an answer typed ahead reaches its question."""
    for concern in desk.courier.concerns(delivery):
        if concern.name not in agreed and not await _agrees(desk, concern, agreed):
            return False
    return True


async def _agrees(desk: Desk, concern: Concern, agreed: set[str]) -> bool:
    style = f"bold {desk.look.bad}" if concern.name == "caution" else ""
    body = paragraphs(concern.detail, style=style)
    body += [row for flag in concern.flags for row in flag_rows(flag, "", desk.look)]
    if await desk.confirm(concern.title, body, concern.verb):
        agreed.add(concern.name)
    return concern.name in agreed


def _listed(desk: Desk, relays: list[Action]) -> Preface:
    rows = Preface()
    for action in relays:
        unbound = Text("" if desk.courier.is_bound(action.chat) else "not bound", desk.look.warn)
        badge = desk.look.badge(desk.run.urgent_flags_on(action))
        rows.append((Text(f"{action.chat}  ", desk.look.accent), joined(action.text, badge, unbound)))
    return rows


def _show_marks(desk: Desk) -> None:
    desk.board.is_carrying = True
    desk.host.refresh_view()


def _tell_of_copy(desk: Desk, text: str, what: str, route: str) -> None:
    desk.copied = text
    desk.say(f"Copied {what} via {route}; {desk.key('show_text')} shows it")
