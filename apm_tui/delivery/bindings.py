"""Which chat is in which pane, and what it is doing there."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from apm_tui.assistants import ASSISTANTS
from apm_tui.assistants.processes import assistant_in, is_shell
from apm_tui.assistants.protocol import ChatState
from apm_tui.assistants.screen import read_chat
from apm_tui.assistants.screen_text import Chat, ScreenText
from apm_tui.delivery.neighbours import foreign_project
from apm_tui.journal import Journal
from apm_tui.journal.facts import BINDING, BINDINGS_SCOPE, Binding
from apm_tui.model import Run
from apm_tui.multiplexers.protocol import Multiplexer, MultiplexerError, Pane
from apm_tui.support.plain import one_line

ENDED = "its chat has ended"


class Candidate(NamedTuple):
    pane: Pane
    assistant: str


class PaneState(NamedTuple):
    """A bound pane at one moment."""

    pane: Pane
    chat: Chat
    obstacle: str  # why no key may be sent
    has_ended: bool = False  # the chat's program is no longer there


class ChatStatus(NamedTuple):
    """What polling tells of a bound chat."""

    state: ChatState
    trouble: str = ""  # why it cannot go on by itself


class Bindings:
    def __init__(self, multiplexer: Multiplexer, journal: Journal, root: Path) -> None:
        self.multiplexer, self.journal, self.root = multiplexer, journal, root
        self._last_read: dict[str, PaneState] = {}  # by pane: most looks find the screen unchanged

    def all(self) -> dict[str, Binding]:
        return self.journal.items(BINDING, BINDINGS_SCOPE)

    def of(self, chat: str) -> Binding | None:
        return self.journal.get(BINDING, BINDINGS_SCOPE, chat)

    def bind(self, chat: str, pane_id: str, expected: str = "") -> Binding:
        """`expected` names an assistant that is still starting there."""
        pane = next((pane for pane in self.multiplexer.panes() if pane.id == pane_id), None)
        if pane is None:
            raise MultiplexerError(f"there is no other pane {one_line(pane_id)}; give an id such as %3")
        if not expected and (other_project := foreign_project(Path(pane.folder), self.root)):
            raise MultiplexerError(f"{pane.id} works in another project, {other_project}")
        for other, binding in self.all().items():
            if binding.pane == pane_id:
                self.unbind(other)
        programs = self.multiplexer.programs(pane)
        binding = Binding(
            pane=pane.id,
            identity=pane.identity,
            assistant=expected or assistant_in(programs),
            at=time.time(),
            pids=tuple(program.pid for program in programs),
        )
        self.journal.put(BINDING, binding, BINDINGS_SCOPE, chat)
        return binding

    def open(self, chat: str, assistant: str, command: Sequence[str]) -> Binding:
        """Start an assistant in a new pane, and bind the chat to it."""
        return self.bind(chat, self.multiplexer.open(command, self.root, f"{self.root.name}: {chat}"), assistant)

    def unbind(self, chat: str) -> None:
        self.journal.put(BINDING, None, BINDINGS_SCOPE, chat)

    def replace(self, chat: str, binding: Binding, replacement: Binding | None) -> None:
        """Replace a chat's binding, unless the chat has been bound anew meanwhile."""

        def replaced(stored: Binding | None) -> Binding | None:
            return replacement if stored and stored.at == binding.at else stored

        self.journal.update(BINDING, replaced, BINDINGS_SCOPE, chat)

    def follow_handoffs(self, run: Run) -> None:
        """The pane of a chat that has handed off holds the old instance. One bound since then is its successor."""
        for action in (action for action in run.actions if action.kind == "resume-handoff"):
            if (binding := self.of(action.chat)) and binding.at < action.since <= time.time():
                self.replace(action.chat, binding, None)

    def candidates(self) -> list[Candidate]:
        """Every pane that is not another project's, with its screen."""
        own = [pane.id for pane in self.multiplexer.panes() if not foreign_project(Path(pane.folder), self.root)]
        panes = [pane for pane in self.multiplexer.panes(own) if pane.id in own]
        return [Candidate(pane, assistant_in(self.multiplexer.programs(pane))) for pane in panes]

    def likely_pane(self, chat: str, run: Run) -> Candidate | None:
        """The one free pane in this project that shows the user's messages to this chat, and to no other."""
        taken = {binding.pane for binding in self.all().values()}
        holding = [
            candidate
            for candidate in self.candidates()
            if candidate.assistant
            and candidate.pane.id not in taken
            and Path(candidate.pane.folder).is_relative_to(self.root)
            and _chats_shown(candidate.pane, run) == [chat]
        ]
        return holding[0] if len(holding) == 1 else None

    def statuses(self) -> dict[str, ChatStatus]:
        """Look at each bound chat, and drop the bindings whose pane is no longer the same."""
        if not (bindings := self.all()):
            return {}
        panes = {pane.id: pane for pane in self.multiplexer.panes([binding.pane for binding in bindings.values()])}
        statuses = {}
        for chat, binding in bindings.items():
            pane = panes.get(binding.pane)
            if pane is None or pane.identity != binding.identity:
                self.replace(chat, binding, None)
                continue
            if pane.id not in self._last_read or self._last_read[pane.id].pane != pane:
                self._last_read[pane.id] = PaneState(pane, read_chat(pane, binding.assistant), "")
            read = _with_own_state(self._last_read[pane.id].chat, binding.assistant, binding.pids)
            has_ended = pane.is_dead or (binding.used and binding.pids and not _is_any_running(binding.pids))
            statuses[chat] = ChatStatus(read.state, ENDED if has_ended and read.state == "unknown" else read.trouble)
        return statuses

    def last_output_at(self) -> float:
        """When a bound pane last printed something, to within some seconds. It starts no process."""
        ttys = (self._last_read.get(binding.pane) for binding in self.all().values())
        try:
            return max((os.stat(read.pane.tty if read else "").st_mtime for read in ttys), default=0)
        except OSError:  # a pane that is gone, or was never looked at
            return time.time()

    def look(self, binding: Binding, pasted: str = "") -> PaneState | None:
        """Read a bound pane now. Returns None if the pane is no longer the same."""
        pane = next((pane for pane in self.multiplexer.panes([binding.pane]) if pane.id == binding.pane), None)
        if pane is None or pane.identity != binding.identity:
            return None
        programs = [] if pane.obstacle else self.multiplexer.programs(pane)
        running, pids = assistant_in(programs), [program.pid for program in programs]
        chat = _with_own_state(read_chat(pane, binding.assistant, pasted), binding.assistant, pids)
        obstacle = ""
        if pane.obstacle:
            obstacle = pane.obstacle
        elif chat.at_shell or (not running and is_shell(programs)):
            obstacle = "it is in shell mode" if running else "it is a shell, not a chat"
        elif binding.assistant and running != binding.assistant:
            obstacle = f"{ASSISTANTS[binding.assistant].name} no longer runs there"
        elif chat.state == "needs you":
            obstacle = "it is asking you something"
        is_replaced = running != binding.assistant if binding.assistant else is_shell(programs)
        return PaneState(pane, chat, obstacle, has_ended=pane.is_dead or (is_replaced and not pane.obstacle))


def _with_own_state(chat: Chat, assistant: str, pids: Sequence[int]) -> Chat:
    """A status file outranks the screen, but it does not know of menus: only a visible input line can be idle."""
    state = ASSISTANTS[assistant].own_state(pids) if assistant in ASSISTANTS else None
    if state == "needs you" or (state and chat.state in ("idle", "working")):
        return chat._replace(state=state)
    return chat


def _chats_shown(pane: Pane, run: Run) -> list[str]:
    """By the user's own messages, which are marked at the left. An answer may name any agent's command."""
    said = [match[1] for line in ScreenText(pane).lines if (match := re.match(r" {0,2}[❯›>┃] +[/$]?(.*)", line))]
    return [
        chat
        for chat, signs in run.chat_signs.items()
        if any(f"{message} ".startswith(f"{sign} ") for message in said for sign in signs)
    ]


def _is_any_running(pids: tuple[int, ...]) -> bool:
    from psutil import pid_exists  # loaded with the first bound chat

    return any(map(pid_exists, pids))
