"""Puts every run to every source, and lays their answers over it."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from apm_tui.evidence import SOURCES
from apm_tui.evidence.protocol import Surroundings
from apm_tui.evidence.queue import Asked, Queue
from apm_tui.evidence.weighing import weighed
from apm_tui.model import WHOLE_RUN, Workspace
from apm_tui.support.keys_first import give_way


class _Round(NamedTuple):
    """The questions that one reading raises, at one state of the journal."""

    reading: Workspace
    revisions: tuple[int, int]  # of the journal and the errands
    asked: dict[Queue, list[Asked]]


class Examiner:
    def __init__(self, surroundings: Surroundings) -> None:
        self.journal, self.errands = surroundings.journal, surroundings.errands
        self.settings = surroundings.settings
        self.queues = {source.basis: Queue(source) for source in (make(surroundings) for make in SOURCES)}
        self._latest: _Round | None = None
        self._submitted: _Round | None = None

    @property
    def revision(self) -> int:
        return self.errands.revision + sum(queue.revision for queue in self.queues.values())

    def has_answered(self, reading: Workspace) -> bool:
        is_asked = self._submitted is not None and self._submitted.reading is reading
        return is_asked and all(queue.wait(0) for queue in self.queues.values())

    def start(self, on_news: Callable[[], object], guarded: Callable[[Callable[[], None]], None]) -> None:
        """Gives each source a thread, so that a slow one delays no other."""
        self.errands.on_change, self.errands.guarded = on_news, guarded
        self.errands.checks_reports |= self.settings.verify.auto
        self.errands.asks_opinions = self.settings.opinion.auto
        for basis, queue in self.queues.items():
            queue.on_news = on_news
            threading.Thread(target=guarded, args=(queue.serve,), name=basis, daemon=True).start()

    def stop(self) -> None:
        self.errands.cancel_all()
        for queue in self.queues.values():
            queue.stop()

    def ask(self, reading: Workspace) -> None:
        if (questions := self._round(reading)) is not self._submitted:
            self._submitted = questions
            for queue, asked in questions.asked.items():
                queue.ask(asked)

    def ask_the_quick(self, reading: Workspace) -> None:
        """And waits for them, so that a change and its flags reach the screen together. The others would delay it."""
        for queue, asked in self._round(reading).asked.items():
            if queue.source.patience:
                queue.ask(asked)
                queue.wait(queue.source.patience)

    def answer_afresh(self, seconds: float) -> bool:
        """Has the sources' threads look at git and the chats again, and waits. False if they take longer."""
        for queue in self.queues.values():
            queue.ask_afresh()
        return all(queue.wait(seconds) for queue in self.queues.values())

    def answer_now(self, reading: Workspace, is_hurried: bool = False) -> None:
        """For a command, which starts no threads. A hurried one leaves out the slow sources."""
        for _ in range(2):  # an answer may write to the journal, and so change a question
            self.ask(reading)
            for queue in self.queues.values():
                if queue.source.patience or not is_hurried:
                    queue.work()
            if self._round(reading) is self._submitted:
                return

    def examined(self, reading: Workspace) -> Workspace:
        asked = self._round(reading).asked
        runs, unexamined = [], 0
        for index, run in enumerate(reading.runs):
            evidence, flags = {}, []
            for basis, queue in self.queues.items():
                give_way()
                evidence[basis], raised = queue.gathered(asked[queue][index])
                flags += raised
            waiting = {owner for found in evidence.values() for owner in found if found[owner].status == "pending"}
            unexamined += len(waiting - {WHOLE_RUN})
            runs.append(run.model_copy(update={"evidence": evidence, "flags": (*weighed(flags, evidence), *run.flags)}))
        return reading.model_copy(update={"runs": tuple(runs), "unexamined": unexamined})

    def _round(self, reading: Workspace) -> _Round:
        latest, revision = self._latest, (self.journal.revision, self.errands.revision)
        if latest is None or latest.reading is not reading or latest.revisions != revision:
            asked = {}
            for queue in self.queues.values():
                give_way()
                asked[queue] = [Asked(run, list(queue.source.questions(run))) for run in reading.runs]
            latest = self._latest = _Round(reading, revision, asked)
        return latest
