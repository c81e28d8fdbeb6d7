"""The reader: a subject's pages as tabs, under the evidence about it."""

from collections.abc import Callable, Mapping, Sequence

from rich.text import Text
from textual import events

from apm_tui.config.keymap import first_key
from apm_tui.model import FlagView, Page, RunView, Task
from apm_tui.model.changes import Changes
from apm_tui.model.proof import Proof
from apm_tui.support.plain import one_line
from apm_tui.ui.widgets.canvas import joined, wrapped
from apm_tui.ui.widgets.commands import command_entries
from apm_tui.ui.widgets.diff.file_section import FileSection
from apm_tui.ui.widgets.diff.layout import DiffLayout, reviewed_changes
from apm_tui.ui.widgets.diff.notes import PlaceInDiff, place_of
from apm_tui.ui.widgets.diff.view import DiffView
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.evidence import evidence, remarks_on
from apm_tui.ui.widgets.review.rows import RunningCheck
from apm_tui.ui.widgets.review.summary import ReviewSummary
from apm_tui.ui.widgets.sections import EntrySection, Section, Sections
from apm_tui.ui.widgets.subject import CHAT, DIFF, REVIEW, Subject, holds
from apm_tui.ui.widgets.tabs import TabBar, tab_bar
from apm_tui.ui.widgets.text_view import TOP

_NOTHING = Page(label="", content="")
_ROOMY_ROWS = 22
_TITLE_COLUMN = 3  # after the corner, a dash and a space


