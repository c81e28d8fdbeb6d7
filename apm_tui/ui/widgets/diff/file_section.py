"""One changed file in the reader: its heading, its lines, and what stands at them."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from rich.text import Text

from apm_tui.model import FlagView
from apm_tui.model.changes import ChangedFile
from apm_tui.support.plain import listed
from apm_tui.ui.widgets.canvas import joined
from apm_tui.ui.widgets.diff.comments import LineComment
from apm_tui.ui.widgets.diff.notes import Annotation, annotation_entry, row_index_of
from apm_tui.ui.widgets.diff.patch import HUNK, Block, Patch, PatchCache, PatchRequest, PatchRow, RowColours
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.look import Look

_HEADING = -1  # in place of the index of a row
_ROWS_OF_A_LINE = 4  # a longer line shows whole under the cursor
_LEAST_DIGITS = 3


class FileHeading(NamedTuple):
    """What the cursor is on at the top of a file."""

    section: "FileSection"


class RowOfFile(NamedTuple):
    """What the cursor is on within a file."""

    section: "FileSection"
    patch: Patch
    row_index: int


class FileSection:
    def __init__(
        self,
        task_key: str,
        request: PatchRequest,
        cache: PatchCache,
        annotations: Sequence[Annotation],
        look: Look,
        is_folded: bool,
        remark: str = "",
    ) -> None:
        self.task_key, self.request, self.cache, self.look = task_key, request, cache, look
        self.path, self.is_folded, self.remark = request.file.path, is_folded, remark
        self.key: Hashable = (task_key, self.path)
        self.patch = None if is_folded else cache.patch(request)
        placed = sorted(((self._row_index_of(each), each) for each in annotations), key=lambda pair: pair[0])
        # Offsets count the heading, then the rows with each annotation after its own.
        self._annotations = {row + 2 + number: (row, each) for number, (row, each) in enumerate(placed)}
        self._annotated_rows = [row for row, _ in placed]
        self._annotation_offsets = list(self._annotations)

    def _row_index_of(self, annotation: Annotation) -> int:
        index = row_index_of(annotation, self.patch) if self.patch else None
        return _HEADING if index is None else index

    def __len__(self) -> int:
        rows = len(self.patch.rows) + bool(self.patch.omitted) if self.patch else 0
        return 1 + len(self._annotations) + (0 if self.is_folded else max(1, rows))

    def offset_of_row(self, index: int | None) -> int:
        return 0 if index is None else 1 + index + bisect_left(self._annotated_rows, index)

    def _row_at(self, offset: int) -> int:
        """The index of the row at an offset; at an annotation, of the row after it."""
        return offset - 1 - bisect_left(self._annotation_offsets, offset)

    def comments_at(self, row_index: int | None) -> list[LineComment]:
        """The user's comments under a row; for None, under the heading."""
        wanted = _HEADING if row_index is None else row_index
        return [each for row, each in self._annotations.values() if row == wanted and isinstance(each, LineComment)]

    def offset_of_flag(self, key: str) -> int | None:
        flags = ((offset, each) for offset, (_, each) in self._annotations.items() if isinstance(each, FlagView))
        return next((offset for offset, flag in flags if flag.key == key), None)

    def mark_of(self, offset: int) -> object:
        return None if offset in self._annotations else self._row_at(offset)

    def offset_of(self, mark: object) -> int | None:
        return min(self.offset_of_row(mark), len(self) - 1) if isinstance(mark, int) else None

    @property
    def hunk_offsets(self) -> list[int]:
        """The file's heading stands for its first hunk."""
        return [0, *map(self.offset_of_row, self.patch.hunk_starts[1:] if self.patch else ())]

    def needs(self, offsets: range) -> Iterator[PatchRequest | Block]:
        """What must be loaded to draw these entries."""
        if self.is_folded:
            return
        yield self.request
        index = max(0, self._row_at(offsets.start))
        while self.patch and index < min(len(self.patch.rows), offsets.stop):
            yield (block := self.patch.block_around(index))
            index = block.indexes.stop

    def entry(self, offset: int) -> Entry:
        look, patch = self.look, self.patch
        digits = max(_LEAST_DIGITS, patch.digits if patch else 0)
        if offset == 0:
            return self._heading()
        if offset in self._annotations:
            row, annotation = self._annotations[offset]
            return annotation_entry(annotation, digits + 1, row != _HEADING, look)
        index = self._row_at(offset)
        if patch is None or index >= len(patch.rows):
            why = "reading…" if patch is None else patch.omitted or _why_no_lines(self.request)
            return Entry(Text(" " * (digits + 1)), Text(why, look.warn if patch and patch.rows else look.muted))
        entry = _row_entry(patch.rows[index], self.cache.colours(patch, index), digits, look)
        return entry._replace(opens=RowOfFile(self, patch, index))

    def _heading(self) -> Entry:
        look, file = self.look, self.request.file
        folder, slash, name = file.path.rpartition("/")
        path = Text.assemble(folder + slash, (name, "bold"))
        facts = listed(_what_happened(file), _kind_of(file), self.remark)
        remarks = joined(Text(facts, look.muted), Text(", ".join(file.remarks), look.warn), gap="  ")
        sized = self.patch if self.patch and self.request.is_since_earlier else file
        return Entry(
            Text("▸ " if self.is_folded else "▾ ", look.accent),
            path,
            FileHeading(self),
            size_of(sized.added, sized.removed, look),
            aside=remarks,
            is_heading=not self.is_folded,
            background=look.band,
        )


def size_of(added: int, removed: int, look: Look) -> Text:
    return joined(Text(f"+{added}" if added else "", look.good), Text(f"−{removed}" if removed else "", look.bad))


def _what_happened(file: ChangedFile) -> str:
    return f"was {file.old_path}" if file.old_path else {"A": "new", "D": "deleted"}.get(file.letter, "")


def _kind_of(file: ChangedFile) -> str:
    kinds = (
        (file.is_lock_file, "lock file"),
        (file.is_generated, "generated"),
        (file.is_binary, "binary"),
        (file.is_too_large, "too large to show"),
    )
    return next((name for holds, name in kinds if holds), "")


def _why_no_lines(request: PatchRequest) -> str:
    if request.file.letter in "AD" and not request.is_since_earlier:
        return "an empty file"
    return "no line has changed"


def _row_entry(row: PatchRow, colours: RowColours, digits: int, look: Look) -> Entry:
    if row.sign == HUNK:
        return Entry(Text(f"{'⋯':>{digits}}   ", look.muted), Text(row.text, f"italic {look.muted}"), most_rows=1)
    colour, margin, background, changed = {
        "+": (look.good, look.added_margin, look.added, look.added_word),
        "-": (look.bad, look.removed_margin, look.removed, look.removed_word),
    }.get(row.sign, (look.muted, "", "", ""))
    styles = {
        "comment": look.muted,
        "keyword": look.keyword,
        "string": look.warn,
        "constant": look.code,
        "definition": look.accent,
        "changed": changed,
    }
    code = Text(row.text)
    for start, end, role in colours:
        code.stylize(styles[role], start, end)
    lead = Text.assemble(f"{row.number:>{digits}} ", (row.sign, "bold"), " ")
    lead.stylize(f"{colour} {margin}", 0, -1)
    return Entry(lead, code, most_rows=_ROWS_OF_A_LINE, background=background)
