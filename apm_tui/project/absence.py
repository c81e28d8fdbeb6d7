"""What has happened in a run since the user last pressed a key."""

from typing import NamedTuple

from apm_tui.journal import Fact, Journal
from apm_tui.model import ActionView, FlagView, RunView, Task, record


@record
class LastSeen:
    at: float
    done: frozenset[str]  # keys of tasks
    flags: frozenset[str]

    @classmethod
    def of(cls, run: RunView, at: float) -> "LastSeen":
        done = frozenset(task.key for task in run.tasks if task.state == "done")
        return cls(at=at, done=done, flags=frozenset(flag.key for flag in run.flags if flag.urgent))


LAST_SEEN = Fact("last seen", LastSeen)


class News(NamedTuple):
    done: list[Task]
    flagged: list[FlagView]
    waiting: list[ActionView]
    relayed: int


def news_since(seen: LastSeen, run: RunView, journal: Journal) -> News | None:
    """None if nothing has happened."""
    events = [event for event in journal.events() if event.at > seen.at and event.run == run.key]
    news = News(
        done=[task for task in run.tasks if task.state == "done" and task.key not in seen.done],
        flagged=[flag for flag in run.flags if flag.urgent and flag.key not in seen.flags],
        waiting=[action for action in run.actions if action.pending],
        relayed=sum(event.kind == "relayed" for event in events),
    )
    has_arrived = any(action.since > seen.at for action in news.waiting)
    return news if news.done or news.flagged or news.relayed or has_arrived else None
