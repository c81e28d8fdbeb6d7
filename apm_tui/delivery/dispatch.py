"""Bind chats to panes, and type into them: look, paste, look, press Enter once, look."""

import re
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from apm_tui.assistants import ASSISTANTS
from apm_tui.assistants.processes import assistant_in, is_shell
from apm_tui.assistants.screen import Chat, ChatState, read_chat
from apm_tui.config.settings import Send
from apm_tui.journal import Fact, Journal
from apm_tui.model import Frozen, Run
from apm_tui.multiplexers.protocol import Multiplexer, MultiplexerError, Pane
from apm_tui.support.plain import digest, one_line, printable

_SCOPE = "bindings"
_CONFIRM_SECONDS = 1.5
_START_SECONDS = 45
_LOOK_AGAIN = 0.05


class Binding(Frozen):
    pane: str
    identity: str
    assistant: str  # empty for a pane bound by hand
    at: float
    pasted: str = ""  # hash of our text that is still in its input line
    used: bool = False  # something was submitted to it


_BINDING = Fact("", Binding)  # one for each chat


class Outcome(NamedTuple):
    result: Literal["sent", "pasted", "not submitted", "ask", "refused", "unbound"]
    message: str


class _Sight(NamedTuple):
    chat: Chat
    obstacle: str  # why no key may be sent


