"""The questions put to one source, and its answers so far."""

import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from apm_tui.evidence.protocol import Source
from apm_tui.evidence.questions import Question
from apm_tui.model import Flag, Run
from apm_tui.model.evidence import Answer, Failed, Pending
from apm_tui.support.git import GitError
from apm_tui.support.keys_first import give_way
from apm_tui.support.pacing import Pace

_NEWS_SECONDS = 0.4  # a long backlog is shown in steps
_PENDING_SECONDS = 0.25  # between two looks at an answer that is pending
_NOT_ANSWERED = Pending()

_log = logging.getLogger(__name__)


class Asked(NamedTuple):
    run: Run
    questions: Sequence[Question]


class _Kept(NamedTuple):
    question: Question
    answer: Answer
    outside_changes: int  # how often the source's outside state had changed when the answer was begun

    def is_for(self, question: Question) -> bool:
        return question is self.question or question.cache_key == self.question.cache_key

    def with_newer(self, question: Question) -> "_Kept":
        """Swap in a newer question that asks the same, so that a large run does not hold both."""
        return self._replace(question=question) if question is not self.question and self.is_for(question) else self


class Queue:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.on_news: Callable[[], object] = lambda: None
        self.revision = 0  # grows when there is something new to show
        self._asked: Sequence[Asked] = ()
        self._kept: dict[str, dict[Hashable, _Kept]] = {}  # by the run's name, then the question's key
        self._condition = threading.Condition()
        self._is_idle = True
        self._is_stopping = self._has_pending = False
        self._outside_state: Hashable = None
        self._outside_changes = 0
        self._pace = Pace()

    def ask(self, asked: Sequence[Asked]) -> None:
        """Put these questions in place of all earlier ones."""
        with self._condition:
            self._asked, self._is_idle = asked, False
            self._condition.notify_all()

    def ask_afresh(self) -> None:
        """Have the source look at its outside state now, without waiting for the next poll."""
        with self._condition:
            self.ask(list(self._asked))

    def wait(self, seconds: float) -> bool:
        """Wait until every question is answered. Returns False if that takes longer."""
        with self._condition:
            return self._condition.wait_for(lambda: self._is_idle or self._is_stopping, seconds)

    def gathered(self, asked: Asked) -> tuple[dict[str, Answer], list[Flag]]:
        """Each owner's answer, and all flags. An outdated answer's flags stay up until the next one comes."""
        kept_answers = self._kept.get(asked.run.name, {})
        by_owner: dict[str, Answer] = {}
        flags: list[Flag] = []
        for question in reversed(asked.questions):  # where a task has several, the most urgent one speaks for it
            kept = kept_answers.get(question.key)
            if kept and kept.answer.flags:
                flags[:0] = kept.answer.flags
            answer = kept.answer if kept and kept.is_for(question) else _NOT_ANSWERED
            for owner in (question.log.owner,) if question.log else question.owners:
                if by_owner.get(owner) is not _NOT_ANSWERED:
                    by_owner[owner] = answer
        return by_owner, flags

    def serve(self) -> None:
        """Answer on the calling thread until `stop`."""
        answered: Sequence[Asked] | None = None
        while not self._is_stopping:
            give_way()
            asked = self._asked
            if self._has_outside_changed() or self._has_pending or asked is not answered:
                self._answer_due(asked)
                answered = asked
            with self._condition:
                if self._asked is asked and not self._is_stopping:
                    self._is_idle = True
                    self._condition.notify_all()
                    self._condition.wait(self._seconds_to_next_look())

    def stop(self) -> None:
        with self._condition:
            self._is_stopping = True
            self._condition.notify_all()

    def work(self) -> None:
        """Answer all that is due once, on the calling thread."""
        self._has_outside_changed()
        self._answer_due(self._asked)

    def _seconds_to_next_look(self) -> float | None:
        if self._has_pending:
            return _PENDING_SECONDS
        return None if self._outside_state is None else self._pace.seconds

    def _has_outside_changed(self) -> bool:
        runs = [run for run, questions in self._asked if questions]
        with self._pace.measuring():
            try:
                state = self.source.outside_state(runs) if runs else None
            except OSError as error:
                state = str(error)  # the answers meet the same fault, and name it
        has_changed, self._outside_state = state != self._outside_state, state
        if has_changed:
            self._outside_changes += 1
            self._pace.hurry()
        return has_changed

    def _answer_due(self, asked: Sequence[Asked]) -> None:
        """Returns early once there are newer questions, which may be urgent."""
        told_at, has_news, self._has_pending = 0.0, False, False
        neighbour = Answer()
        self._forget_all_but(asked)
        for run, questions in asked:
            kept_answers = self._kept[run.name]
            due = [question for question in questions if self._is_due(question, kept_answers.get(question.key))]
            for question, answer in zip(due, self._answers(run, due), strict=True):
                before = kept_answers.get(question.key)
                if before and before.answer == answer:
                    answer = before.answer  # the collector tells by identity whose evidence has changed
                elif answer == neighbour:
                    answer = neighbour  # most accepted work gets one and the same
                neighbour = answer
                kept_answers[question.key] = _Kept(question, answer, self._outside_changes)
                self._has_pending |= isinstance(answer, Pending)
                has_news |= before is None or not before.is_for(question) or answer is not before.answer
                if has_news and time.monotonic() > told_at + _NEWS_SECONDS:
                    self._tell()
                    told_at, has_news = time.monotonic(), False
                if self._asked is not asked or self._is_stopping:
                    self._tell()
                    return
                give_way()
        if has_news:
            self._tell()

    def _answers(self, run: Run, due: list[Question]) -> Iterator[Answer]:
        """A fault of git or the disk fails the one question that met it, and the others are still asked."""
        answered = 0
        while answered < len(due):
            try:
                for answer in self.source.answers(run, due[answered:]):
                    answered += 1
                    yield answer
                return
            except OSError as error:
                _log.warning("%s failed on %s: %s", self.source.name, due[answered].key, error)
                answered += 1
                yield Failed(reason=f"git says “{error}”" if isinstance(error, GitError) else str(error))

    def _tell(self) -> None:
        self.revision += 1
        self.on_news()

    def _forget_all_but(self, asked: Sequence[Asked]) -> None:
        kept = {}
        for run, questions in asked:
            known = self._kept.get(run.name, {})
            kept[run.name] = {
                each.key: before.with_newer(each) for each in questions if (before := known.get(each.key))
            }
        self._kept = kept

    def _is_due(self, question: Question, kept: _Kept | None) -> bool:
        if kept is None or not kept.is_for(question) or isinstance(kept.answer, Pending):
            return True
        if kept.outside_changes == self._outside_changes:
            return False
        answer = kept.answer
        return question.is_open or isinstance(answer, Failed) or bool(answer.flags or answer.skipped)
