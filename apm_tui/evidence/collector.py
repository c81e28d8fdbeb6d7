"""Puts every run to every source of evidence, and gathers their answers."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from apm_tui.evidence.claims import Claims
from apm_tui.evidence.gathering import Gathering
from apm_tui.evidence.opinion.source import OpinionSource
from apm_tui.evidence.own_run.base_source import BaseRunSource
from apm_tui.evidence.own_run.source import OwnRunSource
from apm_tui.evidence.protocol import Source, SourceContext
from apm_tui.evidence.queue import Asked, Queue
from apm_tui.evidence.records.source import RecordsSource
from apm_tui.evidence.repository.source import RepositorySource
from apm_tui.evidence.text.source import TextSource
from apm_tui.evidence.transcript.source import TranscriptSource
from apm_tui.model import Workspace
from apm_tui.model.evidence import RunEvidence

SOURCES: tuple[type[Source], ...] = (
    TextSource,
    RecordsSource,
    RepositorySource,
    TranscriptSource,
    OwnRunSource,
    BaseRunSource,
    OpinionSource,
)


class _Round(NamedTuple):
    """The questions that one reading raises, at one state of the journal and the jobs."""

    reading: Workspace
    revisions: tuple[int, int]
    claims: dict[str, Claims]  # by the run's name
    asked: dict[Queue, list[Asked]]


class Collector:
    def __init__(self, context: SourceContext) -> None:
        self.context, self.journal, self.jobs = context, context.journal, context.jobs
        self.queues = {source.name: Queue(source(context)) for source in SOURCES}
        self._latest: _Round | None = None
        self._submitted: _Round | None = None
        self._gatherings: dict[str, Gathering] = {}  # by the run's name

    @property
    def revision(self) -> int:
        return self.jobs.revision + sum(queue.revision for queue in self.queues.values())

    def has_answered(self, reading: Workspace) -> bool:
        is_asked = self._submitted is self._round(reading)
        return is_asked and all(queue.wait(0) for queue in self.queues.values())

    def start(self, on_news: Callable[[], object], guarded: Callable[[Callable[[], None]], None]) -> None:
        """Give each source a thread, so that a slow one delays no other."""
        self.jobs.on_change, self.jobs.guarded = on_news, guarded
        self.jobs.checks_reports |= self.context.settings.verify.auto
        self.jobs.asks_opinions = self.context.settings.opinion.auto
        for name, queue in self.queues.items():
            queue.on_news = on_news
            threading.Thread(target=guarded, args=(queue.serve,), name=name, daemon=True).start()

    def stop(self) -> None:
        for queue in self.queues.values():
            queue.stop()
        self.jobs.stop()

    def ask(self, reading: Workspace) -> None:
        if (questions := self._round(reading)) is not self._submitted:
            self._submitted = questions
            for queue, asked in questions.asked.items():
                queue.ask(asked)

    def ask_the_quick(self, reading: Workspace) -> None:
        """Ask the quick sources and wait for them, so that a change and its flags reach the screen together."""
        for queue, asked in self._round(reading).asked.items():
            if queue.source.quick_seconds:
                queue.ask(asked)
                queue.wait(queue.source.quick_seconds)

    def answer_afresh(self, seconds: float) -> bool:
        """Have the sources' threads look at git and the chats again, and wait. Returns False if they take longer."""
        for queue in self.queues.values():
            queue.ask_afresh()
        return all(queue.wait(seconds) for queue in self.queues.values())

    def answer_now(self, reading: Workspace, is_hurried: bool = False) -> None:
        """Answer on the calling thread, for a command that starts no others. A hurried one asks the quick sources."""
        for _ in range(3):  # an answer may write to the journal, and so change a question
            self.ask(reading)
            for queue in self.queues.values():
                if queue.source.quick_seconds or not is_hurried:
                    queue.work()
            if self._round(reading) is self._submitted:
                return

    def gathered(self, reading: Workspace) -> list[RunEvidence]:
        """The answers so far, for each run of the reading."""
        asked, earlier = self._round(reading).asked, self._gatherings
        gatherings, gathered = {}, []
        for index, run in enumerate(reading.runs):
            by_source, all_flags = {}, []
            for name, queue in self.queues.items():
                by_source[name], flags = queue.gathered(asked[queue][index])
                all_flags += flags
            gatherings[run.name] = earlier.get(run.name, Gathering({}, {})).updated(by_source)
            gathered.append(RunEvidence(gatherings[run.name].by_owner, all_flags))
        self._gatherings = gatherings
        return gathered

    def _round(self, reading: Workspace) -> _Round:
        latest, revisions = self._latest, (self.journal.revision, self.jobs.revision)
        if latest is None or latest.reading is not reading or latest.revisions != revisions:
            claims = {run.name: Claims(run, latest.claims.get(run.name) if latest else None) for run in reading.runs}
            asked = {
                queue: [Asked(run, list(queue.source.questions(run, claims[run.name]))) for run in reading.runs]
                for queue in self.queues.values()
            }
            latest = self._latest = _Round(reading, revisions, claims, asked)
        return latest
