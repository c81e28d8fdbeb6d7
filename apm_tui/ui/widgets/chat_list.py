"""The list of chats, in a repository that has no framework."""

from collections.abc import Hashable

from rich.text import Text

from apm_tui.model import RunView
from apm_tui.model.chats import ChatRow
from apm_tui.support.plain import count, listed
from apm_tui.ui.widgets import subject
from apm_tui.ui.widgets.canvas import joined, spread
from apm_tui.ui.widgets.lists import RunRows, age
from apm_tui.ui.widgets.subject import Subject

_SIGNS = {"working": "●", "waiting": "?", "done": "◆", "stopped": "–"}
_STATES = {"working": "working", "waiting": "waits for you", "done": "has answered", "stopped": "stopped"}


class EarlierChats:
    """The row that stands for the chats that are folded away."""


_EARLIER = EarlierChats()


class ChatList(RunRows[ChatRow | EarlierChats]):
    empty = "No chats yet"

    def __init__(self) -> None:
        super().__init__("chats")
        self.shows_earlier = False

    @property
    def is_on_fold(self) -> bool:
        return self.current is _EARLIER

    @property
    def wanted_rows(self) -> int:
        return max(1, sum(1 + isinstance(item, ChatRow) for item in self.items))

    def key_of(self, item: ChatRow | EarlierChats) -> Hashable:
        return item.name if isinstance(item, ChatRow) else item

    def drawn_from(self, run: RunView) -> object:
        return run.chat_rows, run.logs if run.chat_rows else ()

    def listed(self) -> list[ChatRow | EarlierChats]:
        recent = [row for row in self.run.chat_rows if not row.is_folded]
        earlier = [row for row in self.run.chat_rows if row.is_folded]
        return [*recent, _EARLIER, *(earlier if self.shows_earlier else ())] if earlier else [*recent]

    def fold(self) -> None:
        self.shows_earlier = not self.shows_earlier
        self.replace(self.listed())

    def go_to(self, task_key: str) -> bool:
        """Select a chat that works on a task. Returns False if none is listed."""

        def is_wanted(item: ChatRow | EarlierChats | None) -> bool:
            return isinstance(item, ChatRow) and item.task_key == task_key

        return is_wanted(self.current) or self.select(is_wanted)

    def line(self, item: ChatRow | EarlierChats, width: int) -> Text:
        look = self.look
        if isinstance(item, EarlierChats):
            number = count(sum(row.is_folded for row in self.run.chat_rows), "earlier chat")
            return Text(f"{'▾' if self.shows_earlier else '▸'} {number}", look.muted)
        colours = {"working": look.accent, "waiting": f"bold {look.bad}", "done": look.warn if item.task_key else ""}
        sign = Text(_SIGNS[item.state], colours.get(item.state) or look.muted)
        badge = look.badge(self.flags[item.task_key] if item.task_key else ())
        return spread(joined(sign, item.title), joined(self._verdict(item), badge), width)

    def _verdict(self, row: ChatRow) -> Text:
        task = self.run.task(row.task_key) if row.task_key else None
        log = self.run.latest_log(task) if task else None
        if log and log.claim in ("partial", "failed"):
            return Text(log.status, self.look.warn)
        return self.look.standing(self.run.standing_of_task(row.task_key))

    def below(self, item: ChatRow | EarlierChats, width: int) -> Text | None:
        if isinstance(item, EarlierChats):
            return None
        facts = listed(_STATES[item.state], item.branch, item.assistant)
        return spread(Text(f"  {facts}", self.look.muted), Text(age(item.active_at), self.look.muted), width)

    def subject(self) -> Subject | None:
        row = self.current
        if not isinstance(row, ChatRow):
            return None
        if row.task_key and (task := self.run.task(row.task_key)):
            return subject.of_task(self.run, task)
        return Subject(row.name, row.title, row.pages, first=next(reversed(row.pages), None))
