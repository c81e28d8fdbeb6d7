"""The two kinds of row in a review, and what Enter opens from them."""

from typing import NamedTuple

from rich.text import Text

from apm_tui.model import FlagView, Task
from apm_tui.model.commands import Ran
from apm_tui.support.plain import listed, one_line
from apm_tui.ui.widgets.diff.notes import place_of
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.evidence import remarks_on
from apm_tui.ui.widgets.look import Look

LABEL_WIDTH = 12
_LONGEST_SIDE_BY_SIDE = 36


class LongText(NamedTuple):
    """More than a row can hold, for a pager."""

    title: str
    lines: tuple[str, ...]


class RunningCheck(NamedTuple):
    task: Task


def label(name: str, look: Look, sign: str = "", style: str = "") -> Text:
    """The lead of a row that stands by itself, such as "Plan asks"."""
    return Text(f"{f'{sign} {name}'.strip():<{LABEL_WIDTH - 1}} ", style or look.muted)


def sub_label(sign: str, name: str, style: str) -> Text:
    """The lead of a row that belongs to the one above, such as "broken"."""
    return Text(f"  {sign} {name:<{LABEL_WIDTH}} ", style)


def sign_of(flag: FlagView) -> str:
    return "⚑" if flag.open else "⚐"


def change_of_line(before: str, after: str, look: Look) -> Text:
    """Two versions of a line: as `== 300 → >= 0` where that is short, else whole, one above the other."""
    old, new = before.split(), after.split()
    while old[1:] and new[1:] and old[0] == new[0]:
        old, new = old[1:], new[1:]
    if old and new and len(" ".join([*old, *new])) > _LONGEST_SIDE_BY_SIDE:
        return Text.assemble(("- ", look.bad), one_line(before), "\n", ("+ ", look.good), one_line(after))
    if old and new:
        return Text.assemble(" ".join(old), (" → ", look.muted), " ".join(new))
    return Text(one_line(before or after))


def detail_of(flag: FlagView, words: str, look: Look) -> Text:
    return Text(listed(words, ", ".join([flag.rule, *remarks_on(flag)])), look.muted)


def flag_entry(flag: FlagView, lead: Text, look: Look, command: Ran | None = None) -> Entry:
    """A flag in a few words, with its evidence beside it and its rule below."""
    style = look.flag(flag)
    text, aside, detail = Text(flag.gist or flag.message, style), Text(), ""
    right, opens = "", command or flag
    if flag.basis in ("text", "opinion") and not flag.file:
        text, detail, right = Text(f"“{flag.quote}”", style), flag.message, f"line {flag.line}"
    elif flag.file:
        aside = change_of_line(flag.before, flag.after, look)
    elif not command:
        detail = flag.quote
    return Entry(
        lead,
        text,
        place_of(flag) if flag.file else opens,
        Text("dismissed" if flag.dismissed else right, look.muted),
        detail_of(flag, detail, look),
        flag,
        aside,
    )
