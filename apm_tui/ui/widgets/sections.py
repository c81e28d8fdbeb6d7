"""Several runs of entries as one sequence, whose entries are made only when they are drawn."""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol, overload

from apm_tui.ui.widgets.entries import Entry


class Section(Protocol):
    key: Hashable

    def __len__(self) -> int: ...

    def entry(self, offset: int) -> Entry: ...

    def mark_of(self, offset: int) -> object:
        """What tells this entry from the section's others, even after entries have come or gone."""

    def offset_of(self, mark: object) -> int | None: ...


class EntrySection:
    def __init__(self, key: Hashable, entries: Sequence[Entry]) -> None:
        self.key, self.entries = key, entries

    def __len__(self) -> int:
        return len(self.entries)

    def entry(self, offset: int) -> Entry:
        return self.entries[offset]

    def mark_of(self, offset: int) -> object:
        entry = self.entries[offset]
        return entry.flag.key if entry.flag else entry.lead.plain, entry.text.plain

    def offset_of(self, mark: object) -> int | None:
        return next((offset for offset in range(len(self)) if self.mark_of(offset) == mark), None)


class Bookmark(NamedTuple):
    """A place among sections that outlasts their being made anew."""

    section_key: Hashable
    mark: object
    offset: int


class Sections(Sequence[Entry]):
    def __init__(self, parts: Sequence[Section] = ()) -> None:
        self.parts = [part for part in parts if len(part)]
        self.starts = [0, *accumulate(map(len, self.parts))]

    def __len__(self) -> int:
        return self.starts[-1]

    @overload
    def __getitem__(self, index: int) -> Entry: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Entry]: ...
    def __getitem__(self, index: int | slice) -> Entry | Sequence[Entry]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        section, offset = self.locate(range(len(self))[index])
        return section.entry(offset)

    def locate(self, index: int) -> tuple[Section, int]:
        number = bisect_right(self.starts, index) - 1
        return self.parts[number], index - self.starts[number]

    def with_starts(self) -> list[tuple[int, Section]]:
        return list(zip(self.starts, self.parts, strict=False))

    def bookmark(self, index: int) -> Bookmark | None:
        if not 0 <= index < len(self):
            return None
        section, offset = self.locate(index)
        return Bookmark(section.key, section.mark_of(offset), offset)

    def index_of(self, bookmark: Bookmark | None) -> int | None:
        for start, section in self.with_starts():
            if bookmark and section.key == bookmark.section_key:
                offset = section.offset_of(bookmark.mark)
                return start + (min(bookmark.offset, len(section) - 1) if offset is None else offset)
        return None
