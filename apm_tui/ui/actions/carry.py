"""Copying, sending, approving and objecting. What is allowed is decided in delivery/deliverer.py; this only asks."""

from collections.abc import Callable
from functools import partial

from rich.text import Text

from apm_tui.delivery import clipboard
from apm_tui.delivery.chat_panes import bind_if_sure
from apm_tui.delivery.deliverer import (
    AskFirstError,
    Concern,
    Delivery,
    NotDeliveredError,
    awaited,
    quoted_flags,
    slow_work,
)
from apm_tui.model import ActionView, Page
from apm_tui.support.plain import count
from apm_tui.ui.actions import accept, panes
from apm_tui.ui.actions.context import ActionContext, CannotError
from apm_tui.ui.screens.dialogs import Pager
from apm_tui.ui.screens.note import Note
from apm_tui.ui.widgets.canvas import joined
from apm_tui.ui.widgets.evidence import flag_rows
from apm_tui.ui.widgets.text_view import Preface, paragraphs

_WAIT_FOR_CHECK_SECONDS = 10


async def copy(context: ActionContext) -> None:
    _require_a_message(context, context.action)
    if context.action.needs_note:
        await request_changes(context)
        return
    delivery = Delivery(context.run, context.action)
    agreed = {"again"}  # copying what was delivered does not deliver it
    if await _agrees_beforehand(context, delivery, agreed):
        await _copy(context, delivery, agreed)


async def copy_all(context: ActionContext) -> None:
    page = context.board.page_in_focus
    route = await context.off_thread(lambda: clipboard.copy(page.text, context.host.write_to_terminal))
    _tell_of_copy(context, page.text, f"the whole {page.label}", route)


async def show_text(context: ActionContext) -> None:
    page = Page(label="", content=context.copied or context.action.text, syntax="text")
    with context.host.mouse_released():
        await context.ask(Pager("Select with the mouse; esc closes", page, classes="bare"))


def mark_delivered(context: ActionContext) -> None:
    action = context.action
    context.project.history.mark(context.run, action, "delivered" if action.pending else "undelivered")
    _show_marks(context)
    context.say(f"Marked as with {action.chat}" if action.pending else "Back in Next")


async def send(context: ActionContext, action: ActionView | None = None) -> None:
    _require_a_message(context, action or context.action)
    if action is None and context.action.needs_note:
        await request_changes(context)
        return
    with context.delivering():
        await _deliver(context, Delivery(context.run, action or context.action), offer_panes=True)


async def send_all(context: ActionContext) -> None:
    run = context.run
    context.bindings.follow_handoffs(run)
    relays = [action for action in run.actions if action.pending and action.is_relay and not action.doubt]
    with context.delivering():
        if not await context.confirm(f"Send {count(len(relays), 'message')}?", _listed(context, relays), "send all"):
            return
        faults = []
        for action in relays:
            try:
                await context.off_thread(partial(context.deliverer.send, Delivery(run, action)))
            except NotDeliveredError as error:
                faults.append(error.concern.title if isinstance(error, AskFirstError) else str(error))
            _show_marks(context)
        context.say("; ".join([f"Sent {len(relays) - len(faults)} of {len(relays)}", *faults]), bool(faults))


async def approve(context: ActionContext) -> None:
    board, action = context.board, context.action
    if action.needs_note:
        await request_changes(context)
        return
    if not board.is_showing(action):
        board.show_action(action, read=board.is_narrow)
        context.say(f"This is what you would approve; press {context.key('approve')} again")
        return
    with context.delivering():
        if sources := awaited(context.run, action):
            context.say(f"Waiting for evidence: {', '.join(sources)}…")
        await context.until(lambda: board.workspace.has_logs and not awaited(context.run, action))
        if under_way := slow_work(context.run, action):  # a check that is about to end spares the user a question
            context.say(f"Still {under_way[0]}…")
            await context.until(lambda: not slow_work(context.run, action), _WAIT_FOR_CHECK_SECONDS)
            await context.until(lambda: not awaited(context.run, action))
        delivery, agreed = Delivery(context.run, action, is_approval=True), set[str]()
        if action.kind != "accept":
            await _deliver(context, delivery, offer_panes=action.new_chat)
        elif await _agrees_beforehand(context, delivery, agreed):
            await accept.accept_change(context, action, agreed)


async def send_comments(context: ActionContext, comments: str) -> bool:
    """Return the highlighted report's work to its Worker, with any comments. Returns whether it went."""
    action = context.action
    with context.delivering():
        delivery = Delivery(context.run, action, returned_by="user", comments=comments)
        return await _deliver(context, delivery, offer_panes=False)


