"""Syntax colours and changed words, for one block of a patch at a time."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import accumulate, groupby

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String, _TokenType, is_token_subtype
from pygments.util import ClassNotFound

from apm_tui.ui.widgets.diff.patch import HUNK, Block, PatchRow, Role, RowColours

_LEXED_CHARACTERS = 40_000  # of one side of a hunk, within a block
_LONGEST_COMPARED = 400  # characters of a line whose words are compared
_LINES_TRIED = 8  # how far ahead a removed line's replacement is looked for
_LEAST_LIKENESS = 0.5
_WORD = re.compile(r"\w+|\s+|.")

# The first family that holds a token gives its role.
_ROLES: dict[_TokenType, Role] = {
    Comment: "comment",
    String.Doc: "comment",
    String: "string",
    Keyword.Constant: "constant",
    Keyword: "keyword",
    Operator.Word: "keyword",
    Number: "constant",
    Name.Builtin: "constant",
    Name.Decorator: "constant",
    Name.Function: "definition",
    Name.Class: "definition",
    Name.Tag: "definition",
    Generic.Heading: "definition",
    Generic.Subheading: "definition",
}


def colours_of(block: Block) -> list[RowColours]:
    """The colours of each row of a block."""
    rows, lexer = block.patch.rows, _lexer_for(block.patch.path)
    colours: dict[int, RowColours] = {index: [] for index in block.indexes}
    for is_heading, group in groupby(block.indexes, lambda index: rows[index].sign == HUNK):
        hunk = list(group)
        # The old and the new code are lexed apart, since their lines mixed are no program.
        for signs in ("- ", "+ ") if lexer and not is_heading else ():
            side = [index for index in hunk if rows[index].sign in signs]
            if lexer and (signs == "+ " or any(rows[index].sign == "-" for index in side)):
                colours.update(zip(side, _syntax(lexer, [rows[index].text for index in side]), strict=True))
    for removed, added in _replacements(rows, block.indexes):
        for index, words in zip((removed, added), changed_words(rows[removed].text, rows[added].text), strict=True):
            if index in colours:
                colours[index] += words
    return list(colours.values())


@lru_cache(maxsize=64)
def _lexer_for(path: str) -> Lexer | None:
    try:
        return get_lexer_for_filename(path)
    except ClassNotFound:
        return None


@cache
def _role_of(token: _TokenType) -> Role | None:
    return next((role for family, role in _ROLES.items() if is_token_subtype(token, family)), None)


def _syntax(lexer: Lexer, lines: list[str]) -> list[RowColours]:
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    colours: list[RowColours] = [[] for _ in lines]
    for at, token, word in lexer.get_tokens_unprocessed("\n".join(lines)[:_LEXED_CHARACTERS] + "\n"):
        if role := _role_of(token):
            first, last = bisect_right(starts, at) - 1, bisect_right(starts, at + len(word) - 1) - 1
            for number in range(first, min(last + 1, len(lines))):
                colours[number].append((max(0, at - starts[number]), at + len(word) - starts[number], role))
    return colours


def _replacements(rows: Sequence[PatchRow], indexes: range) -> Iterator[tuple[int, int]]:
    """Pairs of a removed line and the added line that replaces it, where either is among the indexes."""
    index = indexes.start
    while index and rows[index].sign in "+-" and rows[index - 1].sign in "+-":
        index -= 1
    while index < indexes.stop:
        removed = _run_of("-", rows, index)
        added = _run_of("+", rows, removed.stop)
        if max(len(removed), len(added)) > len(indexes):  # too many to try, so they are paired in order
            pairs = (pair for pair in zip(removed, added, strict=False) if pair[0] in indexes or pair[1] in indexes)
            yield from (pair for pair in pairs if _likeness(rows[pair[0]].text, rows[pair[1]].text))
        else:
            yield from _most_alike(rows, removed, added)
        index = max(index + 1, added.stop)


def _run_of(sign: str, rows: Sequence[PatchRow], start: int) -> range:
    return range(start, next((index for index in range(start, len(rows)) if rows[index].sign != sign), len(rows)))


def _most_alike(rows: Sequence[PatchRow], removed: range, added: range) -> Iterator[tuple[int, int]]:
    for old in removed:
        scores = {new: _likeness(rows[old].text, rows[new].text) for new in added[:_LINES_TRIED]}
        if any(scores.values()):
            best = max(scores, key=scores.__getitem__)
            yield old, best
            added = range(best + 1, added.stop)


def _likeness(before: str, after: str) -> float:
    """The share of words that two lines have in common; 0 where that is too few to call one an edit of the other."""
    if max(len(before), len(after)) > _LONGEST_COMPARED:
        return 0
    old, new = ({word for word in _WORD.findall(line) if not word.isspace()} for line in (before, after))
    share = 2 * len(old & new) / (len(old) + len(new) or 1)
    return share if share >= _LEAST_LIKENESS else 0


def changed_words(before: str, after: str) -> tuple[RowColours, RowColours]:
    """Where two lines differ, in each of them. Changes with only a space between them are one."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    old_at, new_at = [0, *accumulate(map(len, old))], [0, *accumulate(map(len, new))]
    edits = [edit for edit in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if edit[0] != "equal"]
    return (
        _merged(before, [(old_at[start], old_at[end]) for _, start, end, _, _ in edits]),
        _merged(after, [(new_at[start], new_at[end]) for _, _, _, start, end in edits]),
    )


def _merged(line: str, spans: list[tuple[int, int]]) -> RowColours:
    merged: RowColours = []
    for start, end in (span for span in spans if span[0] < span[1]):
        if merged and not line[merged[-1][1] : start].strip():
            start = merged.pop()[0]
        merged.append((start, end, "changed"))
    return merged
