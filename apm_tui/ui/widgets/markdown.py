"""Markdown drawn a source line at a time, so that any line can be shown at once and keeps its number."""

import re
from collections.abc import Callable

from rich.cells import cell_len
from rich.text import Text

from apm_tui.documents.document import is_fence
from apm_tui.documents.front_matter import find_front_matter
from apm_tui.documents.tables import is_rule, split_row
from apm_tui.model import Page
from apm_tui.support.plain import unmarked
from apm_tui.ui.widgets.canvas import wrapped
from apm_tui.ui.widgets.look import Look
from apm_tui.ui.widgets.tables import as_record, column_widths, in_columns

_LONGEST = 1_500  # longer lines are drawn in pieces
_TABLE_ROWS = 60
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_FIELD = re.compile(r"([\w -]{1,40}):(?: +(.*))?")
_ITEM = re.compile(r"(\s*)(?:(?P<bullet>[-*+])|(?P<number>\d{1,4}[.)])|>)\s(?:\[(?P<tick>[ xX])\] )?(?P<text>.*)")

InlineStyler = Callable[[str, Look], Text]


def unstyled_inline(source: str, look: Look) -> Text:
    return Text(source)


class PageLines:
    """A page, cut into pieces that are each drawn on demand."""

    def __init__(self, page: Page, raw: bool = False, inline: InlineStyler = unstyled_inline) -> None:
        self.page, self.raw, self.inline = page, raw, inline
        self.texts = page.text.rstrip("\n").split("\n")
        self.numbers: list[int] | range = range(page.line, page.line + len(self.texts))
        if max(map(len, self.texts)) > _LONGEST:
            numbered = zip(self.numbers, self.texts, strict=True)
            pieces = [
                (n, text[at : at + _LONGEST]) for n, text in numbered for at in range(0, len(text) or 1, _LONGEST)
            ]
            self.numbers, self.texts = [number for number, _ in pieces], [text for _, text in pieces]
        self.is_markdown = page.syntax == "markdown" and not raw
        self._front = find_front_matter(self.texts).span if self.is_markdown else range(0)
        self._fenced: list[bool] = []

    def _is_fenced(self, index: int) -> bool:
        for text in self.texts[len(self._fenced) : index + 1]:
            self._fenced.append(bool(self._fenced and self._fenced[-1]) ^ is_fence(text))
        return self._fenced[index]

    def draw(self, index: int, width: int, look: Look) -> list[Text]:
        source = self.texts[index]
        if self.page.syntax == "diff":
            return wrapped(Text(source, _diff_style(source, look)), width)
        if not self.is_markdown:
            number = f"{self.numbers[index]:>{len(str(self.numbers[-1]))}} " if self.page.path else ""
            return wrapped(Text(source), width, Text(number, look.muted))
        if index in self._front:
            return self._fields(width, look) if index == self._front.start else []
        if is_fence(source):
            return []
        if self._is_fenced(index):
            return wrapped(Text(source, look.code), width, Text("  "))
        return self._prose(index, source, width, look)

    def _fields(self, width: int, look: Look) -> list[Text]:
        """The front matter in words, with a row for each item of a list. What is false or empty is left out."""
        rows: list[list[Text]] = [[]]
        for text in self.texts[self._front.start : self._front.stop]:
            if text.lstrip().startswith("- "):
                rows.append([])
            if field := _field(text.strip(" -"), look):
                rows[-1].append(field)
        gap, leads = Text(" · ", look.muted), [Text(), *(Text("• ", look.muted) for _ in rows[1:])]
        texts = [Text.assemble(*(part for field in row for part in (gap, field)))[len(gap) :] for row in rows]
        return [line for text, lead in zip(texts, leads, strict=True) if text for line in wrapped(text, width, lead)]

    def _prose(self, index: int, source: str, width: int, look: Look) -> list[Text]:
        if heading := _HEADING.match(source):
            text = self.inline(heading[2], look)
            text.style = f"bold {look.accent}" if len(heading[1]) < 3 else "bold"
            return wrapped(text, width)
        if source.strip() in ("---", "***", "___"):
            return [Text("─" * width, look.frame)]
        if source.lstrip().startswith("|"):
            return self._table_row(index, width, look)
        if item := _ITEM.match(source):
            mark = _item_mark(item)
            return wrapped(
                self.inline(item["text"], look), width, Text(f"{item[1].expandtabs(2)[:8]}{mark} ", look.muted)
            )
        return wrapped(self.inline(source, look), width)

    def _table_row(self, index: int, width: int, look: Look) -> list[Text]:
        first = last = index
        while first > max(0, index - _TABLE_ROWS) and self.texts[first - 1].lstrip().startswith("|"):
            first -= 1
        while last < min(len(self.texts) - 1, index + _TABLE_ROWS) and self.texts[last + 1].lstrip().startswith("|"):
            last += 1
        widths: dict[int, int] = {}
        for row in (split_row(text) for text in self.texts[first : last + 1] if not is_rule(text)):
            for column, cell in enumerate(row):
                widths[column] = max(widths.get(column, 0), cell_len(cell.replace("**", "").replace("`", "")))
        fitting = column_widths(list(widths.values()), width)
        has_heading = first < last and is_rule(self.texts[first + 1])
        if is_rule(self.texts[index]):
            return [Text("─┼─".join("─" * each for each in fitting), look.frame)] if fitting else []
        cells = [self.inline(cell, look) for cell in split_row(self.texts[index])]
        if fitting:
            for name in cells if has_heading and index == first else ():
                name.stylize("bold")
            return in_columns(cells, fitting, look)
        if has_heading and index == first and last > first + 1:
            return []
        return as_record(cells, self._column_names(first), width, look)

    def _column_names(self, row: int) -> list[str]:
        while row > 0 and self.texts[row - 1].lstrip().startswith("|"):
            row -= 1
        has_heading = row + 1 < len(self.texts) and is_rule(self.texts[row + 1])
        return list(map(unmarked, split_row(self.texts[row]))) if has_heading else []


def _field(line: str, look: Look) -> Text:
    if not (field := _FIELD.fullmatch(line)):
        return Text(line)
    name, value = field[1].replace("_", " ").capitalize(), (field[2] or "").strip(" \"'")
    if value.lower() in ("", "false", "null", "[]"):
        return Text()
    if value.lower() == "true":
        return Text(name, look.warn)
    return Text.assemble((f"{name}\xa0", look.muted), value)


def _item_mark(item: re.Match[str]) -> str:
    if item["tick"]:
        return "☐" if item["tick"] == " " else "☑"
    if item["bullet"]:
        return "•"
    return item["number"] or "│"


def _diff_style(line: str, look: Look) -> str:
    if line.startswith(("+++", "---")):
        return "bold"
    return {"+": look.good, "-": look.bad, "@": look.accent}.get(line[:1], "")
