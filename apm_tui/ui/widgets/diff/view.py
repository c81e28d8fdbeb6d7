"""A view of sections that moves by hunk and by file, and keeps its place while their lines are loaded."""

from collections.abc import Iterator, Sequence

from apm_tui.ui.widgets.diff.file_section import FileSection
from apm_tui.ui.widgets.diff.layout import DiffLayout
from apm_tui.ui.widgets.diff.notes import PlaceInDiff
from apm_tui.ui.widgets.diff.patch import Block, PatchRequest
from apm_tui.ui.widgets.entry_view import EntryView
from apm_tui.ui.widgets.sections import Section, Sections
from apm_tui.ui.widgets.text_view import FAR, TOP, Position

_SCREENS_AHEAD = 2  # so much is loaded below the view's top, and half of it above


class DiffView(EntryView):
    def __init__(self, id: str, diffs: DiffLayout) -> None:
        super().__init__(id)
        self.diffs, self.sections = diffs, Sections()
        # Where the user asked to go, while the lines there are still being read.
        self._awaited_place: PlaceInDiff | None = None
        self._awaits_end = False

    @property
    def files(self) -> list[tuple[int, FileSection]]:
        """Each with the index of its heading."""
        return [(start, part) for start, part in self.sections.with_starts() if isinstance(part, FileSection)]

    def file_at(self, index: int) -> FileSection | None:
        section = self.sections.locate(index)[0] if 0 <= index < len(self.sections) else None
        return section if isinstance(section, FileSection) else None

    def go_to_top(self) -> None:
        self.at, self.cursor, self.has_moved, self.sections = TOP, -1, False, Sections()
        self._awaited_place, self._awaits_end = None, False

    def replace_sections(self, parts: Sequence[Section]) -> None:
        """Show new sections, with the view and the cursor on the entries that they were on."""
        old, new, at = self.sections, Sections(parts), self.at
        top, cursor = new.index_of(old.bookmark(at.piece)), new.index_of(old.bookmark(self.cursor))
        self.sections = new
        self.set_page(self.lines.page, self.lines.raw, new)
        self.at = TOP if at == TOP else Position(min(at.piece, max(0, len(new) - 1)) if top is None else top, 0)
        self.at = self._stepped(self.at, min(at.row, len(self._piece(self.at.piece)) - 1))
        wanted = self.cursor if cursor is None else cursor
        stops = (self.next_stop(max(0, wanted)), self.next_stop(wanted, -1))
        self.cursor = next((stop for stop in stops if stop is not None), -1)
        if self._awaited_place:
            self._go_to_awaited_place(self._awaited_place)
        elif self._awaits_end:
            self.step(FAR + 1)

    def step(self, by: int) -> None:
        super().step(by)
        self._awaited_place, self._awaits_end = None, by > FAR and bool(self.diffs.cache.missing)

    def jump(self, direction: int, by_hunk: bool) -> bool:
        """Go to the next or previous hunk or file. Returns False if there is none."""
        stops = [start + offset for start, file in self.files for offset in (file.hunk_offsets if by_hunk else [0])]
        here = self.cursor if self.at.piece <= self.cursor <= self.last_in_view else self.at.piece
        stop = next((stop for stop in stops[::direction] if (stop - here) * direction > 0), None)
        if stop is not None:
            self._awaited_place, self._awaits_end = None, False
            self._show_at_top(stop, rows_above=0)
        return stop is not None

    def seek(self, place: PlaceInDiff) -> bool:
        """Have the next sections open on a place in the diff. Returns False if its file is not among them."""
        for _, file in self.files:
            if file.path == place.path:
                self.diffs.folded[file.key], self._awaited_place = False, place
                return True
        return False

    def _go_to_awaited_place(self, place: PlaceInDiff) -> None:
        for start, file in self.files:
            if file.path == place.path:
                offset = file.offset_of_row(place.index_in(file.patch)) if file.patch else 0
                offset = file.offset_of_flag(place.flag_key) or offset
                self._awaited_place = None if file.patch else place
                self._show_at_top(start + offset, rows_above=min(offset, self.body_height // 3))
                return

    def _show_at_top(self, index: int, rows_above: int) -> None:
        self.cursor, self.has_moved = index, True
        self.at = self._stepped(Position(index, 0), -rows_above)
        if self._is_loaded_below(index):
            self.move(0)  # no blank rows are left under the end
        else:
            self.redraw()

    def _is_loaded_below(self, index: int) -> bool:
        return all(file.patch or file.is_folded for start, file in self.files if start + len(file) > index)

    def load_what_is_near(self) -> None:
        top, reach = self.at.piece, _SCREENS_AHEAD * self.body_height
        self.diffs.cache.need([*self._needs(range(top, top + reach)), *self._needs(range(top - reach // 2, top))])

    def _needs(self, indexes: range) -> Iterator[PatchRequest | Block]:
        for start, file in self.files:
            if start < indexes.stop and indexes.start < start + len(file):
                yield from file.needs(range(max(0, indexes.start - start), indexes.stop - start))
