"""A log against the commands in the assistant's own record of the chat."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from apm_tui.evidence.protocol import Question, Source, claims_by_urgency
from apm_tui.evidence.transcript.hearing import Hearing
from apm_tui.evidence.transcript.library import Library
from apm_tui.model import SETTLED, WHOLE_RUN, Run
from apm_tui.model.evidence import Absent, Answer

_TURNED_OFF = Absent(reason="transcripts are turned off in your settings")


class TranscriptSource(Source):
    name = "transcript"

    @cached_property
    def library(self) -> Library:
        return Library(self.context.root, self.context.chats)

    def questions(self, run: Run) -> Iterator[Question]:
        settled = {task.key for task in run.tasks if task.state in SETTLED}
        for log in claims_by_urgency(run):
            if log.task_key:
                cache_key = (log.page.text, log.previous, log.task_key in settled)
                yield Question(
                    (log.page.path, log.page.line, log.task_key),
                    (log.task_key,),
                    cache_key,
                    log,
                    is_open=log.task_key not in settled,
                )
        if not run.archived and not run.finished:
            yield Question(WHOLE_RUN, (WHOLE_RUN,), run.agents, is_open=True)

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Answer]:
        if not self.context.settings.transcripts.read:
            yield from (_TURNED_OFF for _ in questions)
            return
        hearing = Hearing(self.library, self.context.journal, run)
        for question in questions:
            with self.library.chats.unchanged():
                answer = hearing.of_log(question.log) if question.log else hearing.of_chats()
            yield answer

    def outside_state(self, runs: Sequence[Run]) -> Hashable:
        return self.library.chats.state() if self.context.settings.transcripts.read else None
