"""The list of projects, with the selected one in full below it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.screen import Screen

from apm_tui.config.keymap import first_key
from apm_tui.project.summary import NONE_KNOWN, ProjectSummary
from apm_tui.support.plain import count, one_line
from apm_tui.ui.projects.rows import ProjectRows, need_lines
from apm_tui.ui.widgets.bars import Footer
from apm_tui.ui.widgets.canvas import Canvas, fitted, joined, spread, wrapped

_HINTS = {"open": "open", "dismiss": "forget", "help": "help", "quit": "quit"}
_HEIGHT_FOR_DETAILS = 16


class ProjectsHeader(Canvas):
    summaries: Sequence[ProjectSummary] = ()

    def draw(self, width: int, height: int) -> list[Text]:
        look, summaries = self.look, self.summaries
        needing = sum(bool(each.needs) for each in summaries)
        unreadable = sum(bool(each.problem) for each in summaries)
        left = sum(not each.is_examined and not each.problem for each in summaries)
        right = joined(
            Text(f"▶ {needing} need{'s' * (needing == 1)} you" if needing else "", f"bold {look.accent}"),
            Text(f"! {unreadable}" if unreadable else "", look.warn),
            Text(f"{left} to read…", look.warn) if left else Text.assemble(("● ", look.accent), ("live", look.muted)),
            gap="  ",
        )
        title = Text.assemble((" apm-tui", "bold"), (f" · {count(len(summaries), 'project')}", look.muted))
        return [spread(title, right, width - 1)]


class ProjectDetails(Canvas):
    """What a row has no room for."""

    summary: ProjectSummary | None = None
    forget_key = ""

    def draw(self, width: int, height: int) -> list[Text]:
        if (summary := self.summary) is None:
            return wrapped(Text(NONE_KNOWN), width)
        look = self.look
        self.set_titles(Text(one_line(summary.name), "bold"), Text(_from_home(summary.root, width - 4), look.muted))
        if summary.problem:
            advice = Text(f"{self.forget_key} forgets it, and keeps its journal.", look.muted)
            return [*wrapped(Text(summary.problem, look.warn), width, Text("! ", look.warn)), advice]
        rows = [fitted(Text(summary.about, look.muted), width)]
        rows += [row for lead, need in need_lines(summary, look) for row in wrapped(need, width, lead)]
        if len(rows) > height:
            rows[height - 1] = fitted(rows[height - 1] + " …", width)
        return rows


class ProjectsScreen(Screen[None], inherit_bindings=False):
    def __init__(self, keys: Mapping[str, str], summaries: Sequence[ProjectSummary]) -> None:
        super().__init__()
        self.keys, self.summaries = keys, summaries
        self.header, self.rows = ProjectsHeader("header"), ProjectRows("projects")
        self.details, self.footer = ProjectDetails("details"), Footer(keys)
        self.details.forget_key = first_key(keys["dismiss"])
        self._has_user_moved = False

    def compose(self) -> ComposeResult:
        yield from (self.header, self.rows, self.details, self.footer)

    def on_mount(self) -> None:
        self.show(self.summaries)

    def on_resize(self) -> None:
        self.set_class(self.size.height < _HEIGHT_FOR_DETAILS, "short")

    def show(self, summaries: Sequence[ProjectSummary]) -> None:
        is_opening = any(not each.is_current and not each.problem for each in self.summaries)
        self.summaries = self.header.summaries = summaries
        self.set_class(not summaries, "empty")
        self.footer.hint(_HINTS if summaries else {"help": "help", "quit": "quit"})
        self.rows.name_as(Text("Projects", "bold"), Text())
        self.rows.replace(summaries)
        if is_opening and not self._has_user_moved:  # while the order is found, the cursor keeps to the most urgent
            self.rows.move(-self.rows.cursor)
        self._show_details()
        self.header.redraw()

    def move(self, by: int) -> None:
        self._has_user_moved = True
        self.rows.move(by)
        self._show_details()

    def _show_details(self) -> None:
        self.details.summary = self.rows.current
        if self.rows.current is None:
            self.details.set_titles(Text())
        self.details.redraw()


def _from_home(root: str, width: int) -> str:
    """A path with ~ for the home folder, cut at its start."""
    home, path = os.path.expanduser("~"), Path(root)
    shown = one_line(str("~" / path.relative_to(home)) if path.is_relative_to(home) else root, 1_000)
    return shown if len(shown) <= width else f"…{shown[1 - width :]}"