class Dispatcher:
    def __init__(self, multiplexer: Multiplexer, journal: Journal, settings: Send) -> None:
        self.multiplexer, self.journal, self.settings = multiplexer, journal, settings
        self._sending = threading.Lock()
        self._read: dict[str, tuple[Pane, Chat]] = {}

    def bindings(self) -> dict[str, Binding]:
        return self.journal.items(_BINDING, _SCOPE)

    def _store(self, chat: str, binding: Binding | None) -> None:
        self.journal.put(_BINDING, binding, _SCOPE, chat)

    def _amend(self, chat: str, binding: Binding, **changes: object) -> None:
        """Unless the chat has been bound anew meanwhile."""

        def amended(stored: Binding | None) -> Binding | None:
            return stored.model_copy(update=changes) if stored and stored.at == binding.at else stored

        self.journal.update(_BINDING, amended, _SCOPE, chat)

    def unbind(self, chat: str) -> None:
        self._store(chat, None)

    def follow_handoffs(self, run: Run) -> None:
        """The pane of a chat that has handed off holds the old instance. One bound since then is its successor."""
        for action in (action for action in run.actions if action.kind == "resume-handoff"):
            if (binding := self.bindings().get(action.chat)) and binding.at < action.since <= time.time():
                self.unbind(action.chat)

    def candidates(self) -> list[tuple[Pane, str]]:
        """Every pane with its screen and its assistant, those that run one first."""
        panes = self.multiplexer.panes([pane.id for pane in self.multiplexer.panes()])
        found = [(pane, assistant_in(self.multiplexer.programs(pane))) for pane in panes]
        return sorted(found, key=lambda pair: not pair[1])

    def bind(self, chat: str, pane_id: str) -> Binding:
        pane = next((pane for pane in self.multiplexer.panes() if pane.id == pane_id), None)
        if pane is None:
            raise MultiplexerError(f"there is no other pane {one_line(pane_id)}; give an id such as %3")
        for other in [other for other, binding in self.bindings().items() if binding.pane == pane_id]:
            self.unbind(other)
        binding = Binding(
            pane=pane.id,
            identity=pane.identity,
            assistant=assistant_in(self.multiplexer.programs(pane)),
            at=time.time(),
        )
        self._store(chat, binding)
        return binding

    def states(self) -> dict[str, ChatState]:
        """Also drops the bindings whose pane is no longer the same."""
        if not (bindings := self.bindings()):
            return {}
        panes = {pane.id: pane for pane in self.multiplexer.panes([binding.pane for binding in bindings.values()])}
        states: dict[str, ChatState] = {}
        for chat, binding in bindings.items():
            if (pane := panes.get(binding.pane)) and pane.identity == binding.identity:
                states[chat] = self._chat(pane, binding).state
            elif self.bindings().get(chat) == binding:
                self.unbind(chat)
        return states

    def _chat(self, pane: Pane, binding: Binding) -> Chat:
        if pane.id not in self._read or self._read[pane.id][0] != pane:
            self._read[pane.id] = (pane, read_chat(pane, binding.assistant))
        return self._read[pane.id][1]

    def _look(self, binding: Binding, pasted: str = "") -> _Sight | None:
        """None if the pane is no longer the same."""
        pane = next((pane for pane in self.multiplexer.panes([binding.pane]) if pane.id == binding.pane), None)
        if pane is None or pane.identity != binding.identity:
            return None
        chat = read_chat(pane, binding.assistant, pasted)
        if pane.obstacle:
            return _Sight(chat, pane.obstacle)
        programs = self.multiplexer.programs(pane)
        running = assistant_in(programs)
        if not running and (is_shell(programs) or chat.at_shell):
            return _Sight(chat, "it is a shell, not a chat")
        if binding.assistant and running != binding.assistant:
            return _Sight(chat, f"{ASSISTANTS[binding.assistant].name} no longer runs there")
        return _Sight(chat, "it is asking you something" if chat.state == "needs you" else "")

    def send(
        self,
        chat: str,
        text: str,
        insist: bool = False,
        still_wanted: Callable[[], bool] = lambda: True,
        new_chat: bool = False,
    ) -> Outcome:
        """`insist` answers an earlier "ask"; it overrides no refusal."""
        with self._sending:
            if not still_wanted():
                return Outcome("refused", "Not sent: that message has changed or gone")
            try:
                if new_chat and not insist and chat in self.states() and self.bindings()[chat].used:
                    return Outcome("ask", f"{chat} needs a new chat, and its pane holds an earlier one")
                return self._send(chat, text, insist)
            except MultiplexerError as error:
                return Outcome("refused", f"Not sent to {chat}: {error}")

    def _send(self, name: str, text: str, insist: bool) -> Outcome:
        binding = self.bindings().get(name)
        if binding is None:
            return Outcome("unbound", f"{name} is not bound to a pane")
        text = printable(text).replace("\t", " ").strip()
        # Only known assistants are sure to take a newline in a paste as text rather than as Enter.
        text = text if binding.assistant else " ".join(text.split())
        if (seen := self._look(binding, text if binding.pasted == digest(text) else "")) is None:
            self.unbind(name)
            return Outcome("unbound", f"{name}'s pane is gone")
        chat, obstacle = seen
        if obstacle:
            return Outcome("refused", f"Not sent to {name}: {obstacle}")
        if not (binding.pasted == digest(text) and _holds(chat, text)):
            if chat.draft and chat.state != "unknown":
                return Outcome("refused", f"Not sent to {name}: it holds a draft, “{one_line(chat.draft, 30)}”")
            is_plain_reader = not binding.assistant and chat.blank_at_cursor
            if not insist and (chat.state == "working" or (chat.state == "unknown" and not is_plain_reader)):
                return Outcome(
                    "ask", f"{name} is busy" if chat.state == "working" else f"{name}'s screen is not recognised"
                )
            self.multiplexer.paste(binding.pane, text)
            self._amend(name, binding, pasted=digest(text))
            time.sleep(self.settings.delay_ms / 1000)
        if not self.settings.submit:
            return Outcome("pasted", f"Pasted into {name}; press Enter there")
        return self._submit(name, binding, text)

    def _submit(self, name: str, binding: Binding, text: str) -> Outcome:
        if (seen := self._look(binding, text)) is None or seen.obstacle:
            return Outcome("not submitted", f"Not submitted to {name}: {seen.obstacle if seen else 'its pane is gone'}")
        if seen.chat.state != "unknown" and seen.chat.draft and not _shows_part(seen.chat, text):
            return Outcome("not submitted", f"Not submitted to {name}: other text has joined ours in its input line")
        self.multiplexer.press_enter(binding.pane)
        deadline = time.monotonic() + _CONFIRM_SECONDS
        while True:
            time.sleep(_LOOK_AGAIN)
            seen = self._look(binding, text)
            if seen is None or not _shows_part(seen.chat, text):
                self._amend(name, binding, pasted="", used=True)
                return Outcome("sent", f"Sent to {name}; " + _AFTERWARDS[seen.chat.state if seen else "unknown"])
            if time.monotonic() > deadline:
                return Outcome("not submitted", f"Not submitted: the text waits in {name}. Send again to press Enter")

    def open(self, chat: str, assistant: str, folder: Path, cancelled: Callable[[], bool] = lambda: False) -> str:
        """Start an assistant in a new pane and bind it. Returns why it is not ready, if it is not."""
        command = ASSISTANTS[assistant].launch[0]
        binding = self.bind(chat, self.multiplexer.open([command], folder)).model_copy(update={"assistant": assistant})
        self._store(chat, binding)
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline and not cancelled() and (seen := self._look(binding)):
            if seen.chat.state == "needs you":
                return f"{command} is asking you something; answer it, then send again"
            if seen.chat.state == "idle" and not seen.obstacle:
                return ""
            time.sleep(0.25)
        return f"{command} did not become ready"


_AFTERWARDS = {
    "working": "it is working",
    "idle": "it took the text",
    "needs you": "it is asking you something",
    "unknown": "its screen is not recognised",
}


def _holds(chat: Chat, text: str) -> bool:
    """Whether the input line has our text and nothing else. A long paste is shown as a label."""
    draft, ours = _squeezed(chat.draft), _squeezed(text)
    is_label = draft.lower().startswith("[paste") and draft.endswith("]") and (len(text) > 150 or "\n" in text)
    return is_label or draft == ours


def _shows_part(chat: Chat, text: str) -> bool:
    """An input line may be too small for all of our text."""
    return _holds(chat, text) or (
        bool(chat.draft) and chat.state != "unknown" and _squeezed(chat.draft) in _squeezed(text)
    )


def _squeezed(text: str) -> str:
    return re.sub(r"[\s│┃]", "", text)
