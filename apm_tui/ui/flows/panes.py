"""Binding chats to terminal panes."""

from rich.text import Text

from apm_tui.assistants.known import assistants
from apm_tui.delivery.dispatch import Dispatcher
from apm_tui.ui.flows.base import CannotError, Flow
from apm_tui.ui.screens.dialogs import Choice, Picker


class Panes(Flow):
    @property
    def dispatcher(self) -> Dispatcher:
        if self.app.dispatcher is None:
            raise CannotError(f"Not inside tmux, so there is no pane to use; {self.key('copy')} copies")
        return self.app.dispatcher

    def _chat_in_view(self) -> str:
        bus, action = self.board.buses.current, self.board.next.current
        return bus.agent.name if bus and self.board.listing is self.board.buses else action.chat if action else ""

    async def bind(self) -> None:
        bindings, first = self.dispatcher.bindings(), self._chat_in_view()
        choices = [
            Choice(Text(chat), Text(bindings[chat].pane if chat in bindings else "not bound", self.look.muted), chat)
            for chat in sorted(self.run.chats, key=lambda chat: chat != first)
        ]
        if chat := await self.app.ask(Picker("Bind which agent?", choices)):
            await self.bind_chat(chat)

    async def bind_chat(self, chat: str) -> bool:
        dispatcher, look = self.dispatcher, self.look
        owners = {binding.pane: name for name, binding in dispatcher.bindings().items()}
        choices = []
        candidates = await self.app.off_thread(dispatcher.candidates)
        for pane, assistant in sorted(candidates, key=lambda pair: (not pair[1], pair[0].id in owners)):
            name = Text(assistants()[assistant].name, look.good) if assistant else Text("other", look.muted)
            left = Text.assemble(
                (f"{pane.id:<4} ", look.accent), name, f"  {pane.place}", (f"  {pane.folder}", look.muted)
            )
            preview = list(Text(Text.from_ansi(pane.screen).plain.rstrip() or " ", look.muted).split("\n"))
            choices.append(Choice(left, Text(owners.get(pane.id, ""), look.warn), pane.id, preview))
        choices += [Choice(Text("Unbind"), Text(), "unbind")] * (chat in owners.values())
        if not choices:
            raise CannotError("tmux has no other pane; start your assistant in one first")
        picked = await self.app.ask(Picker(f"Which pane is {chat}?", choices))
        if picked == "unbind":
            dispatcher.unbind(chat)
            self.say(f"{chat} is no longer bound")
        elif picked:
            await self.app.off_thread(lambda: dispatcher.bind(chat, picked))
            self.say(f"{chat} is bound to {picked}")
        self.app.look_at_chats()
        return picked not in (None, "unbind")

    def assistant(self) -> str:
        """The user's choice, else the project's, else that of a chat already bound."""
        named = [self.project.preference("assistant"), self.project.settings.assistant, *self.run.assistants]
        named += [binding.assistant for binding in self.dispatcher.bindings().values()]
        known = [each for each in assistants().values() if each.command]
        return next((each.id for name in named if name for each in known if each.id in name.lower()), "")

    async def open_chat(self, chat: str) -> bool:
        dispatcher = self.dispatcher
        choices = [
            Choice(Text(each.name), Text(each.command), each.id) for each in assistants().values() if each.command
        ]
        if not (assistant := self.assistant() or await self.app.ask(Picker("Open which assistant?", choices))):
            return False
        self.say(f"Starting {assistants()[assistant].name} for {chat}…")
        fault = await self.app.off_thread(
            lambda: dispatcher.open(chat, assistant, self.project.root, lambda: not self.app.is_running)
        )
        if fault:
            raise CannotError(f"Not sent: {fault}")
        return True

    async def jump(self) -> None:
        dispatcher, chat = self.dispatcher, self._chat_in_view()
        if chat not in await self.app.off_thread(dispatcher.states):
            raise CannotError(f"{chat or 'That agent'} is not bound to a pane; {self.key('bind')} binds it")
        await self.app.off_thread(lambda: dispatcher.multiplexer.focus(dispatcher.bindings()[chat].pane))
