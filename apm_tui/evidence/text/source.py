"""Puts each log that claims success to the text rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from apm_tui.evidence.protocol import Question, Source, question_about
from apm_tui.evidence.text.judge import check_text
from apm_tui.model import Log, Run
from apm_tui.model.evidence import Answer, TextReview


class TextSource(Source):
    name = "text"
    quick_seconds = 0.05

    def questions(self, run: Run, claims: Sequence[Log]) -> Iterator[Question]:
        for log in claims:
            yield question_about(log, (log.page.content, log.status, log.task_key, log.previous))

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Answer]:
        for log in (question.log for question in questions if question.log):
            flags = (
                replace(flag, task=log.task, task_key=log.task_key, previous=log.previous) for flag in check_text(log)
            )
            yield TextReview(flags=tuple(flags))
