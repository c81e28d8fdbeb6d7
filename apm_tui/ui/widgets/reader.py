"""The reader: a subject's pages as tabs, under the evidence about it."""

from collections.abc import Callable
from typing import NamedTuple

from rich.text import Text
from textual import events

from apm_tui.model import Flag, Page, Run
from apm_tui.ui.widgets.canvas import joined, wrapped
from apm_tui.ui.widgets.evidence import evidence, remarks_on
from apm_tui.ui.widgets.subject import DIFF, Subject, holds
from apm_tui.ui.widgets.text_view import TOP, TextView

_NOTHING = Page(label="", text="")


class LoadedDiff(NamedTuple):
    subject_key: object
    page: Page


class Reader(TextView):
    def __init__(self) -> None:
        super().__init__("reader")
        self.subject = Subject(None, "", ())
        self.run: Run | None = None
        self.raw = False
        self.flag: Flag | None = None  # the one that `f` went to
        self.diff = LoadedDiff(None, DIFF)
        self.on_diff_needed: Callable[[], object] = lambda: None
        self.on_pick: Callable[[bool], object] = lambda again: None
        self._tab = 0
        self._chosen = ""  # the label that the user picked, which then outlasts reloads
        self._sought = 0
        self._tab_edges: list[int] = []

    @property
    def page(self) -> Page:
        page = self.subject.pages[self._tab] if self.subject.pages else _NOTHING
        if self.raw and page.source:
            return page.source
        return self.diff.page if page is DIFF and self.diff.subject_key == self.subject.key else page

    @property
    def flag_in_focus(self) -> Flag | None:
        return self.flag or next(iter(self.subject.flags), None)

    @property
    def body_height(self) -> int:
        return self.size.height - len(self._top_rows(self.size.width))

    def show(self, run: Run, subject: Subject, afresh: bool = False) -> None:
        before = (self.subject.key, self.page.label, self.page.path)
        if afresh or subject.key != self.subject.key:
            self._chosen, self.flag, self._sought = "", None, 0
        elif self.at != TOP:
            self._chosen = self._labels()[self._tab] if self.subject.pages else ""
        self.run, self.subject = run, subject
        self.flag = next((flag for flag in subject.flags if self.flag and flag.key == self.flag.key), None)
        labels = self._labels()
        first = subject.pages.index(subject.first) if subject.first in subject.pages else 0
        self._tab = labels.index(self._chosen) if self._chosen in labels else first
        if before != (subject.key, self.page.label, self.page.path):
            self.at = TOP
        self.fill()

    def turn(self, by: int) -> None:
        if self.subject.pages:
            self._tab = (self._tab + by) % len(self.subject.pages)
            self._chosen, self.at, self.flag, self._sought = self._labels()[self._tab], TOP, None, 0
            self.fill()

    def reveal(self, page: Page, line: int, flag: Flag | None = None) -> None:
        self.turn(self.subject.pages.index(page) - self._tab)
        self.flag, self._sought = flag, line
        self.fill()
        self.go_to(line)
        # In a narrow window the reader has only just been given its size.
        self.call_after_refresh(self.go_to, line)

    def fill(self) -> None:
        if self.run is None:
            return
        page, look = self.page, self.look
        if self.subject.pages and self.subject.pages[self._tab] is DIFF:
            self.on_diff_needed()
        marked = {self._sought: look.accent} if self._sought and not self.flag else {}
        marked |= {f.line: look.flag(f) for f in self.subject.flags if not f.dismissed and holds(page, f.path, f.line)}
        self.set_page(page, self.raw, evidence(self.run, self.subject, page, look), marked)
        self.redraw()

    def _labels(self) -> list[str]:
        tasks = {log.page.path: log.task for log in self.subject.logs if not self.subject.task}
        labels = [f"{page.label} {tasks.get(page.path, '')}".strip() for page in self.subject.pages]
        return [
            f"{label} {n + 1}" if (n := labels[:index].count(label)) else label for index, label in enumerate(labels)
        ]

    def _top_rows(self, width: int) -> list[Text]:
        """The tabs, and the flag that was gone to, which stays in view however far down its line is."""
        look, rows = self.look, []
        if len(self.subject.pages) > 1:
            labels = [
                f"[{label}]" if index == self._tab else f" {label} " for index, label in enumerate(self._labels())
            ]
            start = next((n for n in range(self._tab) if len("".join(labels[n : self._tab + 1])) < width), self._tab)
            self._tab_edges = [len("".join(labels[start : index + 1])) for index in range(len(labels))]
            tabs = [
                Text(label, f"bold {look.accent}" if index == self._tab else look.muted)
                for index, label in enumerate(labels)
            ]
            rows.append(joined(*tabs[start:], gap=""))
        if self.flag and self.at != TOP:
            said = self.flag.message + "".join(f" ({remark})" for remark in remarks_on(self.flag))
            rows += wrapped(Text(said, f"bold {look.flag(self.flag)}"), width, Text(" ⚑ ", look.flag(self.flag)))[:2]
        return rows

    def draw(self, width: int, height: int) -> list[Text]:
        self.set_titles(
            Text(self.subject.title, "bold"), joined(Text("raw" if self.raw else "", self.look.muted), self.position())
        )
        return [*self._top_rows(width), *super().draw(width, height)]

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y == 0 and len(self.subject.pages) > 1:
            self.turn(next((n for n, edge in enumerate(self._tab_edges) if offset.x < edge), self._tab) - self._tab)
        self.on_pick(False)
