"""A diff as entries, a line each, in the colours of its language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, String, is_token_subtype
from pygments.util import ClassNotFound
from rich.text import Text

from apm_tui.support.plain import inert
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.look import Look

MOST_LINES = 20_000
_COLOURED_CHARACTERS = 100_000  # of one hunk
_LONGEST_LINE = 1_000
_QUOTED_LINES = 12
_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)")


class Line(NamedTuple):
    path: str
    number: int  # in the old file for a removed line, else in the new
    sign: str
    text: str

    @property
    def quote(self) -> str:
        return f'{inert(self.path)}:{self.number}{" (removed)" if self.sign == "-" else ""}: "{inert(self.text)}"\n'


class Hunk(NamedTuple):
    path: str
    start: int
    heading: str
    lines: list[Line]

    @property
    def quote(self) -> str:
        changed = [line for line in self.lines if line.sign != " "]
        rows = [f"> {line.sign} {inert(line.text)}" for line in changed[:_QUOTED_LINES]]
        if changed[_QUOTED_LINES:]:
            rows.append("> …")
        return "\n".join([f"{inert(self.path)}:{changed[0].number if changed else self.start}:", *rows, ""])


def hunks_in(patch: str) -> Iterator[Hunk]:
    path, lines = "", iter(patch.split("\n", MOST_LINES)[:MOST_LINES])
    for text in lines:
        if text.startswith(("--- ", "+++ ")) and text[4:] != "/dev/null":
            path = text[4:].strip('"\t').partition("/")[2]
        elif header := _HUNK.match(text):
            hunk = Hunk(path, int(header[3]), header[5], [])
            old, new = int(header[1]), int(header[3])
            old_end, new_end = old + int(header[2] or 1), new + int(header[4] or 1)
            # By its counts, since a removed line may itself start like a file's name.
            while (old < old_end or new < new_end) and (line := next(lines, None)) is not None:
                if (sign := line[:1] or " ") != "\\":
                    hunk.lines.append(Line(path, old if sign == "-" else new, sign, line[1:_LONGEST_LINE]))
                    old, new = old + (sign != "+"), new + (sign != "-")
            yield hunk


def patch_entries(patch: str, look: Look) -> list[Entry]:
    hunks, entries = list(hunks_in(patch)), []
    digits = len(str(max((line.number for hunk in hunks for line in hunk.lines), default=0)))
    for number, hunk in enumerate(hunks, 1):
        heading = Text.assemble((f"{hunk.path}:{hunk.start}", f"bold {look.accent}"), (f"  {hunk.heading}", look.muted))
        position = Text(f"{number} of {len(hunks)}", look.muted)
        entries.append(Entry(Text(), heading, hunk, position, most_rows=1, is_heading=number > 1))
        for line, code in zip(hunk.lines, _coloured(hunk, look), strict=True):
            style, background = {"+": (look.good, look.added), "-": (look.bad, look.removed)}.get(line.sign, ("", ""))
            code.stylize(background)
            lead = Text.assemble((f"{line.number:>{digits}} ", look.muted), (f"{line.sign} ", f"bold {style}"))
            entries.append(Entry(lead, code, line, most_rows=40))
    return entries


def _coloured(hunk: Hunk, look: Look) -> list[Text]:
    source = "\n".join(line.text.expandtabs(4) for line in hunk.lines)
    text = Text(source)
    styles = {Comment: look.muted, Keyword: look.accent, String: look.warn, Number: look.code, Name.Builtin: look.code}
    styles |= {Name.Function: "bold", Name.Class: "bold", Name.Tag: look.accent, Name.Decorator: look.code}
    try:
        lexer = get_lexer_for_filename(hunk.path)
    except ClassNotFound:
        return [Text(line.text.expandtabs(4)) for line in hunk.lines]
    for start, kind, word in lexer.get_tokens_unprocessed(source[:_COLOURED_CHARACTERS] + "\n"):
        if style := next((style for family, style in styles.items() if is_token_subtype(kind, family)), ""):
            text.stylize(style, start, start + len(word))
    return list(text.split("\n", allow_blank=True))[: len(hunk.lines)]
