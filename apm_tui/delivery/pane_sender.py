"""Types into a bound pane: look, paste, look, press Enter, look. No key is sent to a screen that was not read."""

import re
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from apm_tui.assistants import ASSISTANTS
from apm_tui.assistants.protocol import NEVER
from apm_tui.assistants.screen_text import Chat, ScreenText
from apm_tui.assistants.wording import pastes
from apm_tui.config.settings import Send
from apm_tui.delivery.bindings import Bindings, PaneState
from apm_tui.journal.facts import Binding
from apm_tui.multiplexers.protocol import MultiplexerError
from apm_tui.support.plain import digest, one_line

# In seconds.
SETTLING = 1.5  # some draw their input line first, and a trust dialog over it a moment later
ECHO = 5.0  # for a paste to show, and for Enter to clear it
_STARTING = 60
_REJECTION = 1.0
DYING = 0.3  # a chat that exits on our Enter may clear its input line first
_LOOK_AGAIN = 0.05

_PASTE_LABEL = re.compile(r"\[paste[^\]]*\]", re.I)
_AFTERWARDS = {
    "working": "it is working",
    "idle": "it took the text",
    "needs you": "it is asking you something",
    "unknown": "its screen is not recognised",
}


class Outcome(NamedTuple):
    result: Literal["sent", "queued", "pasted", "rejected", "not submitted", "ask", "refused", "unbound"]
    message: str


