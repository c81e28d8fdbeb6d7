"""A log against the commands in the assistant's own record of the chat."""

import heapq
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from apm_tui.assistants.readers import chat_library
from apm_tui.assistants.transcripts.library import ChatLibrary
from apm_tui.evidence.protocol import Question, Source, SourceContext, question_about
from apm_tui.evidence.transcript.reviewer import Reviewer
from apm_tui.model import SETTLED, WHOLE_RUN, Log, Run
from apm_tui.model.evidence import Absent, Answer, Failed

_TURNED_OFF = Absent(reason="transcripts are turned off in your settings")
_SHOWN_WHOLE = 10  # of a run's accepted tasks, the newest keep their other commands and all outputs


class TranscriptSource(Source):
    name = "transcript"

    def __init__(self, context: SourceContext) -> None:
        super().__init__(context)
        self._on_accepted_work: dict[tuple[str, Hashable], tuple[object, Answer]] = {}  # with the question's cache key

    @cached_property
    def library(self) -> ChatLibrary:
        return chat_library(self.context.root, self.context.chats)

    @cached_property
    def _reviewer(self) -> Reviewer:
        return Reviewer(self.library, self.context.journal)

    def questions(self, run: Run, claims: Sequence[Log]) -> Iterator[Question]:
        if not run.archived and not run.finished:  # first, since a relay and a stop hook wait for it
            yield Question(WHOLE_RUN, (run.agents, run.chat_signs), is_open=True)
        accepted = _accepted_tasks(run)
        shown_whole = _shown_whole(run, accepted)
        for log in claims:
            if key := log.task_key:
                chats = (log.chat_ids, log.since, log.modified) if log.chat_ids else None
                cache_key = (log.page.content, log.previous, chats, key in accepted, key in shown_whole)
                yield question_about(log, cache_key, is_open=key not in accepted)

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Answer]:
        if not self.context.settings.transcripts.read:
            yield from (_TURNED_OFF for _ in questions)
            return
        shown_whole = _shown_whole(run, _accepted_tasks(run))
        self._reviewer.start(run)
        try:
            for question in questions:
                if question.log is None:
                    yield self._reviewer.activities()
                elif question.is_open:
                    yield self._reviewer.review(question.log, is_open=True)
                else:
                    yield self._judged_once(run, question, question.log, question.log.task_key in shown_whole)
        finally:
            self._reviewer.finish()

    def outside_state(self, runs: Sequence[Run]) -> Hashable:
        return self.library.state() if self.context.settings.transcripts.read else None

    def _judged_once(self, run: Run, question: Question, log: Log, is_shown_whole: bool) -> Answer:
        """A question whose answer has a flag or a gap is asked again whenever any chat grows, so those are kept."""
        cache_key, answer = self._on_accepted_work.pop((run.key, question.key), (None, None))
        if answer is None or cache_key != question.cache_key or isinstance(answer, Failed):
            answer = self._reviewer.review(log, is_open=False) if is_shown_whole else self._reviewer.review_briefly(log)
        if answer.flags or answer.skipped:
            self._on_accepted_work[run.key, question.key] = (question.cache_key, answer)
        return answer


def _accepted_tasks(run: Run) -> set[str]:
    return {task.key for task in run.tasks if task.state in SETTLED or run.archived}


def _shown_whole(run: Run, accepted: set[str]) -> set[str]:
    logs = (log for log in run.logs if log.task_key in accepted)
    return {log.task_key for log in heapq.nlargest(_SHOWN_WHOLE, logs, key=lambda log: log.modified)}
