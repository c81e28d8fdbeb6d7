"""What a source of evidence provides."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from apm_tui.config.settings import Settings
from apm_tui.evidence.jobs import BackgroundJobs
from apm_tui.journal import Journal
from apm_tui.model import WHOLE_RUN, Log, Run
from apm_tui.model.evidence import Answer


class SourceContext(NamedTuple):
    """What every source is given."""

    root: Path
    settings: Settings
    journal: Journal
    jobs: BackgroundJobs
    chats: Path | None = None  # a folder of transcripts, read instead of the assistants' own


class Question(NamedTuple):
    key: Hashable  # unique in its run
    cache_key: object  # it is asked again once this differs
    log: Log | None = None  # the claim that waits for its answer
    is_open: bool = False  # it is about work under way, so it is also asked again when `outside_state` changes
    owners: Collection[str] = (WHOLE_RUN,)  # with no log, those that wait for its answer, by `Log.owner`


def question_about(log: Log, cache_key: object, is_open: bool = False) -> Question:
    return Question((log.page.path, log.page.line, log.owner), cache_key, log, is_open)  # a chat's answer has no path


class Source:
    """A source answers on a thread of its own. An error that it lets out becomes `Failed`, if it is an expected one."""

    name: str
    quick_seconds: float = 0  # how long a new reading is kept from the screen for this source's answers

    def __init__(self, context: SourceContext) -> None:
        self.context = context

    def questions(self, run: Run, claims: Sequence[Log]) -> Iterable[Question]:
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


def claims_by_urgency(run: Run) -> list[Log]:
    """The logs that claim success: those under review first, then the newest."""
    in_review = {task.key for task in run.tasks if task.state == "review"}
    claims = (log for log in run.logs if log.claim == "success" and not log.superseded)
    return sorted(claims, key=lambda log: (log.task_key not in in_review, -log.modified))
