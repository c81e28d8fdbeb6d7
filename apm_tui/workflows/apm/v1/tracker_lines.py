"""Which lines of a tracker speak of today, and which are history."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from apm_tui.documents.document import Document, is_fence

_NOTES = re.compile(r"\W*(?:working )?notes\W*$", re.I)
_HISTORY = re.compile(
    r"\W*(?:\w+ ){0,2}(?:history|previous|earlier|older?|archived?|superseded|change ?log|histórico|historial)\b", re.I
)
_COMMENT = re.compile(r"<!--.*?-->")


class TrackerLine(NamedTuple):
    number: int
    text: str
    standing: Literal["current", "notes", "history"]


def tracker_lines(document: Document) -> Iterator[TrackerLine]:
    """Models wrap a live table in a code fence or a quote too, so those count. What is commented out does not."""
    notes = [each for each in document.headings if each.level > 1 and _NOTES.match(each.title)]
    history = [each for each in document.headings if each.level > 1 and _is_history(each.title)]
    front, is_commented = document.front_matter.span, False
    for number, text in enumerate(document.lines, 1):
        if is_commented or "<!--" in text:
            text = _COMMENT.sub("", f"<!--{text}" if is_commented else text)
            text, opening, _ = text.partition("<!--")
            is_commented = bool(opening)
        if number - 1 in front or not text.strip() or is_fence(text):
            continue
        text = text.lstrip("> ")
        if history and any(each.line <= number <= each.end for each in history):
            yield TrackerLine(number, text, "history")
        elif notes and any(each.line <= number <= each.end for each in notes):
            yield TrackerLine(number, text, "notes")
        else:
            yield TrackerLine(number, text, "current")


def _is_history(title: str) -> bool:
    """A stage may well be called "Order history"."""
    return bool(_HISTORY.match(title)) and not re.search(r"\d\W", title + " ")
