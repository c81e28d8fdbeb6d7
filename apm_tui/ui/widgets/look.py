"""Colours and glyphs. Every state has a glyph or a word, so colour is never the only sign."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rich.segment import Segment
from rich.text import Text
from textual.app import App
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

from apm_tui.model import FlagView, State
from apm_tui.model.standing import Standing
from apm_tui.support.plain import with_ascii_signs

GLYPHS: dict[State, str] = {
    "waiting": "·",
    "ready": "○",
    "active": "●",
    "review": "◆",
    "done": "✓",
    "blocked": "✗",
    "skipped": "–",
    "unknown": "?",
}


_STANDING_SIGNS = {"contradicted": "⚑", "doubted": "⚑", "pending": "…", "unproven": "?", "untested": "○", "backed": "✓"}


class Look(NamedTuple):
    """Rich styles, by role."""

    name: str
    text: str
    muted: str
    accent: str
    good: str
    warn: str
    bad: str
    code: str
    selected: str
    background: str
    frame: str
    keyword: str
    added: str  # the background of an added line
    removed: str
    added_word: str  # the part of an added line that differs from the line it replaces
    removed_word: str
    band: str  # the background of a file's heading
    added_margin: str = ""  # the background of an added line's number and sign, where the line itself has none
    removed_margin: str = ""

    def state(self, state: State) -> str:
        """The colour of a task's state. No state is green, which is kept for backed claims."""
        colours = {
            "done": self.text,
            "active": self.accent,
            "review": self.warn,
            "blocked": self.bad,
            "ready": self.text,
        }
        return colours.get(state, self.muted)

    def glyph(self, state: State) -> Text:
        return Text(GLYPHS[state], self.state(state))

    def standing(self, standing: Standing | None, is_headline: bool = False) -> Text:
        if standing is None:
            return Text()
        style = {"contradicted": self.bad, "doubted": self.warn, "backed": self.good}.get(standing, self.muted)
        if is_headline:
            style = self.text if style == self.muted else style
            return Text(f"{_STANDING_SIGNS[standing]} {standing.title()}", f"bold {style}")
        return Text(standing, style)

    def outcome(self, outcome: str) -> str:
        return {"passed": self.good, "failed": self.bad}.get(outcome, self.muted)

    def flag(self, flag: FlagView) -> str:
        if not flag.open or flag.previous:
            return self.muted
        return self.bad if flag.severity == "error" else self.warn

    def badge(self, flags: Sequence[FlagView]) -> Text:
        """A count of open flags: filled for urgent ones, hollow for those on accepted work or an earlier attempt."""
        urgent, quiet = sum(flag.urgent for flag in flags), sum(flag.open and not flag.urgent for flag in flags)
        parts = [Text(f"⚑ {urgent}", f"bold {self.bad}")] if urgent else []
        if quiet:
            parts.append(Text(f"⚐ {quiet}", self.muted))
        return Text(" ").join(parts)

    def progress(self, done: int, total: int, cells: int) -> Text:
        filled = cells * done // total if total else 0
        bar = Text.assemble(("█" * filled, self.accent), ("░" * (cells - filled), self.frame))
        return Text.assemble(bar, " " if cells else "", f"{done}/{total}")

    def theme(self) -> Theme:
        is_terminal = self.name == "terminal"

        def css(colour: str) -> str:
            return f"ansi_{colour}" if is_terminal else colour

        return Theme(
            name=f"apm-{self.name}",
            primary=css(self.accent),
            warning=css(self.warn),
            foreground=css(self.text),
            background=css(self.background),
            surface=css(self.background),
            panel=css(self.background),
            dark=self.name != "light",
            ansi=is_terminal,
            variables={
                "frame": css(self.frame),
                "ansi-background": "ansi_default",
                "ansi-foreground": "ansi_default",
            },
        )


_DARK = Look(
    name="dark",
    text="#d5dae5",
    muted="#8790a5",
    accent="#7aa9f7",
    good="#8fce7e",
    warn="#e9b963",
    bad="#f77a8c",
    code="#7fd1cd",
    selected="on #2b3450",
    background="#161922",
    frame="#3d4560",
    keyword="#c3a1f5",
    added="on #1b3028",
    removed="on #38212b",
    added_word="bold #ffffff on #25752f",
    removed_word="bold #ffffff on #8c2a2f",
    band="on #272a33",
)
_LIGHT = Look(
    name="light",
    text="#232733",
    muted="#626a7d",
    accent="#1f57c3",
    good="#1d7232",
    warn="#8d5700",
    bad="#bd1f3c",
    code="#0a6b73",
    selected="on #dbe4f7",
    background="#fbfaf7",
    frame="#b4bac8",
    keyword="#7a35b8",
    added="on #e0f2e0",
    removed="on #fbe3e5",
    added_word="bold #232733 on #a9e3b0",
    removed_word="bold #232733 on #f7b3ba",
    band="on #eaeaec",
)
_TERMINAL = Look(
    name="terminal",
    text="default",
    muted="dim",
    accent="blue",
    good="green",
    warn="yellow",
    bad="red",
    code="cyan",
    selected="reverse not dim",
    background="default",
    frame="bright_black",
    keyword="magenta",
    added="",
    removed="",
    added_word="bold underline green",
    removed_word="bold underline red",
    band="underline",
)
LOOKS = {look.name: look for look in (_DARK, _LIGHT, _TERMINAL)}

# The 256 colours have no dark tints. Rounded to them, a tint would be too bright to read code on.
_DARK_IN_256_COLOURS = _DARK._replace(
    muted="#9e9e9e",
    selected="on #3a3a3a",
    added="",
    removed="",
    added_margin="on #005f00",
    removed_margin="on #5f0000",
    added_word="bold #ffffff on #005f00",
    removed_word="bold #ffffff on #870000",
)


def look_of(app: App[Any]) -> Look:
    look = LOOKS[app.theme.removeprefix("apm-")]
    has_256_colours = not app.is_headless and app.console.color_system == "256"
    return _DARK_IN_256_COLOURS if look is _DARK and has_256_colours else look


class AsciiFilter(LineFilter):
    """Replaces our glyphs and the borders on their way out, one cell for one."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(with_ascii_signs(text), style, control) for text, style, control in segments]
