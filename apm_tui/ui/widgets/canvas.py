"""The base of every pane: lines of Rich text, never markup, repainted only where they change."""

from functools import lru_cache
from itertools import zip_longest
from typing import Self

from rich.console import Console
from rich.style import Style, StyleType
from rich.text import Span, Text
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from apm_tui.support.plain import printable
from apm_tui.ui.widgets.look import Look, look_of

_CONSOLE = Console(width=10_000, color_system="truecolor")


def fitted(text: Text, width: int) -> Text:
    text = text.copy()
    text.truncate(max(0, width), overflow="ellipsis" if width > 0 else "crop", pad=True)
    return text


def spread(left: Text, right: Text, width: int) -> Text:
    """Two texts at the two ends of a row. The right one stays whole, and the left gives way."""
    return Text.assemble(fitted(left, width - right.cell_len - 1), " ", right) if right else fitted(left, width)


def joined(*parts: Text | str, gap: str = " ") -> Text:
    return Text(gap).join(Text(part) if isinstance(part, str) else part for part in parts if part)


def wrapped(text: Text, width: int, lead: Text | None = None) -> list[Text]:
    """A text in rows of a width. Later rows hang under the first one's text, after the lead."""
    lead = lead or Text()
    if text.cell_len + lead.cell_len <= width and text.plain.isprintable():
        return [Text.assemble(lead, text)]
    rows = text.wrap(_CONSOLE, max(4, width - lead.cell_len), overflow="fold", tab_size=4)
    return [Text.assemble(" " * lead.cell_len if index else lead, row) for index, row in enumerate(rows)]


class Canvas(Widget):
    ALLOW_SELECT = False
    _is_retitling = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._drawn: list[Strip] = []
        self._drawn_for = Size()
        self._base = Style()
        self._titles: tuple[Text, Text] = (Text(), Text())

    @property
    def look(self) -> Look:
        return look_of(self.app)

    def draw(self, width: int, height: int) -> list[Text]:
        raise NotImplementedError

    def redraw(self) -> None:
        width, height = self.size
        if not width or not self.display:
            return
        self._drawn_for = self.size
        before, lines = self._drawn, self.draw(width, height)[:height]
        self._drawn = [_strip(line.plain, line.style, tuple(line.spans), width) for line in lines]
        pairs = enumerate(zip_longest(before, self._drawn))
        if changed := [Region(0, row, width, 1) for row, (old, new) in pairs if old is not new and old != new]:
            self.refresh(*changed)

    def set_titles(self, title: Text, subtitle: Text | None = None) -> None:
        if (titles := (title, subtitle or Text())) != self._titles:
            self._titles, self._is_retitling = titles, True
            self.border_title, self.border_subtitle = (
                Content.from_rich_text(text) if text else None for text in titles
            )
            self._is_retitling = False

    def refresh(self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False) -> Self:
        """For a new title Textual asks for the whole pane, where only its top and bottom rows have changed."""
        if self._is_retitling and self.outer_size:
            (width, height), (left, top) = self.outer_size, -self.content_offset
            regions = (Region(left, top, width, 1), Region(left, top + height - 1, width, 1))
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def set_height(self, rows: int) -> None:
        rows += self.styles.gutter.height
        if not self.styles.height or self.styles.height.cells != rows:
            self.styles.height = rows

    def post_message(self, message: Message) -> bool:
        """Act on the mouse at once, as on keys. In a queue, a click could be overtaken by the key after it."""
        match message:
            case events.Click():
                self.clicked(message)
            case events.MouseScrollDown():
                self.scrolled(1)
            case events.MouseScrollUp():
                self.scrolled(-1)
            case _:
                return super().post_message(message)
        return True

    def clicked(self, event: events.Click) -> None:
        """Act on a click. By default a pane ignores it."""

    def scrolled(self, direction: int) -> None:
        """Act on a notch of the mouse wheel, which is 1 for down. By default a pane ignores it."""

    def on_resize(self) -> None:
        if self._drawn_for != self.size:
            self.redraw()

    def on_show(self) -> None:
        self.redraw()

    def render_lines(self, crop: Region) -> list[Strip]:
        self.on_resize()  # Textual paints before it tells of a new size, which would be a blank frame
        self._base = self.rich_style  # too slow to work out for every line
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        line = self._drawn[y] if y < len(self._drawn) else Strip.blank(self.size.width)
        return line.apply_style(self._base)


@lru_cache(maxsize=128)
def _strip(plain: str, style: StyleType, spans: tuple[Span, ...], width: int) -> Strip:
    line = fitted(Text(plain, style, spans=list(spans)), width)
    line.plain = printable(line.plain).replace("\n", " ").replace("\t", " ")
    return Strip(Text.assemble(line).render(_CONSOLE)).adjust_cell_length(width)


class Label(Canvas):
    """A few fixed lines, wrapped."""

    def __init__(self, *lines: Text, id: str | None = None) -> None:
        super().__init__(id)
        self.lines = list(lines)

    def show(self, *lines: Text) -> None:
        self.lines = list(lines)
        self.redraw()

    def draw(self, width: int, height: int) -> list[Text]:
        rows = [row for line in self.lines for row in wrapped(line, width)]
        self.set_height(max(1, len(rows)))
        return rows
