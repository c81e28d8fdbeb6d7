"""What a source of evidence provides. Heavy imports belong in `answers`, which runs after the first frame."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from apm_tui.config.settings import Settings
from apm_tui.evidence.errands import Errands
from apm_tui.journal import Journal
from apm_tui.model import Evidence, Log, Run


class Surroundings(NamedTuple):
    root: Path
    settings: Settings
    journal: Journal
    errands: Errands
    chats: Path | None = None  # a folder of transcripts, read instead of the assistants' own


class Question(NamedTuple):
    key: Hashable  # unique in its run
    owners: Collection[str]  # the tasks that wait for its answer, by `Log.owner`
    about: object  # it is asked again once this differs
    log: Log | None = None


class Source(Protocol):
    basis: str
    patience: float  # seconds that a new reading is kept from the screen for its answers

    def questions(self, run: Run) -> Iterable[Question]:
        """The most urgent first. Called on any thread and at every change, so it reads nothing from disk."""

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Evidence]:
        """One for each question, in order. Called on the source's own thread, which may stop part of the way."""


def claims_by_urgency(run: Run) -> list[Log]:
    """The logs that claim success: those under review first, then the newest."""
    in_review = {task.key for task in run.tasks if task.state == "review"}
    claims = (log for log in run.logs if log.claim == "success" and not log.superseded)
    return sorted(claims, key=lambda log: (log.task_key not in in_review, -log.modified))
