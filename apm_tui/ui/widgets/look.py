"""Colours and glyphs. Every state has a glyph or a word, so colour is never the only sign."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.segment import Segment
from rich.text import Text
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
    added: str = ""  # backgrounds in a diff
    removed: str = ""

    def state(self, state: State) -> str:
        """None is green: that is for what was seen to pass."""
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
            return Text(f"{_STANDING_SIGNS[standing]} {standing.title()}", f"bold {style}")
        return Text(standing, style)

    def outcome(self, outcome: str) -> str:
        return {"passed": self.good, "failed": self.bad}.get(outcome, self.muted)

    def flag(self, flag: FlagView) -> str:
        if not flag.open or flag.previous:
            return self.muted
        return self.bad if flag.severity == "error" else self.warn

    def badge(self, flags: Sequence[FlagView]) -> Text:
        """Urgent flags are filled; those on accepted work or an earlier attempt are hollow."""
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
                "selected": "ansi_default" if is_terminal else self.selected.removeprefix("on "),
                "selected-style": "reverse" if is_terminal else "bold",
                "ansi-background": "ansi_default",
                "ansi-foreground": "ansi_default",
            },
        )


LOOKS = {
    look.name: look
    for look in (
        Look(
            "dark",
            "#d5dae5",
            "#8790a5",
            "#7aa9f7",
            "#8fce7e",
            "#e9b963",
            "#f77a8c",
            "#7fd1cd",
            "on #2b3450",
            "#161922",
            "#3d4560",
            "on #1b3028",
            "on #38212b",
        ),
        Look(
            "light",
            "#232733",
            "#626a7d",
            "#1f57c3",
            "#1d7232",
            "#8d5700",
            "#bd1f3c",
            "#0a6b73",
            "on #dbe4f7",
            "#fbfaf7",
            "#b4bac8",
            "on #e0f2e0",
            "on #fbe3e5",
        ),
        Look(
            "terminal", "default", "dim", "blue", "green", "yellow", "red", "cyan", "reverse", "default", "bright_black"
        ),
    )
}


class AsciiFilter(LineFilter):
    """Replaces our glyphs and the borders on their way out, one cell for one."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(with_ascii_signs(text), style, control) for text, style, control in segments]
