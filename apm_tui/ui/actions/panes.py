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
    bound, first = desk.bindings.all(), _chat_in_view(desk)
    choices = [
        Choice(Text(chat), Text(bound[chat].pane if chat in bound else "not bound", desk.look.muted), chat)
        for chat in sorted(desk.run.chats, key=lambda chat: chat != first)
    ]
    if chat := await desk.pick("Bind which agent?", choices):
        await _bind_chat(desk, chat)


async def jump(desk: Desk) -> None:
    bindings, chat = desk.bindings, _chat_in_view(desk)
    if chat not in await desk.off_thread(bindings.states):
        raise CannotError(f"{chat or 'That agent'} is not bound to a pane; {desk.key('bind')} binds it")
    await desk.off_thread(lambda: bindings.multiplexer.focus(bindings.all()[chat].pane))


async def choose_route(desk: Desk, delivery: Delivery, offer_panes: bool) -> Literal["send", "copy"] | None:
    """It is "send" once a pane is ready, and None if the user gives up."""
    chat = delivery.chat
    if desk.courier.bindings is None or chat == "shell":
        return "copy"
    desk.bindings.follow_handoffs(desk.run)
    was_bound = desk.courier.is_bound(chat)
    if was_bound and chat in await desk.off_thread(desk.bindings.states):
        return "send"
    answers = {"b": "bind a pane", "c": "copy"}
    body = paragraphs(f"{chat} is not bound to a pane.")
    likely = None
    if delivery.needs_new_chat:
        answers = {"o": "open a new pane"} | answers
        body = paragraphs("This needs a new chat.") + body
    elif likely := await desk.off_thread(lambda: desk.bindings.likely_pane(chat, delivery.run, desk.project.root)):
        answers = {"y": f"bind {likely.pane.id} and send"} | answers
        body += paragraphs(f"{ASSISTANTS[likely.assistant].name} in {likely.pane.id} ({likely.pane.place}) holds it.")
    elif not offer_panes and not was_bound:
        return "copy"
    answer = await desk.ask(Ask(f"Send to {chat}", body, answers))
    if answer == "y" and likely:
        await desk.off_thread(lambda: desk.bindings.bind(chat, likely.pane.id))
        return "send"
    if (answer == "o" and await _open_chat(desk, chat)) or (answer == "b" and await _bind_chat(desk, chat)):
        return "send"
    return "copy" if answer == "c" else None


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
    bindings = desk.bindings
    owners = {binding.pane: name for name, binding in bindings.all().items()}
    candidates = await desk.off_thread(bindings.candidates)
    candidates.sort(key=lambda candidate: (not candidate.assistant, candidate.pane.id in owners))
    choices = [_pane_choice(pane, assistant, owners.get(pane.id, ""), desk.look) for pane, assistant in candidates]
    if chat in owners.values():
        choices.append(Choice(Text("Unbind"), Text(), _UNBIND))
    if not choices:
        raise CannotError("tmux has no other pane; start your assistant in one first")
    picked = await desk.pick(f"Which pane is {chat}?", choices)
    if picked == _UNBIND:
        bindings.unbind(chat)
        desk.say(f"{chat} is no longer bound")
    elif picked:
        await desk.off_thread(lambda: bindings.bind(chat, picked))
        desk.say(f"{chat} is bound to {picked}")
    desk.look_at_chats()
    return picked not in (None, _UNBIND)


def _usual_assistant(desk: Desk) -> str:
    """The user's choice, else the project's only one. Where it has several, the user is asked."""
    named = [desk.project.chosen_assistant] if desk.project.chosen_assistant else desk.run.assistants
    named = named or [binding.assistant for binding in desk.bindings.all().values()]
    known = {each for name in named for each in ASSISTANTS if each in name and desk.project.settings.launch_of(each)}
    return known.pop() if len(known) == 1 else ""


async def _open_chat(desk: Desk, chat: str) -> bool:
    settings, typist = desk.project.settings, desk.courier.typist
    choices = [
        Choice(Text(ASSISTANTS[name].name), Text(" ".join(settings.launch_of(name)), desk.look.muted), name)
        for name in sorted(ASSISTANTS, key=lambda name: name not in desk.run.assistants)
        if settings.launch_of(name)
    ]
    if not (assistant := _usual_assistant(desk) or await desk.pick("Open which assistant?", choices)):
        return False
    desk.say(f"Starting {ASSISTANTS[assistant].name} for {chat}…")

    def start() -> str:
        assert typist
        binding = desk.bindings.open(chat, assistant, settings.launch_of(assistant), desk.project.root)
        return typist.await_start(binding, lambda: not desk.host.is_running)

    if fault := await desk.off_thread(start):
        raise CannotError(f"Not sent: {fault}")
    return True
