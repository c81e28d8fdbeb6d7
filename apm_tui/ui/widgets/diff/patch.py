"""One file's diff as plain rows, and the cache of the few that are near the view."""

from bisect import bisect_left, bisect_right
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from apm_tui.model.changes import ChangedFile, Changes

HUNK = "@"  # the sign of the row that opens a hunk

_CACHED_ROWS = 30_000
_CACHED_BLOCKS = 24

Role = Literal["comment", "keyword", "string", "constant", "definition", "changed"]
RowColours = list[tuple[int, int, Role]]  # from and to, in a row's text


class PatchRow(NamedTuple):
    sign: str  # +, -, a space or HUNK
    old: int  # its line in the old file
    new: int  # its line in the new file; of a removed line, the line that now follows it
    text: str

    @property
    def number(self) -> int:
        return self.old if self.sign == "-" else self.new


@dataclass(frozen=True, eq=False)
class Patch:
    path: str
    rows: Sequence[PatchRow] = ()
    hunk_starts: Sequence[int] = ()  # indexes of rows
    block_starts: Sequence[int] = ()  # a block of rows is coloured at a time
    added: int = 0
    removed: int = 0
    digits: int = 1  # of the highest line number
    omitted: str = ""  # why some or all lines are not shown, as in a binary file

    def hunk_around(self, index: int) -> range:
        return self._part_around(self.hunk_starts, index)

    def block_around(self, index: int) -> "Block":
        return Block(self, self._part_around(self.block_starts, index))

    def _part_around(self, starts: Sequence[int], index: int) -> range:
        number = bisect_right(starts, index)
        return range(starts[number - 1], starts[number] if number < len(starts) else len(self.rows))

    def index_of_line(self, line: int) -> int | None:
        """The row of a line of the new file. If the diff leaves that line out, the next row that it shows."""
        start = bisect_left(self.rows, line, key=lambda row: row.new)
        shown = (index for index in range(start, len(self.rows)) if self.rows[index].sign in "+ ")
        return next(shown, start if start < len(self.rows) else None)

    def index_of_text(self, text: str, signs: str, near: int) -> int | None:
        """The row nearest to a line number that has one of the signs, and this text but for its indentation."""
        wanted = text.strip()
        found = (index for index, row in enumerate(self.rows) if wanted in row.text and row.sign in signs)
        alike = (index for index in found if self.rows[index].text.strip() == wanted)
        return min(alike, key=lambda index: abs(self.rows[index].number - near), default=None)


class Block(NamedTuple):
    patch: Patch
    indexes: range


class PatchRequest(NamedTuple):
    changes: Changes
    file: ChangedFile
    is_since_earlier: bool  # only what changed since the attempt before

    @property
    def key(self) -> tuple[object, ...]:
        return self.changes.checkout, self.changes.base_tree, self.file.path, self.is_since_earlier

    @property
    def version(self) -> str:
        return self.file.version


class PatchCache:
    """Holds patches and their colours, and forgets those that were in view longest ago."""

    def __init__(self) -> None:
        self.missing: list[PatchRequest | Block] = []  # the most urgent first
        self.on_missing: Callable[[], object] = lambda: None
        self._patches: OrderedDict[object, tuple[object, Patch]] = OrderedDict()
        self._colours: OrderedDict[Block, list[RowColours]] = OrderedDict()
        self._needed: set[object] = set()

    def patch(self, request: PatchRequest) -> Patch | None:
        """An outdated patch stays on screen until its successor is read."""
        return self._patches[request.key][1] if request.key in self._patches else None

    def colours(self, patch: Patch, index: int) -> RowColours:
        block = patch.block_around(index)
        return self._colours[block][index - block.indexes.start] if block in self._colours else []

    def need(self, parts: Sequence[PatchRequest | Block]) -> None:
        """Say what is in or near the view. Nothing else is loaded."""
        self._needed = {part if isinstance(part, Block) else part.key for part in parts}
        self.missing = [part for part in parts if not self._touch(part)]
        if self.missing:
            self.on_missing()

    def _touch(self, part: PatchRequest | Block) -> bool:
        """Mark a part as just used. Returns False if it is absent or outdated."""
        if isinstance(part, Block):
            if part in self._colours:
                self._colours.move_to_end(part)
            return part in self._colours
        if part.key not in self._patches:
            return False
        self._patches.move_to_end(part.key)
        return self._patches[part.key][0] == part.version

    def add_patch(self, request: PatchRequest, patch: Patch) -> None:
        self._patches[request.key] = (request.version, patch)
        rows = sum(len(each.rows) + 1 for _, each in self._patches.values())
        for key in [key for key in self._patches if key not in self._needed and key != request.key]:
            if rows > _CACHED_ROWS:
                rows -= len(self._patches.pop(key)[1].rows) + 1
        kept = {each for _, each in self._patches.values()}
        for block in [block for block in self._colours if block.patch not in kept]:
            del self._colours[block]

    def add_colours(self, block: Block, colours: list[RowColours]) -> None:
        self._colours[block] = colours
        unneeded = [each for each in self._colours if each not in self._needed]
        for oldest in unneeded[:-_CACHED_BLOCKS]:
            del self._colours[oldest]
