"""The questions put to one source, and its answers so far."""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from math import inf
from typing import NamedTuple

from apm_tui.evidence.protocol import Question, Source
from apm_tui.model import Evidence, Flag, Run
from apm_tui.support.keys_first import give_way

_NEWS_SECONDS = 0.4  # a long backlog is shown in steps
_LONGEST_LULL = 4  # while nothing happens, an answer is sought again up to so many times less often
_PENDING = Evidence("pending")


class Asked(NamedTuple):
    run: Run
    questions: Sequence[Question]


class _Answer(NamedTuple):
    about: object
    evidence: Evidence
    given: float
    sought: float  # when the source began on it


class Queue:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.on_news: Callable[[], object] = lambda: None
        self.revision = 0  # grows when there is something new to show
        self._asked: Sequence[Asked] = ()
        self._answers: dict[str, dict[Hashable, _Answer]] = {}  # by the run's name, then the question's key
        self._condition = threading.Condition()
        self._is_idle = True
        self._is_stopping = False
        self._fresh_from = 0.0
        self._lull = 1.0

    def ask(self, asked: Sequence[Asked]) -> None:
        """These take the place of all earlier questions."""
        with self._condition:
            self._asked, self._is_idle, self._lull = asked, False, 1
            self._condition.notify_all()

    def ask_afresh(self) -> None:
        """Again, wherever an answer can change with no event."""
        with self._condition:
            self._fresh_from = time.monotonic()
            self.ask(list(self._asked))

    def wait(self, seconds: float) -> bool:
        """Until every question is answered; false if that takes longer."""
        with self._condition:
            return self._condition.wait_for(lambda: self._is_idle or self._is_stopping, seconds)

    def gathered(self, asked: Asked) -> tuple[dict[str, Evidence], list[Flag]]:
        """Each owner's evidence, and all flags. An outdated answer's flags stay up until the next one comes."""
        answers = self._answers.get(asked.run.name, {})
        by_owner: dict[str, Evidence] = {}
        flags: list[Flag] = []
        for question in reversed(asked.questions):  # where a task has several, the most urgent one speaks for it
            answer = answers.get(question.key)
            if answer and answer.evidence.flags:
                flags[:0] = answer.evidence.flags
            evidence = answer.evidence if answer and answer.about == question.about else _PENDING
            for owner in question.owners:
                if by_owner.get(owner) is not _PENDING:
                    by_owner[owner] = evidence
        return by_owner, flags

    def serve(self) -> None:
        """The source's thread: works until `stop`."""
        while not self._is_stopping:
            asked = self._asked
            self.work()
            with self._condition:
                if self._asked is asked and not self._is_stopping:
                    self._is_idle = True
                    self._condition.notify_all()
                    self._condition.wait(self._seconds_to_expiry())

    def stop(self) -> None:
        with self._condition:
            self._is_stopping = True
            self._condition.notify_all()

    def work(self) -> None:
        """Answers what is open or expired. Returns early once there are newer questions, which may be urgent."""
        asked, told_at, has_news = self._asked, 0.0, False
        self._forget_all_but(asked)
        for run, questions in asked:
            answers = self._answers[run.name]
            began = time.monotonic()
            due = [question for question in questions if self._is_due(question, answers.get(question.key))]
            for question, evidence in zip(due, self.source.answers(run, due) if due else (), strict=True):
                before = answers.get(question.key)
                answers[question.key] = _Answer(question.about, evidence, time.monotonic(), began)
                has_news |= before is None or (before.about, before.evidence) != (question.about, evidence)
                if has_news and time.monotonic() > told_at + _NEWS_SECONDS:
                    self._tell()
                    told_at, has_news = time.monotonic(), False
                if self._asked is not asked or self._is_stopping:
                    self._tell()
                    return
                give_way()
        if has_news:
            self._tell()
        self._lull = min(_LONGEST_LULL, self._lull * 1.2)

    def _tell(self) -> None:
        self._lull = 1
        self.revision += 1
        self.on_news()

    def _forget_all_but(self, asked: Sequence[Asked]) -> None:
        kept = {}
        for run, questions in asked:
            known = self._answers.get(run.name, {})
            kept[run.name] = {question.key: known[question.key] for question in questions if question.key in known}
        self._answers = kept

    def _expiry(self, answer: _Answer) -> float:
        return answer.given + answer.evidence.valid_for * self._lull

    def _seconds_to_expiry(self) -> float | None:
        expiries = (self._expiry(each) for answers in self._answers.values() for each in answers.values())
        return None if (soonest := min(expiries, default=inf)) == inf else max(0, soonest - time.monotonic())

    def _is_due(self, question: Question, answer: _Answer | None) -> bool:
        if answer is None or answer.about != question.about:
            return True
        if answer.evidence.valid_for == inf:
            return False
        return self._expiry(answer) <= time.monotonic() or answer.sought < self._fresh_from
