"""A run's history from the journal, with the time that messages waited for the user."""

from collections.abc import Iterable
from typing import NamedTuple

from apm_tui.journal.entries import Event

_WORDS = {
    "appeared": "arrived",
    "undelivered": "taken back",
    "held": "held",
    "objected": "changes asked",
    "closed": "request closed",
    "relayed": "automatic",
    "withheld": "cancelled",
    "returned": "sent back",
    "checked": "ran checks",
}


class Moment(NamedTuple):
    at: float
    what: str
    detail: str
    waited: float | None  # for a first delivery: since the message arrived


class Timeline(NamedTuple):
    moments: list[Moment]
    waiting: float  # time in which at least one message waited; overlaps count once


def timeline(events: Iterable[Event], run_key: str) -> Timeline:
    moments, spans = [], []
    arrived: dict[str, float] = {}
    for event in (event for event in events if event.run == run_key):
        waited = None
        if event.kind == "appeared":
            arrived[event.subject] = event.at
        elif event.kind in ("copied", "delivered", "held") and event.subject in arrived:
            spans.append((since := arrived.pop(event.subject), event.at))
            waited = max(0, event.at - since)
        moments.append(Moment(event.at, _WORDS.get(event.kind, event.kind), event.detail, waited))
    total = covered = 0.0
    for start, end in sorted(spans):
        total += max(0, end - max(start, covered))
        covered = max(covered, end)
    return Timeline(moments, total)
