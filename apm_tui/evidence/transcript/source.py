"""A log against the commands in the assistant's own record of the chat."""

import heapq
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from apm_tui.assistants.readers import chat_library
from apm_tui.assistants.transcripts.library import ChatLibrary
from apm_tui.evidence.claims import Claims
from apm_tui.evidence.protocol import Source, SourceContext
from apm_tui.evidence.questions import Question, question_about
from apm_tui.evidence.transcript.reviewer import Reviewer
from apm_tui.model import SETTLED, WHOLE_RUN, Log, Run, Task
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

    def questions(self, run: Run, claims: Claims) -> Iterator[Question]:
        if not run.archived and not run.finished:  # first, since a relay and a stop hook wait for it
            yield Question(WHOLE_RUN, (run.agents, run.chat_signs), is_open=True)
        yield from claims.questions(_question, run.archived, _shown_whole(run))

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Answer]:
        if not self.context.settings.transcripts.read:
            yield from (_TURNED_OFF for _ in questions)
            return
        shown_whole = _shown_whole(run)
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


def _question(log: Log, task: Task | None, is_archived: bool, shown_whole: set[str]) -> Question | None:
    if not log.task_key:
        return None
    is_accepted = task is not None and (task.state in SETTLED or is_archived)
    chats = (log.chat_ids, log.since, log.modified) if log.chat_ids else None
    cache_key = (log.page.content, log.previous, chats, is_accepted, log.task_key in shown_whole)
    return question_about(log, cache_key, is_open=not is_accepted)


def _shown_whole(run: Run) -> set[str]:
    accepted = {task.key for task in run.tasks if task.state in SETTLED or run.archived}
    logs = (log for log in run.logs if log.task_key in accepted)
    return {log.task_key for log in heapq.nlargest(_SHOWN_WHOLE, logs, key=lambda log: log.modified)}