async def request_changes(context: ActionContext, quote: str = "") -> None:
    run, action = context.run, context.action
    draft = context.unsent_notes.get(action.key) or quoted_flags(run, action)
    if quote:  # kept at once, so that the user can go back for another
        draft = context.unsent_notes[action.key] = f"{draft.rstrip()}\n{quote}".lstrip()
    title = f"Request changes from {action.request_chat or action.chat}"
    with context.delivering():
        note = await context.ask(Note(title, action.request_opening, draft, "deliver"))
        if note == "":
            raise CannotError("The note is empty, so nothing was delivered")
        if note:
            context.unsent_notes = {action.key: note}  # a refused send must not lose it
            await _deliver(context, Delivery(run, action, note), offer_panes=False)


def _require_a_message(context: ActionContext, action: ActionView) -> None:
    if action.kind == "accept":
        accepts, sends_back = context.key("approve"), context.key("send_back")
        raise CannotError(
            f"There is no message to carry: {accepts} accepts this change, and {sends_back} sends it back"
        )


async def _deliver(context: ActionContext, delivery: Delivery, offer_panes: bool) -> bool:
    """Deliver by the chat's pane if it has one, else by the clipboard. Returns False if the user gives up."""
    agreed: set[str] = set()
    if not await _agrees_beforehand(context, delivery, agreed):
        return False
    if (bindings := context.deliverer.bindings) and delivery.run.chat_rows:
        await context.off_thread(lambda: bind_if_sure(bindings, delivery.run, delivery.chat))
    route = await panes.choose_route(context, delivery, offer_panes)
    if route != "send":
        return route == "copy" and await _copy(context, delivery, agreed)
    context.say(f"Sending to {delivery.chat}…")
    said = await _attempt(context, lambda: context.deliverer.send(delivery, agreed), agreed)
    context.say(said or "")
    context.engine.look_at_chats()
    return said is not None


async def _copy(context: ActionContext, delivery: Delivery, agreed: set[str]) -> bool:
    deliverer, text = context.deliverer, context.deliverer.text_of(delivery)
    route = await _attempt(context, lambda: deliverer.copy(delivery, agreed, context.host.write_to_terminal), agreed)
    if route:
        whom = f"a new {delivery.chat} chat" if delivery.needs_new_chat else delivery.chat
        _tell_of_copy(context, text, f"for {whom}", route)
        if advice := deliverer.advice_on_pasting(delivery):
            context.say(f"Copied for {whom} via {route}. {advice}", is_trouble=True)
    return route is not None


async def _attempt(context: ActionContext, deliver: Callable[[], str], agreed: set[str]) -> str | None:
    """Tries again for as long as the user agrees to what comes up. None if they do not."""
    while True:
        try:
            return await context.off_thread(deliver)
        except AskFirstError as error:
            if not await _agrees(context, error.concern, agreed):
                return None
        finally:
            _show_marks(context)


async def _agrees_beforehand(context: ActionContext, delivery: Delivery, agreed: set[str]) -> bool:
    """Asked before anything is waited for, so that an answer typed ahead reaches its question."""
    for concern in context.deliverer.concerns(delivery):
        if concern.name not in agreed and not await _agrees(context, concern, agreed):
            return False
    return True


async def _agrees(context: ActionContext, concern: Concern, agreed: set[str]) -> bool:
    style = f"bold {context.look.bad}" if concern.name == "caution" else ""
    body = paragraphs(concern.detail, style=style)
    body += [row for flag in concern.flags for row in flag_rows(flag, "", context.look)]
    if await context.confirm(concern.title, body, concern.verb):
        agreed.add(concern.name)
    return concern.name in agreed


def _listed(context: ActionContext, relays: list[ActionView]) -> Preface:
    rows = Preface()
    for action in relays:
        unbound = Text("" if context.deliverer.is_bound(action.chat) else "not bound", context.look.warn)
        badge = context.look.badge(context.run.urgent_flags_on(action))
        rows.append((Text(f"{action.chat}  ", context.look.accent), joined(action.text, badge, unbound)))
    return rows


def _show_marks(context: ActionContext) -> None:
    context.board.is_carrying = True
    context.refresh_view()


def _tell_of_copy(context: ActionContext, text: str, what: str, route: str) -> None:
    context.copied = text
    context.say(f"Copied {what} via {route}; {context.key('show_text')} shows it")
