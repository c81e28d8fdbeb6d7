"""Binding chats to terminal panes."""

from typing import Literal

from rich.text import Text

from apm_tui.assistants import ASSISTANTS
from apm_tui.delivery.policy import Delivery
from apm_tui.multiplexers.protocol import Pane
from apm_tui.ui.actions.desk import CannotError, Desk
from apm_tui.ui.screens.dialogs import Ask, Choice
from apm_tui.ui.widgets.look import Look
from apm_tui.ui.widgets.text_view import paragraphs

_UNBIND = "unbind"


async def bind(desk: Desk) -> None:
    bindings, first = desk.dispatcher.bindings(), _chat_in_view(desk)
    choices = [
        Choice(Text(chat), Text(bindings[chat].pane if chat in bindings else "not bound", desk.look.muted), chat)
        for chat in sorted(desk.run.chats, key=lambda chat: chat != first)
    ]
    if chat := await desk.pick("Bind which agent?", choices):
        await _bind_chat(desk, chat)


async def jump(desk: Desk) -> None:
    dispatcher, chat = desk.dispatcher, _chat_in_view(desk)
    if chat not in await desk.off_thread(dispatcher.states):
        raise CannotError(f"{chat or 'That agent'} is not bound to a pane; {desk.key('bind')} binds it")
    await desk.off_thread(lambda: dispatcher.multiplexer.focus(dispatcher.bindings()[chat].pane))


async def choose_route(desk: Desk, delivery: Delivery, offer_panes: bool) -> Literal["send", "copy"] | None:
    """It is "send" once a pane is ready, and None if the user gives up."""
    chat = delivery.chat
    if desk.courier.dispatcher is None or chat == "shell":
        return "copy"
    desk.dispatcher.follow_handoffs(desk.run)
    if not desk.courier.is_bound(chat) and not offer_panes:
        return "copy"
    if desk.courier.is_bound(chat) and chat in await desk.off_thread(desk.dispatcher.states):
        return "send"
    answers = {"b": "bind a pane", "c": "copy"}
    body = paragraphs(f"{chat} is not bound to a pane.")
    if delivery.needs_new_chat:
        answers = {"o": "open a new pane"} | answers
        body = paragraphs("This needs a new chat.") + body
    answer = await desk.ask(Ask(f"Send to {chat}", body, answers))
    if answer == "c":
        return "copy"
    if (answer == "o" and await _open_chat(desk, chat)) or (answer == "b" and await _bind_chat(desk, chat)):
        return "send"
    return None


def _chat_in_view(desk: Desk) -> str:
    board = desk.board
    if board.listing is board.buses and board.buses.current:
        return board.buses.current.agent.name
    return board.next.current.chat if board.next.current else ""


def _pane_choice(pane: Pane, assistant: str, owner: str, look: Look) -> Choice:
    name = Text(ASSISTANTS[assistant].name, look.good) if assistant else Text("other", look.muted)
    left = Text.assemble((f"{pane.id:<4} ", look.accent), name, f"  {pane.place}", (f"  {pane.folder}", look.muted))
    preview = list(Text(Text.from_ansi(pane.screen).plain.rstrip() or " ", look.muted).split("\n"))
    return Choice(left, Text(owner, look.warn), pane.id, preview)


async def _bind_chat(desk: Desk, chat: str) -> bool:
    dispatcher = desk.dispatcher
    owners = {binding.pane: name for name, binding in dispatcher.bindings().items()}
    candidates = await desk.off_thread(dispatcher.candidates)
    candidates.sort(key=lambda candidate: (not candidate[1], candidate[0].id in owners))
    choices = [_pane_choice(pane, assistant, owners.get(pane.id, ""), desk.look) for pane, assistant in candidates]
    if chat in owners.values():
        choices.append(Choice(Text("Unbind"), Text(), _UNBIND))
    if not choices:
        raise CannotError("tmux has no other pane; start your assistant in one first")
    picked = await desk.pick(f"Which pane is {chat}?", choices)
    if picked == _UNBIND:
        dispatcher.unbind(chat)
        desk.say(f"{chat} is no longer bound")
    elif picked:
        await desk.off_thread(lambda: dispatcher.bind(chat, picked))
        desk.say(f"{chat} is bound to {picked}")
    desk.look_at_chats()
    return picked not in (None, _UNBIND)


def _usual_assistant(desk: Desk) -> str:
    """The user's choice, else the project's, else that of a chat already bound."""
    named = [desk.project.chosen_assistant, *desk.run.assistants]
    named += [binding.assistant for binding in desk.dispatcher.bindings().values()]
    return next((known for name in named for known in ASSISTANTS if known in name.lower()), "")


async def _open_chat(desk: Desk, chat: str) -> bool:
    choices = [Choice(Text(each.name), Text(" ".join(each.launch)), name) for name, each in ASSISTANTS.items()]
    if not (assistant := _usual_assistant(desk) or await desk.pick("Open which assistant?", choices)):
        return False
    desk.say(f"Starting {ASSISTANTS[assistant].name} for {chat}…")
    fault = await desk.off_thread(
        lambda: desk.dispatcher.open(chat, assistant, desk.project.root, lambda: not desk.host.is_running)
    )
    if fault:
        raise CannotError(f"Not sent: {fault}")
    return True
