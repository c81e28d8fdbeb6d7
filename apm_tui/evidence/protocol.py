"""What a source of evidence provides."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from apm_tui.config.settings import Settings
from apm_tui.evidence.claims import Claims
from apm_tui.evidence.jobs import BackgroundJobs
from apm_tui.evidence.questions import Question
from apm_tui.journal import Journal
from apm_tui.model import Run
from apm_tui.model.evidence import Answer


class SourceContext(NamedTuple):
    """What every source is given."""

    root: Path
    settings: Settings
    journal: Journal
    jobs: BackgroundJobs
    chats: Path | None = None  # a folder of transcripts, read instead of the assistants' own


class Source:
    """A source answers on a thread of its own. An error that it lets out becomes `Failed`, if it is an expected one."""

    name: str
    quick_seconds: float = 0  # how long a new reading is kept from the screen for this source's answers

    def __init__(self, context: SourceContext) -> None:
        self.context = context

    def questions(self, run: Run, claims: Claims) -> Iterable[Question]:
        """List the questions, the most urgent first, as `claims` are.

        Called on any thread and at every change, so it reads no file.
        """
        raise NotImplementedError

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Answer]:
        """Give one answer for each question, in order. The caller may stop part of the way."""
        raise NotImplementedError

    def outside_state(self, runs: Sequence[Run]) -> Hashable:
        """A value that differs once something has changed that gives no event, such as git or a transcript.

        It is polled, and must start no child process while nothing changes. When it differs, the open questions are
        asked again, and so are those whose last answer had a flag or a gap. None means that there is no such state.
        """
        return None
