"""A log against the commands in the assistant's own record of the chat."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from apm_tui.evidence.protocol import Question, Surroundings, claims_by_urgency
from apm_tui.model import SETTLED, WHOLE_RUN, Evidence, Run

if TYPE_CHECKING:
    from apm_tui.evidence.transcript.library import Library

_TURNED_OFF = Evidence("absent", "transcripts are turned off in your settings")


class TranscriptSource:
    basis = "transcript"
    patience = 0.0

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings = surroundings

    @cached_property
    def library(self) -> "Library":
        from apm_tui.evidence.transcript.library import Library

        return Library(self.surroundings.root, self.surroundings.chats)

    def questions(self, run: Run) -> Iterator[Question]:
        settled = {task.key for task in run.tasks if task.state in SETTLED}
        for log in claims_by_urgency(run):
            if log.task_key:
                about = (log.page.text, log.previous, log.task_key in settled)
                yield Question((log.page.path, log.page.line, log.task_key), (log.task_key,), about, log)
        if not run.archived and not run.finished:
            yield Question(WHOLE_RUN, (WHOLE_RUN,), run.agents)

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Evidence]:
        if not self.surroundings.settings.transcripts.read:
            yield from (_TURNED_OFF for _ in questions)
            return
        from apm_tui.evidence.transcript.hearing import Hearing

        hearing = Hearing(self.library, self.surroundings.journal, run)
        for question in questions:
            yield hearing.of_log(question.log) if question.log else hearing.of_chats()


SOURCE = TranscriptSource
