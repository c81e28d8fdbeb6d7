"""Puts each log that claims success to the text rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from apm_tui.evidence.claims import Claims
from apm_tui.evidence.protocol import Source
from apm_tui.evidence.questions import Question, question_about
from apm_tui.evidence.text.judge import check_text
from apm_tui.model import Log, Run, Task
from apm_tui.model.evidence import Answer, TextReview


class TextSource(Source):
    name = "text"
    quick_seconds = 0.05

    def questions(self, run: Run, claims: Claims) -> list[Question]:
        return claims.questions(_question)

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Answer]:
        for log in (question.log for question in questions if question.log):
            flags = (
                replace(flag, task=log.task, task_key=log.task_key, previous=log.previous) for flag in check_text(log)
            )
            yield TextReview(flags=tuple(flags))


def _question(log: Log, task: Task | None) -> Question:
    return question_about(log, (log.page.content, log.status, log.task_key, log.previous))