class ReaderPane(DiffView):
    def __init__(self, keys: Mapping[str, str]) -> None:
        super().__init__("reader", DiffLayout(first_key(keys["compare"])))
        self.keys, self.subject = keys, Subject(None, "", ())
        self.run: RunView | None = None
        self.raw = self.shows_all_commands = self.shows_cursor = False
        self.flag: FlagView | None = None  # the one that `f` went to
        # The change of a task that git has not reviewed, or words to show in its place.
        self.unreviewed_changes: Callable[[RunView, Task], Changes | str] = lambda run, task: ""
        self.on_pick: Callable[[bool], object] = lambda again: None
        self._tab = 0
        self._chosen = ""  # the label that the user picked, which then outlasts reloads
        self._sought = 0
        self._tab_bar = TabBar(Text(), {})

    @property
    def tab(self) -> Page:
        return self.subject.pages[self._tab] if self.subject.pages else _NOTHING

    @property
    def is_on_own_tab(self) -> bool:
        """Whether the tab is one that we make ourselves, and no file's."""
        return any(self.tab is tab for tab in (REVIEW, DIFF, CHAT))

    @property
    def page(self) -> Page:
        """On the tabs that we make ourselves, it is the log that they are about."""
        page = self.tab
        if self.is_on_own_tab and self.subject.reviewed:
            page = self.subject.log_of(self.subject.reviewed[0]).page
        return page.source if self.raw and page.source else page

    @property
    def selected(self) -> object:
        """What the entry under the cursor opens, while the cursor is shown."""
        return self.entry.opens if self.entry and self.shows_cursor else None

    @property
    def flag_in_focus(self) -> FlagView | None:
        """The flag that `x` acts on. Where a cursor is shown, only the flag of its row counts."""
        if self.entry and self.shows_cursor:
            return self.entry.flag
        return self.flag or next(iter(self.subject.flags), None)

    @property
    def body_height(self) -> int:
        return self.size.height - len(self._pinned_flag(self.size.width))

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
            self.go_to_top()
        self.fill()

    def turn(self, by: int) -> None:
        if self.subject.pages:
            self._tab = (self._tab + by) % len(self.subject.pages)
            self._chosen, self.flag, self._sought = self._labels()[self._tab], None, 0
            self.go_to_top()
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
        """Put the cursor on a flag's row, or on its line in the diff where it has no row."""
        self.turn_to(REVIEW)
        self.flag = flag
        if (index := self._first_above_diff(lambda entry: entry.flag and entry.flag.key == flag.key)) is not None:
            self.cursor, self.has_moved = index, True
            self.call_after_refresh(self.select, index)
        elif self.seek(place_of(flag)):
            self.fill()

    def fold(self, files: Sequence[FileSection]) -> None:
        """Fold these files, or unfold them if all are folded."""
        self.diffs.folded |= dict.fromkeys((file.key for file in files), not all(file.is_folded for file in files))
        self.has_moved = True
        self.fill()
        self.select(self.cursor)

    def fill(self) -> None:
        if self.run is None:
            return
        if self.is_on_own_tab:
            self.set_page(_NOTHING, preface=self.sections)
            self.replace_sections(self._sections(self.run))
            if not self.has_moved:
                self.cursor = self._most_urgent()
        else:
            page, look = self.page, self.look
            flags = (flag for flag in self.subject.flags if not flag.dismissed and holds(page, flag.path, flag.line))
            marked = {self._sought: look.accent} if self._sought and not self.flag else {}
            self.sections, self.cursor = Sections(), -1
            marked |= {flag.line: look.flag(flag) for flag in flags}
            self.set_page(page, self.raw, evidence(self.run, self.subject, page, look), marked)
        self.redraw()

    def changes_shown(self) -> list[tuple[Task, Changes]]:
        """Tasks that share a branch share one diff."""
        found: list[tuple[Task, Changes]] = []
        for task in self._tasks() if self.run and (self.tab is REVIEW or self.tab is DIFF) else ():
            changes = self._changes_of(task)
            if isinstance(changes, Changes) and all(changes.files != other.files for _, other in found):
                found.append((task, changes))
        return found

    def _tasks(self) -> tuple[Task, ...]:
        return self.subject.reviewed or ((self.subject.task,) if self.subject.task else ())

    def _changes_of(self, task: Task) -> Changes | str:
        assert self.run
        is_wanted = self.tab is DIFF or self.subject.log_of(task).claim != "success"
        return reviewed_changes(self.run, task) or (self.unreviewed_changes(self.run, task) if is_wanted else "")

    def _sections(self, run: RunView) -> list[Section]:
        look, is_batch, sections = self.look, len(self._tasks()) > 1, list[Section]()
        for task in self._tasks():
            if self.tab is REVIEW:
                summary = ReviewSummary(run, task, self.subject.log_of(task), look, first_key(self.keys["rerun"]))
                entries = summary.entries(is_batch)
            elif self.tab is CHAT:
                found = run.evidence_on(task.key).get("transcript")
                entries = command_entries(task.id if is_batch else "", found, self.shows_all_commands, look)
            else:
                why_none = self._changes_of(task)
                entries = [Entry(Text(), Text(why_none, look.muted))] if isinstance(why_none, str) else []
            sections.append(EntrySection(task.key, entries))
        for task, changes in self.changes_shown():
            sections += self.diffs.sections(run, task, changes, look)
        return sections

    def _first_above_diff(self, is_wanted: Callable[[Entry], object]) -> int | None:
        above = range(self.files[0][0] if self.files else len(self.sections))
        stops = (index for index in above if self.sections[index].opens is not None)
        return next((index for index in stops if is_wanted(self.sections[index])), None)

    def _most_urgent(self) -> int:
        """Where the cursor keeps to until the user moves it."""
        likely = (
            self._first_above_diff(lambda entry: entry.flag and entry.flag.open and entry.flag.severity == "error"),
            self._first_above_diff(lambda entry: entry.flag and entry.flag.open),
            self._first_above_diff(lambda entry: isinstance(entry.opens, PlaceInDiff)),
            self._first_above_diff(lambda entry: isinstance(entry.opens, Proof | RunningCheck)),
            self._first_above_diff(lambda entry: not isinstance(entry.opens, Page)),
            self.next_stop(0),
        )
        return next((index for index in likely if index is not None), -1)

    def _labels(self) -> list[str]:
        tasks = {log.page.path: log.task for log in self.subject.logs if not self.subject.task}
        labels = [f"{page.label} {tasks.get(page.path, '')}".strip() for page in self.subject.pages]
        return [
            f"{label} {n + 1}" if (n := labels[:index].count(label)) else label for index, label in enumerate(labels)
        ]

    def _pinned_flag(self, width: int) -> list[Text]:
        """The flag that was gone to stays in view, however far down its line is."""
        if self.flag is None or self.at == TOP or self.is_on_own_tab:
            return []
        style = self.look.flag(self.flag)
        said = self.flag.message + "".join(f" ({remark})" for remark in remarks_on(self.flag))
        return wrapped(Text(said, f"bold {style}"), width, Text(" ⚑ ", style))[:2]

    def _where(self) -> Text:
        """For the bottom border: the file whose heading has scrolled away, and how far down the view is."""
        file = self.file_at(self.at.piece)
        name = one_line(file.path, max(8, self.size.width - 24)) if file else ""
        raw = "raw" if self.raw and not self.is_on_own_tab else ""
        return joined(Text(name or raw, self.look.muted), self.position(), gap="  ")

    def draw(self, width: int, height: int) -> list[Text]:
        self._tab_bar = tab_bar(one_line(self.subject.title), self._labels(), self._tab, width - 4, self.look)
        self.set_titles(self._tab_bar.text, self._where())
        self.load_what_is_near()
        return [*self._pinned_flag(width), *super().draw(width, height)]

    def clicked(self, event: events.Click) -> None:
        offset, is_again = event.get_content_offset(self), False
        if event.y == 0 and (tab := self._tab_bar.tab_at(event.x - _TITLE_COLUMN)) is not None:
            self.turn(tab - self._tab)
        elif offset is not None and (row := offset.y - len(self._pinned_flag(self.size.width))) >= 0:
            is_again = self.select_row(row)
        self.on_pick(is_again)
