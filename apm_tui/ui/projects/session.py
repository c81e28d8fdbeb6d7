"""Joins the monitor of all projects to the list: its events become what is drawn, and keys act on a project."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rich.text import Text
from textual import events

from apm_tui.config.keymap import shown
from apm_tui.engine.events import Crashed, Trouble
from apm_tui.engine.projects.calling import ProjectNeedsUser
from apm_tui.engine.projects.monitor import MonitorEvent, ProjectsChanged, ProjectsMonitor
from apm_tui.project.registry import forget
from apm_tui.project.summary import ProjectSummary, save_summaries
from apm_tui.support.plain import listed, one_line
from apm_tui.ui.attention import Attention
from apm_tui.ui.projects import BACK_TO_LIST
from apm_tui.ui.projects.screen import ProjectsScreen
from apm_tui.ui.projects.visiting import visit
from apm_tui.ui.screens.dialogs import Ask, Dialog, Pager
from apm_tui.ui.themed import ThemedApp
from apm_tui.ui.widgets.rows import movement
from apm_tui.ui.widgets.text_view import Preface, paragraphs

_AGE_SECONDS = 60
_KEYS = {
    "down": "Down",
    "up": "Up",
    "open": "Open the project's dashboard",
    "projects": "In that dashboard: come back here",
    "dismiss": "Forget the project; its journal is kept",
    "suspend": "Suspend",
    "quit": "Quit",
}
_ABOUT = (
    "▶ it needs you, in these chats  ⚑ flags to look at  ! something cannot be read",
    " ",
    "The list runs no check and sends nothing. A claim that awaits your check is pending until you open its project.",
)


class ProjectsSession:
    def __init__(self, app: ThemedApp, board: ProjectsScreen, dashboard_options: Sequence[str]) -> None:
        self.app, self.board, self.dashboard_options = app, board, dashboard_options
        self.monitor = ProjectsMonitor(app.settings, board.summaries, self._post)
        self._action_of = {key: name for name, keys in board.keys.items() for key in keys.split(",")}
        self._visited: Path | None = None  # the project whose dashboard has the terminal

    def start(self) -> None:
        self.board.rows.on_pick = lambda again: self._open() if again else self.board.move(0)
        self.app.set_interval(_AGE_SECONDS, self.board.rows.redraw)
        self.monitor.start()

    def stop(self) -> None:
        self.monitor.stop()
        save_summaries(self.monitor.summaries)

    async def press(self, event: events.Key) -> None:
        app, board, action = self.app, self.board, self._action_of.get(event.key, "")
        if action == "suspend" and not event.is_printable:
            app.action_suspend_process()
        elif isinstance(app.screen, Dialog):
            await app.screen.press(event, action)
        elif action:
            board.footer.say("")
            if by := movement(action, board.rows.size.height):
                board.move(by)
            elif action == "open":
                self._open()
            elif action == "dismiss" and board.rows.current:
                await self._ask_to_forget(board.rows.current)
            elif action == "help":
                await app.push_screen(Pager("Keys", preface=self._help(), classes=""))
            elif action == "quit":
                app.exit()

    def _open(self) -> None:
        if (summary := self.board.rows.current) is None:
            return
        if summary.problem:
            self.board.footer.say(f"{one_line(summary.name)} is {summary.problem}", is_trouble=True)
            return
        self.board.move(0)
        self.app.attention.restore_title()
        with self.app.suspend():
            self._visited = Path(summary.root)
            status = visit(summary.root, self.dashboard_options)
            self._visited = None
        if status == BACK_TO_LIST:
            self.monitor.look_now()
            self._show_summaries()
        else:  # the user has quit, or the dashboard has printed why it ended
            self.app.exit(return_code=status)

    async def _ask_to_forget(self, summary: ProjectSummary) -> None:
        def take_answer(answer: str | None) -> None:
            if answer != "y":
                return
            try:
                forget(Path(summary.root))
            except OSError as error:
                self.board.footer.say(f"Not forgotten: {error}", is_trouble=True)
                return
            self.monitor.look_now()
            self.board.footer.say(f"Forgot {one_line(summary.name)}; its journal is kept")

        body = paragraphs(
            one_line(summary.root, 1_000), "Its journal is kept. It is listed again when you next open it."
        )
        await self.app.push_screen(Ask(f"Forget {summary.name}?", body, {"y": "forget"}), take_answer)

    def _help(self) -> Preface:
        keys, accent = self.board.keys, self.board.header.look.accent
        rows: Preface = [
            (Text(f"{' '.join(shown(keys[name])[:2]):>10}  ", accent), Text(does)) for name, does in _KEYS.items()
        ]
        return [*rows, *paragraphs(" ", *_ABOUT)]

    def _post(self, event: MonitorEvent) -> None:
        """Called on the monitor's threads."""
        if self._visited is None or isinstance(event, Trouble | Crashed):
            self.app.call_later(self._show, event)
        elif isinstance(event, ProjectNeedsUser) and event.root != self._visited:  # that dashboard rings for itself
            Attention(self.app.settings, "", _write_past_textual).ring(event.message)

    def _show(self, event: MonitorEvent) -> None:
        match event:
            case ProjectsChanged():
                self._show_summaries()
            case ProjectNeedsUser(_, message):
                self.app.attention.ring(message)
                self.board.footer.say(message)
            case Trouble(message):
                self.board.footer.say(message, is_trouble=True)
            case Crashed(error):
                self.app.fail(error)

    def _show_summaries(self) -> None:
        """A burst of changes is shown once."""
        if (summaries := self.monitor.summaries) is not self.board.summaries:
            self.board.show(summaries)
        needing = [summary.name for summary in summaries if summary.needs and summary.is_current]
        self.app.attention.set_title(listed(f"▶ {', '.join(needing)}" if needing else "projects", "apm-tui"))


def _write_past_textual(sequence: str) -> None:
    with suppress(OSError):
        print(sequence, end="", file=sys.__stderr__, flush=True)
