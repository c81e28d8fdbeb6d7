"""Whose turn it is. The highlighted row is what the carrying keys act on."""

from collections.abc import Callable, Mapping

from rich.text import Text
from textual import events

from apm_tui.model import ActionView, RunView
from apm_tui.ui.widgets.base_branch import base_trouble
from apm_tui.ui.widgets.canvas import Canvas, fitted, joined, spread, wrapped
from apm_tui.ui.widgets.lists import age
from apm_tui.ui.widgets.review.summary import times_in_words

_MOST_ACTIONS = ((30, 5), (16, 3), (0, 1))  # from this height, so many
_NEW_CHAT = " (new chat)"


class Next(Canvas):
    run: RunView | None = None

    def __init__(self) -> None:
        super().__init__("next")
        self.current: ActionView | None = None
        self.on_pick: Callable[[bool], object] = lambda again: None
        self.relay_notes: Mapping[str, Text] = {}  # what automatic relay does with each action, by its key
        self._row_actions: list[ActionView] = []

    def show(self, run: RunView) -> None:
        """Show a run's actions. The highlight moves only if its action has gone, or is delivered and another came."""
        before = {action.key for action in self.run.actions} if self.run else set()
        old, self.run = self.current, run
        same = [action for action in run.actions if old and action.key == old.key]
        same += [action for action in run.actions if old and action.message_id == old.message_id]
        arrived = [action for action in run.actions if action.pending and action.key not in before]
        stays = same and (same[0].pending or (old and not old.pending and not arrived))
        self.current = same[0] if stays else next(iter(run.actions), None)
        self.redraw()

    def highlight(self, action: ActionView) -> None:
        self.current = action
        self.redraw()

    def move(self, by: int) -> None:
        if self.run and self.current:
            self.highlight(self.run.actions[(self.run.actions.index(self.current) + by) % len(self.run.actions)])

    def draw(self, width: int, height: int) -> list[Text]:
        if not self.run or not self.current:
            self.set_titles(Text("Next", "bold"))
            self.set_height(1)
            is_over_red = self.run and self.run.finished and base_trouble(self.run)
            return [Text(f" {self._why_empty()}", self.look.bad if is_over_red else self.look.muted)]
        actions, position = self.run.actions, self.run.actions.index(self.current)
        most = next(rows for least, rows in _MOST_ACTIONS if self.app.size.height >= least)
        first = max(0, position - most + 1)
        shown = actions[first : first + most]
        more = f"{position + 1} of {len(actions)}" if len(actions) > most else ""
        self.set_titles(joined(Text("Next", "bold"), Text(more, self.look.muted), gap="  "))
        rows = [
            (action, row)
            for action in shown
            for row in self._rows(self.run, action, shown, width) + self._relay_rows(action, width)
        ]
        self._row_actions = [action for action, _ in rows]
        self.set_height(len(rows))
        return [row for _, row in rows]

    def _relay_rows(self, action: ActionView, width: int) -> list[Text]:
        note = self.relay_notes.get(action.key) if action.pending else None
        return wrapped(note, width, Text("  "))[:2] if note else []

    def _why_empty(self) -> str:
        if self.run and self.run.archived:
            return "This run is over; apm-tui init starts the next"
        if self.run and self.run.finished:
            return f"This run is over, but {trouble}" if (trouble := base_trouble(self.run)) else "This run is over"
        if self.run and self.run.chat_rows:
            return "No change waits for you"
        busy = dict.fromkeys(task.agent for task in (self.run.tasks if self.run else ()) if task.state == "active")
        return f"Nothing to carry; waiting for {', '.join(busy)}" if busy else "Nothing to carry"

    def _rows(self, run: RunView, action: ActionView, shown: tuple[ActionView, ...], width: int) -> list[Text]:
        look, is_current = self.look, action is self.current
        mark = Text("▶ " if is_current else "  ", look.accent)
        if action.pending and (sent := run.open_return(action)):
            said = f"back with {action.agent} for {age(sent.at)}: {', '.join(action.tasks)}"
            return [spread(Text.assemble(mark, (said, look.muted)), self._marks(run, action, width) + " ", width)]
        if not action.pending:
            where = f"with {action.chat}" if action.progress == "delivered" else "held"
            where = "passed" if action.progress == "passed" else f"{where} for {age(action.progress_at)}"
            said = f"{where}: {', '.join(action.tasks) or action.text}"
            return [joined(Text.assemble(mark, (said, look.muted)), self._marks(run, action, width), gap="  ")]
        if action.kind == "accept":
            row = Text.assemble(mark, ("accept", f"bold {look.accent}"), "  ", action.summary)
            row = spread(row, self._marks(run, action, width) + " ", width)
            row.stylize(look.selected if is_current else "")
            return [row]
        chat = Text.assemble((action.chat, f"bold {look.accent}"), (_NEW_CHAT if action.new_chat else "", look.warn))
        command, summary = Text(action.text, "bold" if is_current else ""), Text(action.summary, look.muted)
        if action.doubt:
            doubt = Text.assemble(("needs a look", f"bold {look.warn}"), f": {action.summary}, but {action.doubt}")
            rows = wrapped(doubt, width, mark)[: 3 if is_current else 1]
            return [fitted(row, width) for row in rows]
        right = (
            joined(self._marks(run, action, width), Text(age(action.since) if width > 50 else "", look.muted), gap="  ")
            + " "
        )
        chat_width = max(
            Text(each.chat + _NEW_CHAT if each.new_chat else each.chat).cell_len for each in shown if each.pending
        )
        command_width = max(Text(each.text).cell_len for each in shown if each.pending)
        if chat_width + command_width + right.cell_len + 34 <= width:
            columns = joined(fitted(chat, chat_width), fitted(command, command_width), summary, gap="  ")
            rows = [spread(Text.assemble(mark, columns), right, width)]
        else:
            rows = [spread(Text.assemble(mark, joined(chat, summary, gap="  ")), right, width)]
            rows += [fitted(row, width) for row in wrapped(command, width, Text("  "))] if is_current else []
        for row in rows if is_current else ():
            row.stylize(look.selected)
        return rows

    def _marks(self, run: RunView, action: ActionView, width: int) -> Text:
        look = self.look
        approval = {"approved": Text("approved", look.code), "stale": Text("approval stale", look.warn)}
        notes = ["copied"] if action.progress == "copied" else []
        if action.has_change_request:
            notes = ["changes asked"]
        if action.kind != "deliver-task" and (times := run.times_returned(action)):
            notes.append(f"sent back {times_in_words(times)}")
        if action.inferred and action.pending:
            notes.append("inferred")
        marks = [approval.get(action.approval, Text()), *(Text(note, look.muted) for note in notes)]
        shown = [mark for mark in marks if mark][: 3 if width > 76 else 1]
        verdict = joined(look.standing(run.standing_of_report(action)), look.badge(run.urgent_flags_on(action)))
        return joined(verdict, *shown, gap="  ")

    def clicked(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y < len(self._row_actions) and self.current:
            again = self._row_actions[offset.y] is self.current
            self.highlight(self._row_actions[offset.y])
            self.on_pick(again)
