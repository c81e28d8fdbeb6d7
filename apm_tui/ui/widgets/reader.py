"""The reader: a subject's pages as tabs, under the evidence about it."""

from collections.abc import Callable
from typing import NamedTuple

from rich.text import Text
from textual import events

from apm_tui.model import FlagView, Page, RunView
from apm_tui.ui.widgets.canvas import joined, wrapped
from apm_tui.ui.widgets.entry_view import EntryView
from apm_tui.ui.widgets.evidence import evidence, remarks_on
from apm_tui.ui.widgets.ran import ran_entries
from apm_tui.ui.widgets.review import FileOfChange, Review
from apm_tui.ui.widgets.subject import DIFF, RAN, REVIEW, Subject, holds
from apm_tui.ui.widgets.text_view import TOP, Preface

_NOTHING = Page(label="", text="")
_ROOMY_ROWS = 19


class LoadedDiff(NamedTuple):
    subject_key: object
    page: Page


class Reader(EntryView):
    def __init__(self) -> None:
        super().__init__("reader")
        self.subject = Subject(None, "", ())
        self.run: RunView | None = None
        self.raw = self.shows_all_commands = self.shows_cursor = False
        self.flag: FlagView | None = None  # the one that `f` went to
        self.diff = LoadedDiff(None, DIFF)
        self.on_diff_needed: Callable[[], object] = lambda: None
        self.on_pick: Callable[[bool], object] = lambda again: None
        self._tab = 0
        self._chosen = ""  # the label that the user picked, which then outlasts reloads
        self._sought = 0
        self._tab_edges: list[int] = []

    @property
    def tab(self) -> Page:
        return self.subject.pages[self._tab] if self.subject.pages else _NOTHING

    @property
    def page(self) -> Page:
        """On the tabs that we make ourselves, it is the log that they are about."""
        page = self.tab
        if page is REVIEW or page is RAN:
            page = self.subject.log_of(self.subject.reviewed[0]).page
        if self.raw and page.source:
            return page.source
        return self.diff.page if page is DIFF and self.diff.subject_key == self.subject.key else page

    @property
    def flag_in_focus(self) -> FlagView | None:
        under_cursor = self.entry.flag if self.entry and self.shows_cursor else None
        return under_cursor or self.flag or next(iter(self.subject.flags), None)

    @property
    def body_height(self) -> int:
        return self.size.height - len(self._top_rows(self.size.width))

    @property
    def is_roomy(self) -> bool:
        return self.tab is not REVIEW or self.size.height >= _ROOMY_ROWS

    def show(self, run: RunView, subject: Subject, afresh: bool = False) -> None:
        before = (self.subject.key, self.tab.label, self.tab.path)
        if afresh or subject.key != self.subject.key:
            self._chosen, self.flag, self._sought, self.has_moved = "", None, 0, False
        elif self.at != TOP:
            self._chosen = self._labels()[self._tab] if self.subject.pages else ""
        self.run, self.subject = run, subject
        self.flag = next((flag for flag in subject.flags if self.flag and flag.key == self.flag.key), None)
        labels = self._labels()
        first = subject.pages.index(subject.first) if subject.first in subject.pages else 0
        self._tab = labels.index(self._chosen) if self._chosen in labels else first
        if before != (subject.key, self.tab.label, self.tab.path):
            self.at = TOP
        self.fill()

    def turn(self, by: int) -> None:
        if self.subject.pages:
            self._tab = (self._tab + by) % len(self.subject.pages)
            self._chosen, self.at, self.flag, self._sought = self._labels()[self._tab], TOP, None, 0
            self.has_moved = False
            self.fill()

    def turn_to(self, page: Page) -> None:
        self.turn(self.subject.pages.index(page) - self._tab)

    def reveal(self, page: Page, line: int, flag: FlagView | None = None) -> None:
        self.turn_to(page)
        self.flag, self._sought = flag, line
        self.fill()
        self.go_to(line)
        # In a narrow window the reader has only just been given its size.
        self.call_after_refresh(self.go_to, line)

    def reveal_in_review(self, flag: FlagView) -> None:
        self.turn_to(REVIEW)
        self.flag = flag
        own = self.stops(lambda entry: entry.flag and entry.flag.key == flag.key)
        for stop in (own or self.stops(lambda entry: _file_of(entry.opens) == flag.file))[:1]:
            self.cursor, self.has_moved = stop, True
            self.call_after_refresh(self.select, stop)

    def fill(self) -> None:
        if self.run is None:
            return
        page, look = self.page, self.look
        if self.tab is DIFF:
            self.on_diff_needed()
        marked = {self._sought: look.accent} if self._sought and not self.flag else {}
        marked |= {f.line: look.flag(f) for f in self.subject.flags if not f.dismissed and holds(page, f.path, f.line)}
        is_alone = self.tab is RAN or (self.tab is REVIEW and len(self.subject.reviewed) > 1)
        selected = self.entry.opens if self.entry and self.has_moved else None
        self.set_page(_NOTHING if is_alone else page, self.raw, self._above(self.run, page), marked)
        self._place_cursor(selected)
        self.redraw()

    def _above(self, run: RunView, page: Page) -> Preface:
        subject, look, rows = self.subject, self.look, Preface()
        if self.tab is not REVIEW and self.tab is not RAN:
            return evidence(run, subject, page, look)
        is_batch = len(subject.reviewed) > 1
        for task in subject.reviewed:
            if self.tab is REVIEW:
                rows += Review(run, task, subject.log_of(task), look).entries(is_batch)
            else:
                found = run.evidence_on(task.key).get("transcript")
                rows += ran_entries(task.id if is_batch else "", found, self.shows_all_commands, look)
        return (
            rows
            if is_batch or self.tab is RAN
            else [*rows, (Text(), Text()), (Text(), Text("─── Its log", look.muted))]
        )

    def _place_cursor(self, selected: object) -> None:
        """Until the user moves it, it keeps to the most urgent entry."""
        if self.has_moved and self.entry and self.entry.opens == selected:
            return
        likely = (
            self.stops(lambda entry: entry.opens == selected)
            or [stop for stop in self.stops() if self.has_moved and stop >= self.cursor]
            or self.stops(lambda entry: entry.flag and entry.flag.open)
            or self.stops(lambda entry: not isinstance(entry.opens, Page))
            or self.stops()
        )
        self.cursor = next(iter(likely), -1)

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
        if self.flag and self.at != TOP and self.tab is not REVIEW:
            said = self.flag.message + "".join(f" ({remark})" for remark in remarks_on(self.flag))
            rows += wrapped(Text(said, f"bold {look.flag(self.flag)}"), width, Text(" ⚑ ", look.flag(self.flag)))[:2]
        return rows

    def draw(self, width: int, height: int) -> list[Text]:
        self.set_titles(
            Text(self.subject.title, "bold"), joined(Text("raw" if self.raw else "", self.look.muted), self.position())
        )
        return [*self._top_rows(width), *super().draw(width, height)]

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        offset, is_again = event.get_content_offset(self), False
        if offset is not None and offset.y == 0 and len(self.subject.pages) > 1:
            self.turn(next((n for n, edge in enumerate(self._tab_edges) if offset.x < edge), self._tab) - self._tab)
        elif offset is not None:
            is_again = self.select_row(offset.y - len(self._top_rows(self.size.width)))
        self.on_pick(is_again)


def _file_of(opened: object) -> str | None:
    return opened.file.path if isinstance(opened, FileOfChange) else None