class _StopError(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


class PaneSender:
    def __init__(self, bindings: Bindings, settings: Send) -> None:
        self.bindings, self.settings = bindings, settings
        self._lock = threading.Lock()

    def send(
        self,
        chat: str,
        text: str,
        insist: bool = False,
        still_wanted: Callable[[], bool] = lambda: True,
        new_chat: bool = False,
    ) -> Outcome:
        """`insist` answers an earlier "ask"; it overrides no refusal."""
        with self._lock:
            if (binding := self.bindings.of(chat)) is None:
                return Outcome("unbound", f"{chat} is not bound to a pane")
            try:
                return _Sending(self, chat, binding, text).go(insist, still_wanted, new_chat)
            except _StopError as stop:
                return stop.outcome
            except MultiplexerError as error:
                return Outcome("refused", f"Not sent to {chat}: {error}")

    def await_start(self, binding: Binding, is_cancelled: Callable[[], bool] = lambda: False) -> str:
        """Returns why a chat that was just opened is not ready, if it is not."""
        name, deadline = ASSISTANTS[binding.assistant].name, time.monotonic() + _STARTING
        while time.monotonic() < deadline and not is_cancelled() and (pane_state := self.bindings.look(binding)):
            if pane_state.chat.state == "needs you":
                return f"{name} is asking you something; answer it, then send again"
            if pane_state.chat.state == "idle" and not pane_state.obstacle:
                return ""
            time.sleep(0.25)
        return f"{name} did not become ready"


class _Sending:
    def __init__(self, sender: PaneSender, name: str, binding: Binding, text: str) -> None:
        self.bindings, self.settings, self.multiplexer = sender.bindings, sender.settings, sender.bindings.multiplexer
        self.name, self.binding = name, binding
        self.assistant = ASSISTANTS.get(binding.assistant)
        self.parts = pastes(text, binding.assistant)
        self.text = "".join(self.parts).strip()
        self.is_typed = False

    def go(self, insist: bool, still_wanted: Callable[[], bool], new_chat: bool) -> Outcome:
        is_left_over = self.binding.pasted == digest(self.text)
        chat = self._look(is_left_over).chat if self.binding.used or is_left_over else self._settled()
        if new_chat and self.binding.used and not insist:
            return Outcome("ask", f"{self.name} needs a new chat, and its pane holds an earlier one")
        is_left_over = is_left_over and _ends_with(chat, self.text)
        if not is_left_over:
            self._require_room(chat, insist)
        if not still_wanted():
            return Outcome("refused", "Not sent: that message has changed or gone")
        if not is_left_over:
            self._paste()
        if not self.settings.submit:
            return Outcome("pasted", f"Pasted into {self.name}; press Enter there")
        return self._submit()

    def _look(self, holds_our_text: bool = False) -> PaneState:
        pane_state = self.bindings.look(self.binding, self.text if holds_our_text or self.is_typed else "")
        if pane_state is None:
            self.bindings.replace(self.name, self.binding, None)
            raise _StopError(Outcome("unbound", f"{self.name}'s pane is gone"))
        if pane_state.obstacle:
            raise self._refusal(pane_state.obstacle)
        return pane_state

    def _refusal(self, reason: str) -> _StopError:
        if self.is_typed:
            return _StopError(Outcome("not submitted", f"Not submitted to {self.name}: {reason}"))
        return _StopError(Outcome("refused", f"Not sent to {self.name}: {reason}"))

    def _settled(self) -> Chat:
        """A chat that we have not used may still be starting, so its screen has to stand still first."""
        signs = self.assistant.signs if self.assistant else None
        before, began = "", time.monotonic()
        since = began
        while True:
            pane_state, now = self._look(), time.monotonic()
            shown = "".join(ScreenText(pane_state.pane).lines)
            shown = _squeezed(re.sub(signs.decoration, "", shown) if signs else shown)
            if shown != before:
                before, since = shown, now
            is_long_at_work = pane_state.chat.state == "working" and now > began + 3 * SETTLING
            if now >= since + SETTLING or is_long_at_work:
                return pane_state.chat
            if now > began + 10 * SETTLING:
                raise self._refusal("its screen keeps changing")
            time.sleep(2 * _LOOK_AGAIN)

    def _require_room(self, chat: Chat, insist: bool) -> None:
        if chat.draft and chat.state != "unknown":
            raise self._refusal(f"it holds a draft, “{one_line(chat.draft, 30)}”")
        if chat.state == "working" and self.assistant and not self.assistant.queues_commands:
            if self.text.startswith(self.assistant.command_prefix):
                raise self._refusal(f"it is busy, and {self.assistant.name} cannot queue a command")
        if insist:
            return
        if chat.state == "working":
            raise _StopError(Outcome("ask", f"{self.name} is busy"))
        is_plain_reader = not self.assistant and chat.blank_at_cursor
        if chat.state == "unknown" and not is_plain_reader:
            raise _StopError(Outcome("ask", f"{self.name}'s screen is not recognised"))

    def _paste(self) -> None:
        for index, part in enumerate(self.parts):
            if index:
                self._await_echo("".join(self.parts[:index]))
            self.multiplexer.paste(self.binding.pane, part)
            self.is_typed = True
        self._amend(pasted=digest(self.text))
        time.sleep(self.settings.delay_ms / 1000)  # chats take an earlier Enter for a line break

    def _await_echo(self, typed: str) -> PaneState:
        """Until two looks running show just this text in the input line, and nothing else that would take a key."""
        deadline, good_looks = time.monotonic() + ECHO, 0
        while True:
            pane_state = self._look()
            good_looks = good_looks + 1 if _ends_with(pane_state.chat, typed) and not pane_state.chat.has_popup else 0
            if good_looks == 2:
                return pane_state
            if time.monotonic() > deadline:
                reason = (
                    "a popup is open" if pane_state.chat.has_popup else "its input line does not hold just our text"
                )
                raise self._refusal(reason)
            time.sleep(_LOOK_AGAIN)

    def _submit(self) -> Outcome:
        self.is_typed = True
        before = self._await_echo(self.text)
        pane_state = self._press_enter()
        if pane_state and self._became_a_line_break(before, pane_state):
            self._await_echo(self.text)
            pane_state = self._press_enter()
        if self._holds_our_text(pane_state):
            return Outcome("not submitted", f"Not submitted: the text waits in {self.name}. Send again to press Enter")
        if self._is_rejected():
            self._amend(pasted="")
            return Outcome("rejected", f"{self.name} does not know {self.text.split()[0]}")
        if self._has_exited():
            self._amend(pasted="")
            return Outcome("not submitted", f"Not delivered: {self.name}'s chat ended as it got the text")
        self._amend(pasted="", used=True, pids=tuple(program.pid for program in self.multiplexer.programs(before.pane)))
        if before.chat.state == "working":
            return Outcome("queued", f"Queued in {self.name}, behind its running turn")
        return Outcome(
            "sent", f"Sent to {self.name}; {_AFTERWARDS[pane_state.chat.state if pane_state else 'unknown']}"
        )

    def _press_enter(self) -> PaneState | None:
        """Returns the pane as soon as our text has left its input line, or as it is when the wait is over."""
        self.multiplexer.press_enter(self.binding.pane)
        deadline = time.monotonic() + ECHO
        while True:
            pane_state = self.bindings.look(self.binding, self.text)
            if not self._holds_our_text(pane_state) or time.monotonic() > deadline:
                return pane_state
            time.sleep(_LOOK_AGAIN)

    def _became_a_line_break(self, before: PaneState, after: PaneState) -> bool:
        """A chat that is short of processor time takes even a late Enter for a line break of the paste."""
        if not (self.assistant and self.assistant.signs):
            return False  # in a program that reads line by line, a submit looks just the same
        return self._holds_our_text(after) and _is_on_blank_row(after) and not _is_on_blank_row(before)

    def _holds_our_text(self, pane_state: PaneState | None) -> bool:
        return pane_state is not None and not pane_state.has_ended and _ends_with(pane_state.chat, self.text)

    def _has_exited(self) -> bool:
        time.sleep(DYING)
        pane_state = self.bindings.look(self.binding)
        return pane_state is None or pane_state.has_ended

    def _is_rejected(self) -> bool:
        """An earlier rejection may still be in view, so it counts only with no echo of the command below it."""
        signs, command = self.assistant.signs if self.assistant else None, self.text.split()[0]
        if signs is None or signs.rejection == NEVER or not command.startswith("/"):
            return False
        deadline = time.monotonic() + _REJECTION
        while (pane_state := self.bindings.look(self.binding)) and pane_state.chat.state == "idle":
            mentions = [line for line in pane_state.chat.last_said.split("\n") if command[1:] in line]
            is_rejected = bool(mentions and re.search(signs.rejection, mentions[-1]))
            if (mentions and not is_rejected) or time.monotonic() > deadline:
                return is_rejected
            time.sleep(_LOOK_AGAIN)
        return False

    def _amend(self, **changes: Any) -> None:
        self.binding = replace(self.binding, **changes)
        self.bindings.replace(self.name, self.binding, self.binding)


def _is_on_blank_row(pane_state: PaneState) -> bool:
    screen = ScreenText(pane_state.pane)
    return not _squeezed(screen.lines[screen.cursor_row])


def _ends_with(chat: Chat, text: str) -> bool:
    """Whether the input line holds our text alone. It may be too small for the start, or show a paste as a label."""
    pieces, ours = _PASTE_LABEL.split(_squeezed(chat.draft)), _squeezed(text)
    if chat.state == "unknown":  # then the draft is the cursor's whole row, with whatever prompt stands before it
        return bool(ours) and (pieces[-1].endswith(ours[-12:]) or (len(pieces[-1]) > 3 and ours.endswith(pieces[-1])))
    if len(pieces) == 1:
        return bool(pieces[0]) and ours.endswith(pieces[0])
    return _squeezed(chat.draft) == ours or (ours.startswith(pieces[0]) and ours.endswith(pieces[-1]))


def _squeezed(text: str) -> str:
    return re.sub(r"[\s│┃]", "", text)
