"""Binding chats to terminal panes."""

from typing import Literal

from rich.text import Text

from apm_tui.assistants import ASSISTANTS
from apm_tui.delivery.deliverer import Delivery
from apm_tui.delivery.opening import chats_needed, likely_assistants, open_all
from apm_tui.multiplexers.protocol import Pane
from apm_tui.ui.actions.context import ActionContext, CannotError
from apm_tui.ui.screens.dialogs import Ask, Choice
from apm_tui.ui.widgets.look import Look
from apm_tui.ui.widgets.text_view import paragraphs

_UNBIND = "unbind"
_STARTING_SECONDS = 60


async def bind(context: ActionContext) -> None:
    bound, first = context.bindings.all(), _chat_in_view(context)
    choices = [
        Choice(Text(chat), Text(bound[chat].pane if chat in bound else "not bound", context.look.muted), chat)
        for chat in sorted(context.run.chats, key=lambda chat: chat != first)
    ]
    if chat := await context.pick("Bind which agent?", choices):
        await _bind_chat(context, chat)


async def jump(context: ActionContext) -> None:
    bindings, chat = context.bindings, _chat_in_view(context)
    if chat not in await context.off_thread(bindings.statuses):
        raise CannotError(f"{chat or 'That agent'} is not bound to a pane; {context.key('bind')} binds it")
    await context.off_thread(lambda: bindings.multiplexer.focus(bindings.all()[chat].pane))


async def choose_route(context: ActionContext, delivery: Delivery, offer_panes: bool) -> Literal["send", "copy"] | None:
    """It is "send" once a pane is ready, and None if the user gives up."""
    chat = delivery.chat
    if context.deliverer.bindings is None or chat == "shell":
        return "copy"
    context.bindings.follow_handoffs(context.run)
    was_bound = context.deliverer.is_bound(chat)
    if was_bound and chat in await context.off_thread(context.bindings.statuses):
        return "send"
    answers = {"b": "bind a pane", "c": "copy"}
    body = paragraphs(f"{chat} is not bound to a pane.")
    likely = None
    if delivery.needs_new_chat:
        answers = {"o": "open a new pane"} | answers
        body = paragraphs("This needs a new chat.") + body
    elif likely := await context.off_thread(lambda: context.bindings.likely_pane(chat, delivery.run)):
        answers = {"y": f"bind {likely.pane.id} and send"} | answers
        body += paragraphs(f"{ASSISTANTS[likely.assistant].name} in {likely.pane.id} ({likely.pane.place}) holds it.")
    elif not offer_panes and not was_bound:
        return "copy"
    answer = await context.ask(Ask(f"Send to {chat}", body, answers))
    if answer == "y" and likely:
        await context.off_thread(lambda: context.bindings.bind(chat, likely.pane.id))
        return "send"
    if (answer == "o" and await _open_chat(context, chat)) or (answer == "b" and await _bind_chat(context, chat)):
        return "send"
    return "copy" if answer == "c" else None


def _chat_in_view(context: ActionContext) -> str:
    board = context.board
    if board.listing is board.buses and board.buses.current:
        return board.buses.current.agent.name
    return board.next.current.chat if board.next.current else ""


def _pane_choice(pane: Pane, assistant: str, owner: str, look: Look) -> Choice:
    name = Text(ASSISTANTS[assistant].name, look.good) if assistant else Text("other", look.muted)
    left = Text.assemble((f"{pane.id:<4} ", look.accent), name, f"  {pane.place}", (f"  {pane.folder}", look.muted))
    preview = list(Text(Text.from_ansi(pane.screen).plain.rstrip() or " ", look.muted).split("\n"))
    return Choice(left, Text(owner, look.warn), pane.id, preview)


async def _bind_chat(context: ActionContext, chat: str) -> bool:
    bindings = context.bindings
    owners = {binding.pane: name for name, binding in bindings.all().items()}
    candidates = await context.off_thread(bindings.candidates)
    candidates.sort(key=lambda candidate: (not candidate.assistant, candidate.pane.id in owners))
    choices = [_pane_choice(pane, assistant, owners.get(pane.id, ""), context.look) for pane, assistant in candidates]
    if chat in owners.values():
        choices.append(Choice(Text("Unbind"), Text(), _UNBIND))
    if not choices:
        raise CannotError("tmux has no other pane; start your assistant in one first")
    picked = await context.pick(f"Which pane is {chat}?", choices)
    if picked == _UNBIND:
        bindings.unbind(chat)
        context.say(f"{chat} is no longer bound")
    elif picked:
        await context.off_thread(lambda: bindings.bind(chat, picked))
        context.say(f"{chat} is bound to {picked}")
    context.engine.look_at_chats()
    return picked not in (None, _UNBIND)


async def open_chats(context: ActionContext) -> None:
    run, deliverer = context.run, context.deliverer
    with context.delivering():
        await context.off_thread(context.bindings.statuses)
        if not (chats := [chat for chat in chats_needed(run) if not deliverer.is_bound(chat)]):
            raise CannotError("Every chat that this stage needs has its pane already")
        if not (assistant := await _assistant_to_open(context)):
            return
        context.say(f"Starting {ASSISTANTS[assistant].name} for {', '.join(chats)}…", seconds=_STARTING_SECONDS)
        faults = await context.off_thread(
            lambda: open_all(deliverer, run, chats, assistant, lambda: not context.host.is_running)
        )
    context.engine.look_at_chats()
    opened = (
        f"Opened {', '.join(chats)}; {context.key('jump')} jumps to one, {context.key('send_all')} sends their prompts"
    )
    context.say("; ".join(faults) or opened, is_trouble=bool(faults))


async def _assistant_to_open(context: ActionContext) -> str | None:
    """The usual one. Where there are several, the user is asked."""
    settings, likely = context.project.settings, likely_assistants(context.deliverer, context.run)
    if not likely:
        raise CannotError("No assistant is installed here. For another command, set `launch` in your settings")
    if len(likely) == 1:
        return likely[0]
    choices = [
        Choice(Text(ASSISTANTS[name].name), Text(" ".join(settings.launch_of(name)), context.look.muted), name)
        for name in likely
    ]
    chosen: str | None = await context.pick("Open which assistant?", choices)
    return chosen


async def _open_chat(context: ActionContext, chat: str) -> bool:
    if not (assistant := await _assistant_to_open(context)):
        return False
    context.say(f"Starting {ASSISTANTS[assistant].name} for {chat}…")

    def start() -> str:
        assert context.deliverer.sender
        binding = context.bindings.open(chat, assistant, context.project.settings.launch_of(assistant))
        return context.deliverer.sender.await_start(binding, lambda: not context.host.is_running)

    if fault := await context.off_thread(start):
        raise CannotError(f"Not sent: {fault}")
    return True
