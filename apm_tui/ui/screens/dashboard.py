"""The main screen: which run is shown, which pane is active, and what the reader is about."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import Screen

from apm_tui.config.keymap import first_key
from apm_tui.model import ActionView, Page, RunView, WorkspaceView
from apm_tui.model.chats import CHATS
from apm_tui.ui.screens import pane_heights
from apm_tui.ui.screens.welcome import welcome_lines
from apm_tui.ui.widgets import subject
from apm_tui.ui.widgets.bars import Footer, Header
from apm_tui.ui.widgets.bus_list import BusList
from apm_tui.ui.widgets.canvas import Canvas, Label, joined
from apm_tui.ui.widgets.chat_list import ChatList
from apm_tui.ui.widgets.hints import WELCOME_HINTS, hints_for
from apm_tui.ui.widgets.lists import LogList, RunRows, TrackerList
from apm_tui.ui.widgets.next import Next
from apm_tui.ui.widgets.reader import ReaderPane
from apm_tui.ui.widgets.subject import Subject

WIDE = 100
SHORT = 16
_ROWS_TO_APPROVE_FROM = 8  # with fewer, the reader below a narrow list shows too little


class Dashboard(Screen[None], inherit_bindings=False):
    def __init__(self, keys: Mapping[str, str], coach: Callable[[RunView], str] | None) -> None:
        super().__init__()
        self.keys = keys
        self.header, self.next, self.footer = Header("header"), Next(), Footer(keys)
        self.chats, self.tracker, self.buses, self.logs = ChatList(), TrackerList(), BusList(), LogList()
        self.reader = ReaderPane(keys)
        self.welcome, self.hint, self.coach = Label(id="welcome"), Label(id="coach"), coach
        self._all_lists: list[RunRows[Any]] = [self.chats, self.tracker, self.buses, self.logs]
        self.column, self.away = Vertical(*self._all_lists, id="lists"), Label(id="away")
        self.question = Label(id="question")
        self.body = pane_heights.Body(self.column, self.reader, on_new_size=self._arrange)
        self.listing: RunRows[Any] = self.tracker
        self.is_reading = False
        self.workspace = WorkspaceView(root="")
        self.run: RunView | None = None
        self.pinned: Callable[[RunView], Subject | None] | None = None  # a subject that no list has selected
        self.is_carrying = False  # from a delivery until the user moves: the selection then follows the turn
        self.on_entry_clicked: Callable[[], object] = lambda: None
        self._is_painted = False
        self._fitted_to = (0, 0)

    @property
    def lists(self) -> list[RunRows[Any]]:
        """The three lists that the run has, in the order of their keys."""
        return [self.chats, self.tracker, self.logs] if self.has_class("chats") else self._all_lists[1:]

    @property
    def is_narrow(self) -> bool:
        return self.has_class("narrow")

    @property
    def is_on_stage(self) -> bool:
        return self.tracker.is_active and self.tracker.current is not None and self.tracker.current_task is None

    @property
    def page_in_focus(self) -> Page:
        """The page in the reader; or the next action's, where a narrow window hides the reader."""
        action = self.next.current
        if self.is_narrow and not self.is_reading and action and action.material:
            return action.material[0]
        return self.reader.page

    def compose(self) -> ComposeResult:
        yield from (self.header, self.next, self.question, self.away, self.welcome)
        yield self.body
        if self.coach:
            yield self.hint
        yield self.footer

    def on_mount(self) -> None:
        for pane in self._all_lists:
            pane.on_pick = partial(self.pick, pane)
        self.next.on_pick = lambda again: self.follow_next(read=again)
        self.reader.on_pick = lambda again: self.on_entry_clicked() if again else self.activate(reading=True)
        self._fit(*self.app.size)

    def on_resize(self, event: events.Resize) -> None:
        self._fit(*event.size)

    def _fit(self, width: int, height: int) -> None:
        if (width, height) == self._fitted_to:
            return
        self._fitted_to = (width, height)
        self.set_class(width < WIDE, "narrow")
        self.set_class(height < SHORT, "short")
        self.activate()

    def painted(self) -> None:
        """Fill the reader, now that the first frame is drawn."""
        self._is_painted = True
        self.read()

    def show(self, workspace: WorkspaceView, mode: str) -> None:
        before, known = self.run, {run.key for run in self.workspace.runs}
        # Where only the logs tell the states, the first frame could not know where to open.
        if (
            not self.workspace.has_logs
            and before
            and not before.logs
            and any(t.state == "unknown" for t in before.tasks)
        ):
            self.run = None
        self.workspace = workspace
        self.header.mode, self.header.workspace = mode, workspace

        def likeness(run: RunView) -> tuple[bool, ...]:
            if before is None:
                return ()
            # An archived run keeps its key under another id. From there, the next `init` is followed.
            is_successor = before.archived and run.key not in known and not run.archived
            return is_successor, run.key == before.key, (run.workflow, run.id) == (before.workflow, before.id)

        self.open_run(max(workspace.runs, key=likeness, default=None))

    @property
    def _is_empty(self) -> bool:
        run = self.run
        return run is None or bool(run.waiting_for) or (run.workflow == CHATS and not self.workspace.has_logs)

    def open_run(self, run: RunView | None) -> None:
        is_other = not run or not self.run or (run.key, run.id) != (self.run.key, self.run.id)
        self.run = self.header.run = run
        self.set_class(self._is_empty, "empty")
        if self._is_empty:
            self.welcome.show(*welcome_lines(self.workspace, run, first_key(self.keys["init"]), self.header.look))
            self.footer.hint(WELCOME_HINTS)
        self.header.redraw()
        if run is None:
            return
        if is_other:
            self.tracker.folded, self.next.current, self.pinned = {}, None, None
            self.tracker.shown = None
        had_tasks = not is_other and bool(self.tracker.items)
        turn = self.next.current and self.next.current.key
        self.next.show(run)
        for pane in self._all_lists:
            pane.show(run)
        if self.has_class("chats") != bool(run.chat_rows):
            self.set_class(bool(run.chat_rows), "chats")
            self.tracker.styles.height = None
            self.activate(self.lists[0])
        if not had_tasks:
            self._open_on_current(run)
        elif self.is_carrying and self.next.current and self.next.current.key != turn:
            # A narrow window has no room for the reader, and what has come back is there to be read.
            self.follow_next(read=self.is_narrow and self.next.current.kind in ("deliver-report", "accept"))
            self.is_carrying = True
        elif run.chat_rows and not turn and not self.is_reading:
            self.follow_next()
        self._arrange()
        self.read()

    def _open_on_current(self, run: RunView) -> None:
        stage = run.current_stage
        for state in ("review", "active", "blocked", "ready", "waiting"):
            if task := next((task for task in (stage.tasks if stage else ()) if task.state == state), None):
                self.tracker.go_to(task.key)
                break
        if self.next.current and self.next.current.material:
            self.follow_next()
        elif run.finished or run.archived:
            self.pinned = subject.of_run

    def activate(self, pane: RunRows[Any] | None = None, reading: bool | None = None) -> None:
        self.listing = pane or self.listing
        self.is_reading = self.is_reading if reading is None else reading
        self.set_class(self.is_reading, "reading")
        self.reader.set_class(self.is_reading, "active")
        self.reader.shows_cursor = self.is_reading
        self.reader.redraw()
        for each in self._all_lists:
            each.is_active = each is self.listing and not self.is_reading
            each.set_class(each is self.listing, "chosen")
            each.set_class(each.is_active, "active")
            each.redraw()
        self._arrange()
        self.advise()

    def _arrange(self) -> None:
        if self.run is None:
            return
        look, words, is_narrow = self.header.look, self.run.words, self.is_narrow
        titled = {self.chats: "Chats", self.tracker: words.tracker, self.buses: words.buses, self.logs: words.logs}
        names = [f"{number} {titled[pane]}" for number, pane in enumerate(self.lists, 1)]
        top, middle, bottom = self.lists
        for pane, name in zip(self.lists, names, strict=True):
            shown = names if is_narrow else [name]
            titles = [Text(each, "bold" if each == name else look.muted) for each in shown]
            pane.name_as(joined(*titles, gap="  "), self.tracker.flags_elsewhere() if pane is self.tracker else Text())
        height = self.body.rows
        if is_narrow:
            middle.styles.height = None
            self.set_class(pane_heights.share_narrow(self.listing, self.column, height), "peeking")
        else:
            pane_heights.release(self.column)
            pane_heights.share_wide(top, middle, bottom, height)

    def read(self, afresh: bool = False) -> None:
        if self.run and self._is_painted:
            found = self.pinned(self.run) if self.pinned else None
            self.reader.show(self.run, found or self.listing.subject() or subject.of_run(self.run), afresh)
        self.advise()

    def advise(self) -> None:
        """Update the footer and the demo's coach for the highlighted action, which is what the keys act on."""
        if self.run and not self._is_empty:
            self.footer.hint(hints_for(self.run, self.next.current, self.reader, self.is_reading))
        if self.run and self.coach:
            actions = sorted(self.run.actions, key=lambda action: action is not self.next.current)
            self.hint.show(Text(self.coach(replace(self.run, actions=tuple(actions))), self.hint.look.warn))

    def pin(self, make: Callable[[RunView], Subject | None], reading: bool = True) -> None:
        self.pinned, self.is_carrying = make, False
        self.activate(reading=reading or self.is_reading)
        self.read(afresh=True)

    def select_task(self, key: str, reading: bool | None = None) -> None:
        self.activate(self._go_to_task(key), reading)
        self.selected()

    def _go_to_task(self, key: str) -> RunRows[Any]:
        """Select a task in the lists, and return the one that shows it best."""
        self.tracker.go_to(key)
        return self.chats if self.chats.go_to(key) else self.tracker

    def selected(self) -> None:
        """Have the reader and Next's highlight follow the cursor of the active list."""
        self.pinned, self.is_carrying = None, False
        self.read(afresh=True)
        task, bus = self.reader.subject.task, self.buses.current if self.listing is self.buses else None
        actions = self.run.actions if self.run else ()
        own = [
            action
            for action in actions
            if (bus and action.agent == bus.agent.name) or (task and task.id in action.tasks)
        ]
        if own and self.next.current not in own:
            self.next.highlight(own[0])
            self.advise()

    def follow_next(self, read: bool = False) -> None:
        if self.run and (action := self.next.current):
            self.show_action(action, read)

    def is_showing(self, action: ActionView) -> bool:
        is_peeking = self.has_class("peeking") and self.reader.size.height >= _ROWS_TO_APPROVE_FROM
        is_visible = self.is_reading or not self.is_narrow or is_peeking
        return is_visible and any(page in self.reader.subject.pages for page in action.material)

    def show_action(self, action: ActionView, read: bool) -> None:
        assert self.run
        if tasks := self.run.tasks_of(action):
            self.activate(self._go_to_task(tasks[0].key))

        def latest(run: RunView) -> Subject | None:
            return next(
                (subject.of_action(run, each) for each in run.actions if each.message_id == action.message_id), None
            )

        self.pin(latest, reading=read)

    def pick(self, pane: RunRows[Any], again: bool = False) -> None:
        self.activate(pane, reading=False)
        self.selected()
        if again:
            self.open_row()

    def open_row(self) -> None:
        if self.is_on_stage and not self.pinned:
            self.fold()
        elif self.chats.is_active and self.chats.is_on_fold:
            self.chats.fold()
            self._arrange()
        else:
            self.activate(reading=True)

    def fold(self, folded: bool | None = None) -> None:
        self.tracker.fold(folded)
        self._arrange()

    def ask_in_passing(self, title: str, line: Text | None) -> None:
        """Show a question that does not take the keyboard. None hides it."""
        self.question.display = line is not None
        if line is not None:
            self.question.set_titles(Text(title, f"bold {self.header.look.warn}"))
            self.question.show(line)

    def redraw_all(self) -> None:
        for pane in self.query(Canvas):
            pane.redraw()
